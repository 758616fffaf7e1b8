"""What became of ledgers that issues still name but the branch no longer has. Only history can say."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from shipledger.errors import BadConfig
from shipledger.github.files import GitHubCommit
from shipledger.load import claimant, load, read_ledger
from shipledger.model import Ledger
from shipledger.policy.matching import Issue, successor
from shipledger.policy.mirror import Mirror, Plan
from shipledger.snapshot import Snapshot


class _Removal(NamedTuple):
    ledger: Ledger  # Its last version.
    moved_to: str


class GoneLedgers:
    def __init__(self, snapshot: Snapshot, source: GitHubCommit) -> None:
        self._snapshot, self._source = snapshot, source
        self._removals: dict[str, _Removal | None] = {}

    def plan(self, found: Iterable[Issue], repository: str) -> tuple[Mirror, Plan]:
        """The mirror's plan, with moved ledgers followed and deleted ones remembered."""
        issues, snapshot = list(found), self._snapshot
        moves = {path: self._now_at(path) for path in self._in_question(issues)}
        mirror = Mirror(snapshot, moves)
        plan = mirror.plan(issues, repository)
        vanished = plan.matching.vanished if plan.matching else ()
        paths = dict.fromkeys(issue.marker.ledger for issue in vanished if issue.marker)
        if ended := [_resolved_part(gone.ledger) for path in paths if (gone := self._removal(path))]:
            mirror = Mirror(snapshot.remembering(ended), moves)
            plan = mirror.plan(issues, repository)
        return mirror, plan

    def _in_question(self, issues: list[Issue]) -> set[str]:
        """History costs requests, so it is read only where an issue might be closed, or opened twice."""
        snapshot = self._snapshot
        marked = [(issue, issue.marker) for issue in issues if issue.marker and not issue.marker.duplicate]
        keys = {(marker.ledger, marker.id) for _, marker in marked}
        mirrored = filter(snapshot.mirrors, snapshot.entries)
        waiting = {entry.id for entry in mirrored if (entry.ledger, entry.id) not in keys}
        return {marker.ledger for issue, marker in marked if issue.is_open or marker.id in waiting}

    def _now_at(self, path: str) -> str:
        seen = set()
        while path not in seen and (gone := self._removal(path)):
            seen.add(path)
            path = gone.moved_to
        return path

    def _removal(self, path: str) -> _Removal | None:
        if not path or path in self._snapshot.ledgers or self._source.exists(path):
            return None
        if path not in self._removals:
            self._removals[path] = self._look_up(path)
        return self._removals[path]

    def _look_up(self, path: str) -> _Removal | None:
        if not (change := next(self._source.changes(path), None)):
            return None
        before, after = change
        ledger = read_ledger(before, path, claimant(before, path))
        if ledger.unreadable:
            return None

        def heir(snapshot: Snapshot) -> str:
            return successor(
                ledger, [new for new in snapshot.ledgers.values() if not before.exists(new.path)]
            )

        # Every entry may have been reworded since, so the commit of the move is asked too.
        with suppress(BadConfig):
            return _Removal(ledger, heir(self._snapshot) or heir(load(after)))
        return _Removal(ledger, "")


def _resolved_part(ledger: Ledger) -> Ledger:
    return ledger._replace(entries=(), archived=tuple(one for one in ledger.entries if not one.unresolved))
