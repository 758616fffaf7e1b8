"""Finds the issues that would be closed by an entry which has only taken over the ID of theirs."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from itertools import islice, tee

from shipledger.github.files import GitHubCommit
from shipledger.load import read_ledger
from shipledger.markers import digest
from shipledger.model import Entry, Ledger
from shipledger.policy.mirror import Action, Plan, Step
from shipledger.snapshot import Snapshot

_HISTORY = 10


def displaced(plan: Plan, snapshot: Snapshot, source: GitHubCommit) -> set[int]:
    """Only history can tell a namesake from a rewording, so it is read just where the wording differs."""

    @cache
    def history(path: str) -> Iterator[Ledger]:
        """Each copy of it starts from the newest version, and none is fetched twice."""
        befores = (before for before, _ in islice(source.changes(path), _HISTORY))
        return tee(read_ledger(before, path, snapshot.ledgers[path].format) for before in befores)[0]

    return {
        step.issue.number
        for step in plan.steps
        if step.issue and step.entry and step.entry.ledger in snapshot.ledgers
        if (title := _former_title(step))
        and _is_namesake(step.entry, title, copy(history(step.entry.ledger)))
    }


def _former_title(step: Step) -> str:
    """The digest of the title that an issue was about, if it is to be closed under another."""
    old = step.issue and step.issue.marker
    if not old or step.action not in (Action.COMPLETE, Action.DROP) or old[:2] != step.marker[:2]:
        return ""
    return old.title if old.title != step.marker.title else ""


def _is_namesake(entry: Entry, title: str, history: Iterator[Ledger]) -> bool:
    """Whether the two ever stood side by side, or there was a time with neither."""
    for age, ledger in enumerate(history, 1):
        titles = {digest(one.title) for one in (*ledger.entries, *ledger.archived) if one.id == entry.id}
        if not ledger.unreadable and (title in titles or not titles):
            return not titles or digest(entry.title) in titles
        if age == _HISTORY:
            return True
    return False
