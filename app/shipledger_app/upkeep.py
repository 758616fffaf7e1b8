"""Jobs that make up for events that never arrived."""

import logging
from datetime import UTC, datetime, timedelta

from shipledger.github import deliveries
from shipledger.github.app import repositories
from shipledger_app.events import ROUTES
from shipledger_app.jobs import Job, Kind, survey
from shipledger_app.work import Work

log = logging.getLogger(__name__)

_REDELIVERABLE_HOURS = 72
# Writes are paced at one a second, and a job must not run for long.
_MOST_REDELIVERIES = 120

AT_START = (Job(Kind.CATCH_UP, number=_REDELIVERABLE_HOURS), Job(Kind.RECONCILE))
SCHEDULES = {
    "catch_up": ("*/10 * * * *", (Job(Kind.CATCH_UP, number=1),)),
    "reconcile": ("23 */6 * * *", AT_START),
}


def catch_up(work: Work) -> None:
    since = datetime.now(UTC) - timedelta(hours=work.job.number)
    failed = deliveries.failed(work.app, since, ROUTES)
    deliveries.redeliver(work.app, failed[:_MOST_REDELIVERIES])
    if failed:
        log.info("Asked for failed deliveries again.", extra={"deliveries": len(failed)})
    if failed[_MOST_REDELIVERIES:]:
        work.submit(work.job._replace(delay=60))


def reconcile(work: Work) -> None:
    work.submit(*(Job(Kind.INSTALLATION, number) for number in work.app.installations()))


def installation(work: Work) -> None:
    found = repositories(work.client({}))
    work.submit(*survey(work.job._replace(repository_id=one.id, repository=one.name) for one in found))
