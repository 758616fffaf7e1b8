"""Keeps the release dashboard issue up to date."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from itertools import chain

from shipledger import markers
from shipledger.config import Config
from shipledger.errors import BadConfig, CouldNotTell, GitHubError, NoLedger
from shipledger.flows.mirrored import MirroredIssues
from shipledger.github import commits, issues
from shipledger.github.files import GitHubCommit
from shipledger.github.issues import Posted
from shipledger.github.repository import Repository
from shipledger.load import load_config, read_ledger
from shipledger.model import Entry
from shipledger.policy.mirror import LABEL, Action, Mirror, Step, has_label
from shipledger.render import dashboard
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot


def update(
    found: MirroredIssues, snapshot: Snapshot, source: GitHubCommit, done: Iterable[Step], today: date
) -> None:
    repository = found.repository
    for step in done:
        if step.issue and step.action is Action.CREATE:
            found.remember(found.posted[step.issue.number])
        elif step.issue and step.action in (Action.ADOPT, Action.REOPEN):
            found.refresh(step.issue.number)
    board = _board(found)
    if not board:
        found.look_everywhere()
        board = _board(found)
    if board and not _is_ours_to_update(board, found):
        return
    # Linked by branch, so that an unrelated commit changes nothing.
    links = Links(repository.url, repository.default_branch)
    plan = Mirror(snapshot).plan(found, repository.name)
    region = dashboard.region(snapshot, plan, _stale(snapshot, source, today), links)
    if not board:
        issues.create(repository, title=dashboard.TITLE, body=region, labels=[LABEL])
    else:
        _show(repository, board, region)


@contextmanager
def showing_doubt(source: GitHubCommit) -> Iterator[None]:
    """If the ledgers cannot be judged, a dashboard must not go on saying that they are ready."""
    try:
        yield
    except (GitHubError, NoLedger):
        raise
    except CouldNotTell as error:
        try:
            config = load_config(source)
        except BadConfig:
            config = Config(dashboard=True)  # It may have one.
        with suppress(CouldNotTell):  # The first cause is the one to report.
            found = MirroredIssues(source.repository, config)
            board = _board(found.labelled()) if config.dashboard else None
            if board and _is_ours_to_update(board, found):
                _show(source.repository, board, dashboard.untold(str(error)))
        raise


def _is_ours_to_update(board: Posted, found: MirroredIssues) -> bool:
    return board.is_open and found.trusts(board.author, board)


def _show(repository: Repository, board: Posted, region: str) -> None:
    if region not in board.body.replace("\r\n", "\n") and (current := issues.get(repository, board.number)):
        body = markers.with_region(dashboard.KIND, current.body, region)
        if body != current.body:
            issues.update(repository, board.number, body=body)


def _board(found: MirroredIssues) -> Posted | None:
    """Ours, or else another bot's, beside which a second one would only go stale."""
    boards = [posted for _, posted in sorted(found.posted.items()) if _is_board(posted)]
    ours = (posted for posted in boards if found.trusts(posted.author, posted))
    others = (
        posted for posted in boards if posted.author.is_bot and posted.is_open and has_label(posted.labels)
    )
    return next(chain(ours, others), None)


def _is_board(posted: Posted) -> bool:
    """Its title still tells, if someone has replaced its body."""
    is_titled = posted.title == dashboard.TITLE and has_label(posted.labels)
    return not posted.is_pull_request and (is_titled or markers.has(dashboard.KIND, posted.body))


def _stale(snapshot: Snapshot, source: GitHubCommit, today: date) -> dict[Entry, int]:
    """The API has no blame, so a row is stale if it already read the same when its limit began."""
    earlier: dict[tuple[str, int], set[tuple[str, ...]]] = {}
    for ledger, days in dict.fromkeys((entry.ledger, days) for entry, days in snapshot.stale_limits.items()):
        until = f"{today - timedelta(days)}T00:00:00Z"
        last = next(
            commits.history(source.repository, source.commit, path=ledger, until=until, per_page="1"), None
        )
        if last:
            then = read_ledger(
                GitHubCommit(source.repository, last.sha), ledger, snapshot.ledgers[ledger].format
            )
            earlier[ledger, days] = {entry.cells for entry in then.entries}
    limits = snapshot.stale_limits.items()
    return {entry: days for entry, days in limits if entry.cells in earlier.get((entry.ledger, days), ())}
