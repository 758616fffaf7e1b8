"""The durable queue. This is the only module that knows DBOS."""

import logging
import secrets
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from shipledger_app.database import Database, DatabaseDown
from shipledger_app.jobs import Job, Lane, restored

log = logging.getLogger(__name__)

KEEP_FINISHED = timedelta(days=1)
MOST_STARTS = 5

_NAME = "shipledger"
# DBOS runs only jobs of its own version, which by default changes with the code and strands the rest.
_VERSION = "1"
_AT_ONCE = {Lane.CHECKS: 8, Lane.WRITES: 4, Lane.UPKEEP: 2}
_POLL_SECONDS = {Lane.CHECKS: 0.05, Lane.WRITES: 0.1, Lane.UPKEEP: 0.25}
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]

# A key stands in this table from when its job is stored until it starts, so a burst collapses and an event
# that comes mid-run gets a run of its own. DBOS's debouncer would delay a lone event by over a second.
# A job that is due later, or is long overdue and so perhaps lost, does not stand in for a new one.
_WAIT = sa.text(
    "INSERT INTO shipledger_waiting AS waiting VALUES (:key, :due) ON CONFLICT (key) DO UPDATE SET due = :due"
    " WHERE waiting.due NOT BETWEEN :lost AND :due RETURNING key"
)
_START = sa.text("DELETE FROM shipledger_waiting WHERE key = :key")
_LOST_SECONDS = 600


def _address(database: Database) -> str:
    return (
        f"sqlite:///{database.file}" if database.file else database.url.render_as_string(hide_password=False)
    )


def migrate(database: Database) -> None:
    database.create_tables()
    DBOS.migrate(_address(database))


class Queue:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._client = DBOSClient(
            system_database_engine=database.engine,
            application_name=_NAME,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
            lazy=True,
        )

    def submit(self, *jobs: Job) -> None:
        """Returns once all are committed, or raises `DatabaseDown`."""
        with self.database.transaction() as connection:
            now = time.time()
            # In one order, so that two transactions cannot wait for each other.
            for job in sorted(jobs, key=lambda job: job.key):
                times = {"due": now + job.delay, "lost": now - _LOST_SECONDS}
                if connection.execute(_WAIT, {"key": job.key, **times}).first():
                    self._client.enqueue_in_transaction(connection, _options(job), job.stored())


def _options(job: Job) -> EnqueueOptions:
    options: EnqueueOptions = {
        "workflow_name": "job",
        # Ties go by ID, and an older SQLite keeps whole seconds. This keeps commands in their order.
        "workflow_id": f"{time.time_ns():x}-{secrets.token_hex(4)}",
        "app_version": _VERSION,
        "queue_name": job.lane.value,
        "queue_partition_key": str(job.repository_id or f"{job.kind} {job.installation}"),
        "priority": 2 if job.in_background else 1,
    }
    if job.delay:
        options["delay_seconds"] = job.delay
    return options


class Consumer:
    """Runs the queue's jobs in this process, which can have only one."""

    def __init__(self, queue: Queue, worker: str, run: Callable[[Job], None]) -> None:
        self._queue, self._worker, self._run = queue, worker, run
        self._started: dict[object, float] = {}

    def start(self, schedules: Mapping[str, tuple[str, Sequence[Job]]]) -> None:
        """`schedules` holds, by name, a cron line and the jobs that one of the workers then submits."""
        attempt = DBOS.step(name="attempt")(lambda stored: self._attempt(restored(stored)))
        submit = DBOS.step(name="submit")(lambda name: self._queue.submit(*schedules[name][1]))
        delete = DBOS.step(name="delete")(lambda: prune(datetime.now(UTC) - KEEP_FINISHED))

        @DBOS.workflow(name="job")
        def job(stored: dict[str, Any]) -> None:
            attempt(stored)

        @DBOS.workflow(name="tick")
        def tick(_: datetime, name: Any) -> None:
            submit(name) if name in schedules else delete()

        DBOS(
            config={
                "name": _NAME,
                "system_database_url": _address(self._queue.database),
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
                with self._queue.database.transaction() as connection:
                    connection.execute(_START, {"key": job.key})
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
                self._queue.submit(restored(one.input["args"][0])._replace(is_fatal=True, delay=0))
                DBOS.cancel_workflow(one.workflow_id)
        if orphans:
            log.warning("Taking over from a worker that stopped.", extra={"jobs": len(orphans)})
            DBOS.recover_workflows(sorted({str(one.executor_id) for one in orphans}))

    def stop(self, seconds: int) -> None:
        """Takes no more jobs, and gives the running ones this long."""
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds if self._started else 0)


def prune(before: datetime) -> None:
    # A few at a time, since SQLite makes a delivery wait for a write.
    while old := DBOS.list_workflows(
        status=_FINISHED, completed_before=before.isoformat(), limit=200, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([one.workflow_id for one in old])
