"""No event reaches a pull request when its base moves, so its check is run again from here."""

import time
from collections.abc import Iterator, Sequence

from shipledger.config import CONFIG_PATHS
from shipledger.errors import CouldNotTell, GitHubError, Missing, RateLimited
from shipledger.flows import check_run
from shipledger.flows.pull_request import Checked, Conversation, untold
from shipledger.flows.shared_commit import for_commit
from shipledger.github import checks, pulls
from shipledger.github.files import GitHubCommit
from shipledger.github.pulls import PullRequest
from shipledger.github.repository import ACTIONS_BOT, Repository
from shipledger.model import Verdict
from shipledger.phrases import listed
from shipledger.snapshot import Snapshot

_POLLS, _POLL_SECONDS = 12, 5


def touches_ledgers(snapshot: Snapshot, repository: Repository, before: str) -> bool:
    """Whether any file that decides a verdict differs from the commit `before`."""
    if not before.strip("0"):  # A new branch.
        return True
    earlier = GitHubCommit(repository, before)
    try:
        gone = [path for path in earlier.paths if not snapshot.source.exists(path)]
    except Missing:  # A force push.
        return True
    paths = [*CONFIG_PATHS, *(path for ledger in snapshot.ledgers.values() for path in ledger.files)]
    is_edited = any(earlier.version(path) != snapshot.source.version(path) for path in paths)
    return is_edited or any(path.lower().endswith((".md", ".yml", ".yaml")) for path in gone)


def recheck(repository: Repository, base_branch: str) -> Iterator[int]:
    """Yields each open pull request whose check no longer says what it should, and is run again.

    One that cannot be, such as one whose run is too old, is reported after the others are done.
    """
    failures: dict[str, GitHubError] = {}
    still_open = list(pulls.still_open(repository))
    for pull in (one for one in still_open if one.base_branch == base_branch):
        try:
            if refresh(Conversation(repository, pull), still_open):
                yield pull.number
        except RateLimited:
            raise
        except GitHubError as error:
            failures[f"#{pull.number}"] = error
    if failures:
        first = next(iter(failures.values()))
        raise GitHubError(f"The check of {listed(list(failures))} may be out of date. {first}", first.status)


def refresh(conversation: Conversation, still_open: Sequence[PullRequest] | None = None) -> bool:
    """Bring a pull request's check in line with its verdict. Returns whether that took a write."""
    repository, pull = conversation.repository, conversation.pull
    job = checks.latest_job(repository, pull.head)
    if not job:
        return _post(conversation, still_open)
    passes = for_commit(conversation, judged(conversation), still_open).judgement.verdict is Verdict.PASS
    # A running job may have read the old base, and cannot be started again until its workflow ends.
    for _ in range(_POLLS):
        if job.conclusion and job.passed == passes:
            return False
        if not job.is_running:
            checks.run_again(repository, job)
            return True
        time.sleep(_POLL_SECONDS)
        job = checks.latest_job(repository, pull.head) or job
    raise GitHubError("Its workflow is still running. When it ends, run the shipledger job again.")


def _post(conversation: Conversation, still_open: Sequence[PullRequest] | None) -> bool:
    """What GITHUB_TOKEN opens or pushes starts no workflow, so its check is ours to post and keep."""
    repository, pull = conversation.repository, conversation.pull
    is_by_actions = pull.author.login == ACTIONS_BOT
    if not is_by_actions and checks.latest_fingerprint(repository, pull.head, checks.ACTIONS_APP) is None:
        return False
    checked = judged(conversation)
    run = check_run.check_run(for_commit(conversation, checked, still_open))
    wrote = check_run.publish(repository, pull.head, run)
    conversation.publish(checked)
    return wrote


def judged(conversation: Conversation) -> Checked:
    """As `Conversation.check`, for a check that stands already and must not stay green without a ledger."""
    try:
        return conversation.check()
    except GitHubError:
        raise
    except CouldNotTell as error:
        return untold(error)
