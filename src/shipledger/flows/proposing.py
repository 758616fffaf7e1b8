"""Commits an edit to a pull request's branch, or to the bot's one rolling pull request.

The default branch is never written to, and no branch is ever forced. Of two edits at once, one finds
the branch moved and is worked out again on top of the other.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from shipledger.config import CONFIG_PATHS
from shipledger.errors import GitHubError, Missing, Refused, Unavailable
from shipledger.flows.editing import Proposal
from shipledger.github import commits, files, pulls
from shipledger.github.files import Blob, GitHubCommit
from shipledger.github.pulls import PullRequest
from shipledger.github.repository import Repository
from shipledger.line_merge import merge
from shipledger.load import load, require_ledger
from shipledger.render import inert
from shipledger.rules import DUPLICATE_ID
from shipledger.source import Overlay, Source, with_texts

BRANCH = "shipledger/ledger-"
TITLE = "Update the ledger"
DESCRIPTION = (
    "This gathers the ledger edits asked for with `/ledger`, or by closing an issue, one commit each. "
    "They count once it is merged. Your own commits on this branch are kept."
)
_ATTEMPTS = 8

Plan = Callable[[Proposal], Proposal]


class Proposed(NamedTuple):
    summaries: tuple[str, ...]
    pull: int = 0  # Zero if there was nothing to commit, or it has merged.


class _Footing(NamedTuple):
    """What the next commit is built on."""

    source: Source
    onto: GitHubCommit
    parents: tuple[str, ...]
    carried: dict[str, str | Blob | None]


def propose(
    repository: Repository, committer: Repository, pull: PullRequest | None, request: str, plan: Plan
) -> Proposed:
    """`request` names what asked for the edit, and goes in the commit so that it is made only once."""
    trailer = f"Shipledger-Request: {request}"
    problem = ""
    for attempt in range(_ATTEMPTS):
        main = repository.commit_of(f"heads/{repository.default_branch}")
        pull = pulls.get(repository, pull.number) if pull and attempt else pull
        is_own = pull and pull.is_open and not pull.is_fork and pull.head_branch != repository.default_branch
        target = pull if is_own else rolling(repository)
        branch = target.head_branch if target else _fresh_branch(repository, main)
        head = _head(repository, branch)
        if made := _made_already(repository, head, trailer):
            return Proposed((made,), target.number if target else _open_pull(committer, branch))
        if made := _made_already(repository, main, trailer):
            return Proposed((made,))
        footing = _footing(repository, head or main, main if head and not is_own else "", target)
        proposal = plan(Proposal.of(require_ledger(load(footing.source), f"{repository.name} on {branch}")))
        if not proposal.files:
            return Proposed(proposal.summaries)
        message = f"{inert.title('; '.join(proposal.summaries), 200)}\n\n{trailer}"
        try:
            sha = commits.commit(
                committer, footing.onto, footing.parents, {**footing.carried, **proposal.files}, message
            )
            commits.advance(committer, branch, sha, is_new=not head)
        except commits.Moved as error:
            problem = str(error)
            continue
        if not target:
            return Proposed(proposal.summaries, _open_pull(committer, branch))
        # If it merged meanwhile, the commit may be on a branch that nobody will look at again.
        if pulls.get(repository, target.number).is_open:
            return Proposed(proposal.summaries, target.number)
    raise Refused(f"The branch `{branch}` would not take the commit. {problem}".strip())


def _made_already(repository: Repository, head: str, trailer: str) -> str:
    """The subject of a recent commit that has this trailer."""
    recent = islice(commits.history(repository, head), 100) if head else ()
    messages = (one.message.splitlines() for one in recent)
    return next((lines[0] for lines in messages if trailer in lines), "")


def rolling(repository: Repository) -> PullRequest | None:
    ours = [
        pull
        for pull in pulls.still_open(repository, base=repository.default_branch)
        if pull.head_branch.startswith(BRANCH) and not pull.is_fork
    ]
    # A list may lag, and a commit to a merged pull request's branch would be lost.
    current = (pulls.get(repository, pull.number) for pull in sorted(ours))
    return next((pull for pull in current if pull.is_open), None)


def _fresh_branch(repository: Repository, main: str) -> str:
    """Two edits at once arrive at the same name, and edits that were turned down are not revived."""
    branch = BRANCH + main[:7]
    while closed := commits.last_closed_pull(repository, branch):
        branch = f"{BRANCH}{main[:7]}-{closed}"
    return branch


def _head(repository: Repository, branch: str) -> str:
    try:
        return repository.commit_of(f"heads/{branch}")
    except Missing:
        return ""


def _footing(repository: Repository, head: str, main: str, pull: PullRequest | None) -> _Footing:
    """If the default branch's ledgers have changed since this branch forked, the commit merges them in."""
    if not main:
        at_head = GitHubCommit(repository, head)
        return _Footing(at_head, at_head, (head,), {})
    base, fork, at_head, changed = files.compare(repository, main, head)
    at_base, where = load(base), f"pull request {pull.number}" if pull else "the bot's branch"
    ledger_files = [path for ledger in at_base.ledgers.values() for path in ledger.files]
    if all(base.version(path) == fork.version(path) for path in (*ledger_files, *CONFIG_PATHS)):
        return _Footing(at_head, at_head, (head,), {})
    carried: dict[str, str | Blob | None] = {}
    for path in changed:
        if base.version(path) in (fork.version(path), at_head.version(path)):
            if base.version(path) != at_head.version(path):
                carried[path] = at_head.tree.get(path)
        elif base.exists(path) and at_head.exists(path) and (text := _merged(path, fork, at_head, base)):
            carried[path] = text
        else:
            raise Refused(
                f"`{path}` in {where} conflicts with the default branch. Resolve or close that first."
            )
    texts = {path: content for path, content in carried.items() if isinstance(content, str)}
    landing = Overlay(base, at_head, {path: content is not None for path, content in carried.items()})
    source = with_texts(landing, texts)
    was = {finding.id for finding in at_base.findings if finding.rule == DUPLICATE_ID.id}
    for finding in load(source).findings:
        if finding.rule == DUPLICATE_ID.id and finding.id not in was:
            raise Refused(f"The default branch and {where} both add {finding.id}. Renumber it there first.")
    return _Footing(source, base, (head, main), carried)


def _merged(path: str, fork: Source, ours: Source, theirs: Source) -> str | None:
    return merge(fork.text(path) if fork.exists(path) else "", ours.text(path), theirs.text(path))


def _open_pull(committer: Repository, branch: str) -> int:
    try:
        return pulls.create(committer, branch, TITLE, DESCRIPTION).number
    except GitHubError as error:
        if error.status == 403 and "not permitted to create" in str(error):
            raise Refused(
                f"The edit is on the branch `{branch}`, but workflows here may not open pull requests. "
                "Open one by hand, or allow it under Settings, Actions, General."
            ) from None
        if error.status != 422 and not isinstance(error, Unavailable):
            raise
        # Another edit may have opened it first, or ours may have been opened after all.
        if opened := rolling(committer):
            return opened.number
        raise Unavailable(
            f"The edit is on the branch {branch}, but has no pull request yet. {error}"
        ) from None
