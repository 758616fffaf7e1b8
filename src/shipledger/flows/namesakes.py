"""Finds the issues that would pass to an entry which only has the same ID as theirs had."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, tee

from shipledger.errors import BadConfig
from shipledger.github.files import GitHubCommit
from shipledger.load import claimant, load, read_ledger
from shipledger.markers import Marker, digest
from shipledger.model import Entry, Ledger
from shipledger.policy.mirror import Action, Mirror, Plan, Step
from shipledger.snapshot import Snapshot
from shipledger.source import Source

_HISTORY = 10


class _Change:
    """One commit to a ledger."""

    def __init__(self, before: Ledger, after: Source) -> None:
        self.before, self._after = before, after

    @cached_property
    def after(self) -> Snapshot:
        return load(self._after)


class Namesakes:
    """Only history can tell a namesake from a rewording, so it is read just where the wording differs."""

    def __init__(self, snapshot: Snapshot, source: GitHubCommit) -> None:
        self._ledgers, self._source = snapshot.ledgers, source
        self._histories: dict[str, Iterator[_Change]] = {}

    def displaced(self, plan: Plan, mirror: Mirror) -> set[int]:
        return {step.issue.number for step in plan.steps if step.issue and self._displaces(step, mirror)}

    def _displaces(self, step: Step, mirror: Mirror) -> bool:
        old, new, entry = step.issue and step.issue.marker, step.marker, step.entry
        if not (old and old.ledger and old.title and entry) or old.id != new.id or old.title == new.title:
            return False
        if old.ledger != new.ledger:
            is_renamed = mirror.moves.get(old.ledger) == new.ledger
            return not is_renamed and not _has_moved(old, self._history(old.ledger))
        closes = step.action in (Action.COMPLETE, Action.DROP) and entry.ledger in mirror.snapshot.ledgers
        return closes and _is_namesake(entry, old.title, self._history(entry.ledger))

    def _history(self, path: str) -> Iterator[_Change]:
        """Newest first. A change is fetched when it is first reached, and only once."""
        self._histories[path], changes = tee(self._histories.get(path) or self._fetch(path))
        return changes

    def _fetch(self, path: str) -> Iterator[_Change]:
        for before, after in islice(self._source.changes(path), _HISTORY):
            format_name = self._ledgers[path].format if path in self._ledgers else claimant(before, path)
            yield _Change(read_ledger(before, path, format_name), after)


def _has_moved(old: Marker, history: Iterator[_Change]) -> bool:
    """Whether the entry stood in another ledger when it left its own. If not, it vanished."""
    for change in history:
        if any(entry.id == old.id for entry in change.before.entries):
            with suppress(BadConfig):
                then = change.after
                heirs = (entry for entry in then.entries if entry.id == old.id and then.mirrors(entry))
                return bool(then.unreadable or next(heirs, None))
    return False


def _is_namesake(entry: Entry, title: str, history: Iterator[_Change]) -> bool:
    """Whether the two ever stood side by side, or there was a time with neither."""
    for age, change in enumerate(history, 1):
        ledger = change.before
        titles = {digest(one.title) for one in (*ledger.entries, *ledger.archived) if one.id == entry.id}
        if not ledger.unreadable and (title in titles or not titles):
            return not titles or digest(entry.title) in titles
        if age == _HISTORY:
            return True
    return False
