"""Runs jobs durably, one at a time for a repository and lane. This is the only module that knows DBOS."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer, EnqueueOptions

from shipledger_app.database import Database, DatabaseDown, create_file
from shipledger_app.inbox import Inbox
from shipledger_app.jobs import Job, Lane, restored

log = logging.getLogger(__name__)

Schedules = Mapping[str, tuple[str, Sequence[Job]]]

KEEP_FINISHED = timedelta(days=1)
MOST_STARTS = 5

_NAME = "shipledger"
# DBOS runs only jobs of its own version, which by default changes with the code and strands the rest.
_VERSION = "1"
_AT_ONCE = {Lane.CHECKS: 8, Lane.WRITES: 4, Lane.UPKEEP: 2}
_POLL_SECONDS = {Lane.CHECKS: 0.1, Lane.WRITES: 0.25, Lane.UPKEEP: 0.5}
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]

_INBOX_SECONDS = 0.04


def _address(database: Database) -> str:
    if not database.file:
        return database.url.render_as_string(hide_password=False)
    # A file of its own, so that a delivery never waits for the engine's writes.
    create_file(file := database.file.with_name(f"{database.file.name}-engine"))
    return f"sqlite:///{file}"


def _options(job_id: str, job: Job) -> EnqueueOptions:
    return {
        "workflow_name": "job",
        "workflow_id": job_id,
        "app_version": _VERSION,
        "queue_name": job.lane.value,
        "queue_partition_key": str(job.repository_id or f"{job.kind} {job.installation}"),
        "priority": 2 if job.in_background else 1,
    }


class Engine:
    """Runs the inbox's jobs in this process, which can have only one."""

    def __init__(self, inbox: Inbox, worker: str, run: Callable[[Job], None]) -> None:
        self._inbox, self._worker, self._run = inbox, worker, run
        self._started: dict[object, float] = {}
        self._stopping = threading.Event()

    def start(self, schedules: Schedules) -> None:
        """`schedules` holds, by name, a cron line and the jobs that one of the workers then submits."""
        tick = self._register(schedules)
        address = _address(self._inbox.database)
        DBOS.migrate(address)
        DBOS(
            config={
                "name": _NAME,
                "system_database_url": address,
                "application_version": _VERSION,
                "executor_id": self._worker,
                "serializer": DBOSPortableJSONSerializer(),
                "sys_db_pool_size": 8,
                "run_migrations": False,
                "enable_otlp": False,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        for lane in Lane:
            DBOS.register_queue(
                lane.value,
                partition_concurrency=1,
                worker_concurrency=_AT_ONCE[lane],
                polling_interval_sec=_POLL_SECONDS[lane],
                on_conflict="always_update",
            )
        times = {"prune": "41 * * * *"} | {name: cron for name, (cron, _) in schedules.items()}
        DBOS.apply_schedules(
            [
                {"schedule_name": name, "workflow_fn": tick, "schedule": cron, "context": name}
                for name, cron in times.items()
            ]
        )
        threading.Thread(target=self._feed, daemon=True).start()

    def _register(self, schedules: Schedules) -> Callable[[datetime, Any], None]:
        """Stored jobs depend on these names, and on each workflow having one step."""
        attempt = DBOS.step(name="attempt")(lambda stored: self._attempt(restored(stored)))

        @DBOS.workflow(name="job")
        def job(stored: dict[str, Any]) -> None:
            attempt(stored)

        @DBOS.step(name="scheduled")
        def scheduled(name: str) -> None:
            if name in schedules:
                self._inbox.submit(*schedules[name][1])
            else:
                _prune(datetime.now(UTC) - KEEP_FINISHED)

        @DBOS.workflow(name="tick")
        def tick(_: datetime, name: Any) -> None:
            scheduled(name)

        return tick

    def _feed(self) -> None:
        while not self._stopping.wait(_INBOX_SECONDS):
            try:
                self._take()
            except Exception as error:
                if not self._stopping.is_set():
                    log.warning("Jobs could not be taken from the inbox. %s", error)
                self._stopping.wait(1)

    def _take(self) -> None:
        """An ID is enqueued only once, so a crash halfway or another worker doing the same is harmless."""
        if due := self._inbox.due():
            for job_id, job in sorted(due.items()):
                DBOS.enqueue_workflow_with_options(_options(job_id, job), job.stored())
            self._inbox.mark_taken(due)
            for lane in {job.lane for job in due.values()}:
                DBOS.wake_queue(lane.value)

    def _attempt(self, job: Job) -> None:
        self._started[token := object()] = time.monotonic()
        try:
            self._insist(job)
        finally:
            del self._started[token]

    def _insist(self, job: Job) -> None:
        """DBOS would count a job that raises as finished, and so lose it along with its retry."""
        while True:
            try:
                self._inbox.mark_started(job)
                return self._run(job)
            except DatabaseDown as error:
                log.warning("%s", error)
                time.sleep(1)

    @property
    def longest_run(self) -> float:
        """For how many seconds the oldest running job has run."""
        now = time.monotonic()
        return now - min(self._started.copy().values(), default=now)

    def take_over(self, living: Callable[[], Collection[str]]) -> None:
        """Hand the jobs of dead workers back to the queue."""
        # Owners first: a worker that starts between the two reads must not look dead.
        running = DBOS.list_workflows(status="PENDING", load_output=False)
        alive = living()
        orphans = [one for one in running if one.executor_id and one.executor_id not in alive]
        for one in orphans:
            if one.name == "job" and one.input and (one.recovery_attempts or 0) >= MOST_STARTS:
                self._inbox.submit(restored(one.input["args"][0])._replace(is_fatal=True, delay=0))
                DBOS.cancel_workflow(one.workflow_id)
        if orphans:
            log.warning("Taking over from a worker that stopped.", extra={"jobs": len(orphans)})
            DBOS.recover_workflows(sorted({str(one.executor_id) for one in orphans}))

    def stop(self, seconds: int) -> None:
        """Takes no more jobs, and gives the running ones this long."""
        self._stopping.set()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds if self._started else 0)


def _prune(before: datetime) -> None:
    # A few at a time, since SQLite makes every job wait for a write.
    while old := DBOS.list_workflows(
        status=_FINISHED, completed_before=before.isoformat(), limit=200, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([one.workflow_id for one in old])
