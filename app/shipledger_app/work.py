"""What a running job has at hand."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from shipledger.flows import check_run
from shipledger.flows.pull_request import untold
from shipledger.github import checks
from shipledger.github.app import App, Permissions
from shipledger.github.checks import CheckRun
from shipledger.github.client import Client
from shipledger.github.repository import Repository
from shipledger.markers import digest
from shipledger_app.cache import Cache
from shipledger_app.jobs import Job

RUN_AGAIN = {"label": "Run again", "description": "Have shipledger try once more", "identifier": "rerun"}


class Work(ExitStack):
    """Closes its connections on leaving."""

    def __init__(
        self, job: Job, app: App, server_url: str, cache: Cache, submit: Callable[..., None]
    ) -> None:
        super().__init__()
        self.job = job
        self.app = app
        self.submit = submit
        self.owed = job.commit  # The commit on which a failure would have to show.
        self._server_url = server_url
        self._cache = cache.of(job.installation)

    def client(self, permissions: Permissions) -> Client:
        token = self.app.token(self.job.installation, self.job.repository_id, permissions)
        # No patience: a rate limit is waited out in the queue, not in a worker.
        return self.enter_context(closing(Client(self.app.api_url, token, patience=0, cache=self._cache)))

    def repository(self, permissions: Permissions) -> Repository:
        """Its default branch is asked for when needed: that of a late event could mirror the wrong ledger."""
        return Repository(self.client(permissions), self.job.repository, self._server_url, self.app.login)

    def publish(self, repository: Repository, commit: str, run: CheckRun) -> None:
        if self.job.is_asked_for:
            # GitHub shows a re-run as queued until a new run comes, even one that says the same.
            checks.publish(repository, commit, run, digest((run, self.job.delivery)), self.app.slug)
        else:
            check_run.publish(repository, commit, run, self.app.slug)


def failed_run(problem: str) -> CheckRun:
    return check_run.check_run(untold(problem))._replace(actions=[RUN_AGAIN])
