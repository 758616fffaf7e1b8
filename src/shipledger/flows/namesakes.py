"""Finds the issues that would pass to an entry which only has the same ID as theirs had."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import islice, tee

from shipledger.errors import BadConfig
from shipledger.github.files import GitHubCommit
from shipledger.load import claimant, load, read_ledger
from shipledger.markers import Marker, digest
from shipledger.model import Entry, Ledger
from shipledger.policy.mirror import Action, Mirror, Plan, Step

_HISTORY = 10


def displaced(plan: Plan, mirror: Mirror, source: GitHubCommit) -> set[int]:
    """Only history can tell a namesake from a rewording, so it is read just where the wording differs."""
    ledgers = mirror.snapshot.ledgers

    @cache
    def history(path: str) -> Iterator[Ledger]:
        """Each copy of it starts from the newest version, and none is fetched twice."""
        befores = (before for before, _ in islice(source.changes(path), _HISTORY))
        return tee(read_ledger(before, path, ledgers[path].format) for before in befores)[0]

    def is_displaced(step: Step) -> bool:
        old, new, entry = step.issue and step.issue.marker, step.marker, step.entry
        if not (old and old.ledger and old.title and entry) or old.id != new.id or old.title == new.title:
            return False
        if old.ledger != new.ledger:
            return mirror.moves.get(old.ledger) != new.ledger and not _has_moved(old, source)
        closes = step.action in (Action.COMPLETE, Action.DROP) and entry.ledger in ledgers
        return closes and _is_namesake(entry, old.title, copy(history(entry.ledger)))

    return {step.issue.number for step in plan.steps if step.issue and is_displaced(step)}


def _has_moved(old: Marker, source: GitHubCommit) -> bool:
    """Whether the entry stood in another ledger when it left its own. If not, it vanished."""
    for before, after in islice(source.changes(old.ledger), _HISTORY):
        if not before.exists(old.ledger):
            continue
        ledger = read_ledger(before, old.ledger, claimant(before, old.ledger))
        if any(entry.id == old.id for entry in ledger.entries):
            with suppress(BadConfig):
                then = load(after)
                heirs = (entry for entry in then.entries if entry.id == old.id and then.mirrors(entry))
                return bool(then.unreadable or next(heirs, None))
    return False


def _is_namesake(entry: Entry, title: str, history: Iterator[Ledger]) -> bool:
    """Whether the two ever stood side by side, or there was a time with neither."""
    for age, ledger in enumerate(history, 1):
        titles = {digest(one.title) for one in (*ledger.entries, *ledger.archived) if one.id == entry.id}
        if not ledger.unreadable and (title in titles or not titles):
            return not titles or digest(entry.title) in titles
        if age == _HISTORY:
            return True
    return False
