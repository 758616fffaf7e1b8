"""What became of ledgers that issues still name but the branch no longer has. Only history can say."""

from collections.abc import Iterable
from itertools import islice

from shipledger.load import claimant, read_ledger
from shipledger.model import Ledger
from shipledger.policy.matching import Issue, successor
from shipledger.policy.mirror import Mirror, Plan
from shipledger.snapshot import Snapshot
from shipledger.source import Source


class GoneLedgers:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._last: dict[str, tuple[Source, Ledger] | None] = {}

    def plan(self, found: Iterable[Issue], repository: str) -> tuple[Mirror, Plan]:
        """The mirror's plan, with moved ledgers followed and deleted ones remembered."""
        issues, snapshot = list(found), self._snapshot
        moves = {path: new for path in self._in_question(issues) if (new := self._moved_to(path))}
        mirror = Mirror(snapshot, moves)
        plan = mirror.plan(issues, repository)
        vanished = plan.matching.vanished if plan.matching else ()
        paths = dict.fromkeys(issue.marker.ledger for issue in vanished if issue.marker)
        if ended := [_resolved_part(last[1]) for path in paths if (last := self._last_version(path))]:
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

    def _moved_to(self, path: str) -> str:
        if not (last := self._last_version(path)):
            return ""
        then, ledger = last
        return successor(
            ledger, [new for new in self._snapshot.ledgers.values() if not then.exists(new.path)]
        )

    def _last_version(self, path: str) -> tuple[Source, Ledger] | None:
        source = self._snapshot.source
        if not path or path in self._snapshot.ledgers or source.exists(path):
            return None
        if path not in self._last:
            self._last[path] = None
            for then in islice(source.earlier(path), 1):
                ledger = read_ledger(then, path, claimant(then, path))
                self._last[path] = None if ledger.unreadable else (then, ledger)
        return self._last[path]


def _resolved_part(ledger: Ledger) -> Ledger:
    return ledger._replace(entries=(), archived=tuple(one for one in ledger.entries if not one.unresolved))
