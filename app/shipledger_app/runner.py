"""Runs one job, and decides what follows a failure: a wait, another try, or a failure that people can see."""

import logging
import random
import time
from collections.abc import Callable
from typing import NamedTuple

from shipledger.errors import CouldNotTell, Denied, GitHubError, RateLimited, Unavailable
from shipledger.github.app import App, Uninstalled
from shipledger_app import checking, logs, metrics, mirroring, upkeep
from shipledger_app.cache import Cache
from shipledger_app.jobs import Job, Kind, Lane
from shipledger_app.work import Work

log = logging.getLogger(__name__)

# Waits start at a second and triple. An outage shows after about 15 s, and is outlasted for an hour.
SHOWN_AFTER, MOST_FAILURES = 4, 9
# A refusal gets a second look, since GitHub may not yet see what it has just told us about.
MOST_REFUSALS = 3


class Handler(NamedTuple):
    run: Callable[[Work], None]
    show_failure: Callable[[Work, str], None] | None = None
    heals: bool = True  # Whether a later success can replace the failure that was shown.


HANDLERS = {
    Kind.PULL_REQUEST: Handler(checking.pull_request, checking.show_failure),
    Kind.LEFT_COMMIT: Handler(checking.left_commit),
    Kind.MERGE_GROUP: Handler(checking.merge_group, checking.show_failure),
    Kind.TAG: Handler(checking.tag, checking.show_failure),
    Kind.RERUN: Handler(checking.rerun, checking.show_failure),
    Kind.DEPLOYMENT: Handler(checking.deployment, checking.reject_deployment, heals=False),
    Kind.RECHECK: Handler(checking.recheck),
    Kind.SYNC: Handler(mirroring.sync, mirroring.show_failure),
    Kind.COMMAND: Handler(mirroring.command),
    Kind.CLOSED_ISSUE: Handler(mirroring.closed_issue),
    Kind.INSTALLATION: Handler(upkeep.installation),
    Kind.RECONCILE: Handler(upkeep.reconcile),
    Kind.CATCH_UP: Handler(upkeep.catch_up),
}


class Runner:
    def __init__(
        self, app: App, server_url: str, submit: Callable[..., None], clock: Callable[[], float] = time.time
    ) -> None:
        self._app, self._server_url, self._submit, self._clock = app, server_url, submit, clock
        self._cache = Cache()
        # By lane, since a sync can use up the limit on new issues while checks still get through.
        self._limited_until: dict[tuple[int, Lane], float] = {}

    def run(self, job: Job) -> None:
        started = time.monotonic()
        about = {
            "delivery": job.delivery,
            "job": job.kind,
            "repository": job.repository,
            "number": job.number,
        }
        with logs.about(**about), Work(job, self._app, self._server_url, self._cache, self._submit) as work:
            outcome = self._attempt(work)
            seconds = time.monotonic() - started
            metrics.JOBS.labels(job.kind, outcome).inc()
            metrics.JOB_SECONDS.labels(job.kind).observe(seconds)
            log.info("Job ended.", extra={"outcome": outcome, "seconds": round(seconds, 3)})

    def _attempt(self, work: Work) -> str:
        job = work.job
        if (wait := self._limited_until.get((job.installation, job.lane), 0) - self._clock()) > 0:
            return self._wait(job, wait)
        try:
            if job.is_fatal:
                raise CouldNotTell(
                    "This job stopped shipledger's worker several times. See the service's log."
                )
            HANDLERS[job.kind].run(work)
        except RateLimited as limit:
            self._limited_until[job.installation, job.lane] = self._clock() + limit.seconds
            return self._wait(job, limit.seconds)
        except Uninstalled as error:
            log.info("%s", error)
            return "dropped"
        except Exception as error:
            return self._failed(work, error)
        return "done"

    def _wait(self, job: Job, seconds: float) -> str:
        self._submit(job._replace(delay=max(seconds, 1)))
        return "rate_limited"

    def _failed(self, work: Work, error: Exception) -> str:
        job, failures = work.job, work.job.failures + 1
        is_foreseen = isinstance(error, CouldNotTell)
        log.warning("%s", error, extra={"failures": failures}, exc_info=None if is_foreseen else error)
        if isinstance(error, Denied):
            self._app.forget(job.installation, job.repository_id)
        if isinstance(error, Unavailable) or not is_foreseen:
            most = MOST_FAILURES
        else:
            most = MOST_REFUSALS if isinstance(error, GitHubError) else 1
        handler = HANDLERS[job.kind]
        if handler.show_failure and failures >= min(most, SHOWN_AFTER):
            # An unforeseen error's text may hold anything, so it stays in the log.
            problem = (
                str(error)
                if is_foreseen
                else f"Internal error ({type(error).__name__}). See the service's log."
            )
            try:
                handler.show_failure(work, problem)
                most = most if handler.heals else failures
            except RateLimited as limit:
                return self._wait(job, limit.seconds)
            except GitHubError as unshown:
                log.warning("The failure could not be shown. %s", unshown)
                most = MOST_FAILURES if isinstance(unshown, Unavailable) else most
        if failures >= most:
            return "failed"
        self._submit(job._replace(failures=failures, delay=3**job.failures * random.uniform(1, 1.2)))
        return "retried"
