"""A check belongs to a commit, so the pull requests that stand on one commit share a verdict."""

from collections.abc import Iterable

from shipledger.errors import CouldNotTell, GitHubError, NoLedger
from shipledger.flows.pull_request import Checked, Conversation, untold
from shipledger.github import pulls
from shipledger.github.pulls import PullRequest
from shipledger.github.repository import Repository
from shipledger.model import Verdict


def pull_requests_on(
    repository: Repository,
    commit: str,
    known: Conversation | None = None,
    still_open: Iterable[PullRequest] | None = None,
) -> list[Conversation]:
    """The list may lag, so each is read again. GitHub's look-up by commit cannot be trusted for forks."""
    found = {known.pull.number: known} if known else {}
    for listed in pulls.still_open(repository) if still_open is None else still_open:
        if listed.head == commit and listed.number not in found:
            found[listed.number] = Conversation(repository, listed.number)
    return [one for _, one in sorted(found.items()) if one.pull.is_open and one.pull.head == commit]


def for_commit(
    conversation: Conversation, checked: Checked, still_open: Iterable[PullRequest] | None = None
) -> Checked:
    """What a job may report: its pull request's pass would turn every other one on the commit green."""
    if checked.judgement.verdict is not Verdict.PASS:
        return checked
    repository, commit = conversation.repository, conversation.pull.head
    for other in pull_requests_on(repository, commit, conversation, still_open):
        if other is conversation:
            continue
        try:
            theirs = other.check()
        except NoLedger:
            continue
        except GitHubError:
            raise
        except CouldNotTell as error:
            theirs = untold(error)
        if theirs.judgement.verdict is not Verdict.PASS:
            return theirs._replace(whose=f"#{other.pull.number}")
    return checked
