"""Jobs that write issues, replies and commits. A repository runs one of them at a time."""

import logging

from shipledger.errors import GitHubError, NoLedger
from shipledger.flows import sync as mirror
from shipledger.flows.closed_issue import propose
from shipledger.flows.comment_commands import answer
from shipledger.github import checks
from shipledger.github.repository import Repository
from shipledger.render import wording
from shipledger_app.jobs import Kind
from shipledger_app.work import Work, failed_run

log = logging.getLogger(__name__)

# Not the gate's name: the head of the default branch can also be the head of a pull request.
MIRROR_CHECK = f"{checks.NAME} mirror"

SYNCING = {"checks": "write", "contents": "read", "issues": "write", "pull_requests": "read"}
EDITING = {"contents": "write", "issues": "write", "pull_requests": "write"}

# 400 writes an hour, which leaves some of GitHub's 500 for comments.
MOST_WRITES, PAUSE_SECONDS = 100, 15 * 60


def sync(work: Work) -> None:
    job, repository = work.job, work.repository(SYNCING)
    try:
        source = mirror.default_branch(repository)
    except GitHubError as error:
        # The repository is empty, unless its first push is too new to be seen.
        if error.status in (404, 409) and (job.in_background or job.failures):
            return
        raise
    work.owed = job.commit or source.commit
    try:
        synced = mirror.sync(repository, source, most_writes=MOST_WRITES)
    except NoLedger:
        return
    log.info("%s", wording.sync_outcome(len(synced.done), synced.remaining))
    for doubt in synced.plan.doubts:
        log.warning("%s", doubt)
    if synced.done:
        # Comments link to these issues, and `Fixes #12` counts only once #12 is a blocker's.
        work.submit(job.then(Kind.RECHECK, ref=repository.default_branch))
    if synced.failure:
        raise synced.failure
    if synced.remaining:
        work.submit(job.then(Kind.SYNC, delay=PAUSE_SECONDS))
    _clear_failure(work, repository)


def _clear_failure(work: Work, repository: Repository) -> None:
    """The mirror has a check only on a commit where it has failed."""
    commit, work.owed = work.owed, ""
    if checks.latest_fingerprint(repository, commit, work.app.slug, MIRROR_CHECK) is not None:
        run = checks.CheckRun("success", "Issues follow the ledger again", "The last sync succeeded.")
        work.publish(repository, commit, run._replace(name=MIRROR_CHECK))


def show_failure(work: Work, problem: str) -> None:
    if work.owed:
        repository = work.repository({"checks": "write"})
        run = failed_run(problem)
        run = run._replace(name=MIRROR_CHECK, title="Issues could not be brought up to date")
        work.publish(repository, work.owed, run)


def command(work: Work) -> None:
    job = work.job
    if answer(work.repository(EDITING), job.number, job.comment).recheck:
        work.submit(job.then(Kind.PULL_REQUEST, number=job.number))


def closed_issue(work: Work) -> None:
    # This waits its turn behind us, and says that the row still blocks even if nothing can be proposed.
    work.submit(work.job.then(Kind.SYNC))
    propose(work.repository(EDITING), work.job.number)
