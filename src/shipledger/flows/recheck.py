"""No event reaches a pull request when its base moves, so its check is run again from here."""

import time
from collections.abc import Iterator

from shipledger.config import CONFIG_PATHS
from shipledger.errors import CouldNotTell, GitHubError, Missing
from shipledger.flows import check_run
from shipledger.flows.pull_request import Conversation
from shipledger.github import checks, pulls
from shipledger.github.files import GitHubCommit
from shipledger.github.repository import ACTIONS_BOT, Repository
from shipledger.model import Verdict
from shipledger.snapshot import Snapshot

_POLLS, _POLL_SECONDS = 12, 5


def touches_ledgers(snapshot: Snapshot, repository: Repository, before: str) -> bool:
    """Whether any file that decides a verdict differs from the commit `before`."""
    earlier = GitHubCommit(repository, before)
    try:
        gone = [path for path in earlier.paths if not snapshot.source.exists(path)]
    except Missing:  # A new branch, or a force push.
        return True
    paths = [*CONFIG_PATHS, *(path for ledger in snapshot.ledgers.values() for path in ledger.files)]
    is_edited = any(earlier.version(path) != snapshot.source.version(path) for path in paths)
    return is_edited or any(path.lower().endswith((".md", ".yml", ".yaml")) for path in gone)


def recheck(repository: Repository, base_branch: str) -> Iterator[int]:
    """Yields each open pull request whose check no longer says what it should, and is run again."""
    for pull in list(pulls.still_open(repository, base=base_branch)):
        if refresh(Conversation(repository, pull)):
            yield pull.number


def refresh(conversation: Conversation) -> bool:
    repository, pull = conversation.repository, conversation.pull
    job = checks.latest_job(repository, pull.head)
    # A running job may have read the old base, and cannot be started again until it ends.
    for _ in range(_POLLS):
        if job and job.is_running:
            time.sleep(_POLL_SECONDS)
            job = checks.latest_job(repository, pull.head)
    if not job and pull.author.login != ACTIONS_BOT:
        return False
    try:
        checked = conversation.check()
    except GitHubError:
        raise
    except CouldNotTell:
        checked = None
    if not job:
        # GITHUB_TOKEN opened it, so no workflow ran, and its check is ours to post.
        if checked:
            conversation.publish(checked)
        return bool(checked and check_run.publish(repository, pull.head, check_run.check_run(checked)))
    if job.passed == bool(checked and checked.judgement.verdict is Verdict.PASS):
        return False
    checks.run_again(repository, job)
    return True
