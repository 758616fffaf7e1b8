"""The plan that brings the issues in line with the ledgers. On any doubt, an issue stays open."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from shipledger.markers import Marker, digest
from shipledger.model import NOTHING, Entry, State
from shipledger.policy.comparison import Comparison
from shipledger.policy.matching import Issue, Matching, match, successor
from shipledger.snapshot import Snapshot

LABEL = "shipledger"


def has_label(labels: Iterable[str]) -> bool:
    return LABEL in map(str.lower, labels)


class Action(StrEnum):
    """In the order of applying, so that a run cut short has done what matters most."""

    CREATE = "create"
    ADOPT = "adopt"
    REOPEN = "reopen"
    COMPLETE = "complete"
    DROP = "drop"
    REMIND = "remind"
    DUPLICATE = "duplicate"
    UPDATE = "update"


class Step(NamedTuple):
    action: Action
    marker: Marker  # As it will be.
    entry: Entry | None = None  # None for a duplicate.
    issue: Issue | None = None  # None for a new one.
    original: int = 0  # What a duplicate is a duplicate of.


class Plan(NamedTuple):
    steps: Sequence[Step] = ()
    doubts: Sequence[str] = ()
    matching: Matching | None = None

    @property
    def numbers(self) -> dict[Entry, int]:
        return {entry: issue.number for entry, issue in self.matching.issues.items()} if self.matching else {}


class Mirror:
    def __init__(self, snapshot: Snapshot, moves: Mapping[str, str] = NOTHING) -> None:
        self.snapshot = snapshot
        self.moves = moves

    @cached_property
    def _faulty(self) -> set[tuple[str, str]]:
        return {(finding.path, finding.id) for finding in self.snapshot.findings if finding.is_error}

    def plan(self, issues: Iterable[Issue], repository: str = "") -> Plan:
        if not self.snapshot.config.mirror_enabled or self.snapshot.unreadable:
            return Plan()
        found = match(self.snapshot, issues, repository, self.moves)
        unmirrored = [
            entry
            for entry in self.snapshot.entries
            if self.snapshot.mirrors(entry) and entry not in found.issues and entry not in found.held
        ]
        steps = [
            *(Step(Action.CREATE, self.marker(entry), entry) for entry in unmirrored),
            *(self.step(entry, issue) for entry, issue in found.issues.items()),
            *(duplicate(issue, kept.number) for issue, kept in found.duplicates if _is_repeat(issue, kept)),
        ]
        order = list(Action)
        planned = sorted(filter(None, steps), key=lambda step: order.index(step.action))
        return Plan(planned, [*found.doubts, *self._doubts(found)], found)

    def marker(self, entry: Entry) -> Marker:
        description = self.snapshot.describe(entry)
        return Marker(
            ledger=entry.ledger,
            id=entry.id,
            blocking=self.snapshot.mirrors(entry),
            resolved=not entry.unresolved,
            target=entry.target,
            title=digest(entry.title),
            # Not the line, nor our own wording: neither is a reason to write.
            content=digest(entry.title, entry.status, entry.detail, description.facts),
            labels=description.labels,
            milestone=self.snapshot.ledgers[entry.ledger].milestone if self.snapshot.mirrors(entry) else "",
        )

    def step(self, entry: Entry, issue: Issue) -> Step | None:
        old, new = issue.marker, self.marker(entry)
        if not old:
            return Step(Action.ADOPT, new._replace(told=new.blocking and not issue.is_open), entry, issue)
        new = new._replace(heading=old.heading)
        if new.blocking and not issue.is_open:
            if not old.blocking:
                return Step(Action.REOPEN, new, entry, issue)
            if old.told and (old[:2], old.labels) == (new[:2], new.labels):
                return None
            return Step(Action.UPDATE if old.told else Action.REMIND, new._replace(told=True), entry, issue)
        if not new.blocking:
            new = new._replace(milestone=old.milestone)
            if self._why_stays_open(entry, old):
                return None
            # An issue that passes to another entry which links it has not been put off.
            is_demoted = old.blocking and not new.resolved and old.id == new.id
            is_settled = is_demoted or (new.resolved and not old.resolved)
            if is_settled and issue.is_open:
                return Step(Action.COMPLETE if entry.state is State.DONE else Action.DROP, new, entry, issue)
            if not is_settled and not issue.is_open and old[:2] == new[:2]:
                return None
        return Step(Action.UPDATE, new, entry, issue) if new != old or not has_label(issue.labels) else None

    def _why_stays_open(self, entry: Entry, old: Marker) -> str:
        if (entry.path, entry.id) in self._faulty:
            return "has an error"
        if old.blocking and entry.unresolved and (entry.target == old.target or self.snapshot.blocks(entry)):
            return "is no longer mirrored, but was neither resolved nor demoted"
        return ""

    def _doubts(self, found: Matching) -> Iterator[str]:
        for issue in found.vanished:
            if marker := issue.marker:
                yield f"{marker.id} has vanished from {marker.ledger}, so #{issue.number} stays open."
        live = set(self.snapshot.entries) if found.issues else set()
        for entry, issue in found.issues.items():
            if not issue.marker:
                continue
            if self.snapshot.mirrors(entry):
                if entry not in live and issue.is_open:
                    yield f"{entry.id} was archived unresolved, so #{issue.number} stays open."
                elif entry in live and issue.marker.blocking and not issue.is_open:
                    yield f"#{issue.number} is closed, but {entry.id} still blocks."
            elif (
                issue.is_open and issue.marker.blocking and (why := self._why_stays_open(entry, issue.marker))
            ):
                yield f"{entry.id} {why}, so #{issue.number} stays open."


def _is_repeat(issue: Issue, kept: Issue) -> bool:
    """Whether the mirror itself opened it. A person who copies an issue copies its marker too."""
    is_untouched = bool(issue.marker and issue.marker.heading == digest(issue.title))
    is_ours = issue.author.endswith("[bot]") or (issue.author == kept.author and is_untouched)
    return is_ours and not kept.stranger


def duplicate(issue: Issue, original: int) -> Step | None:
    # A person's own issue is never closed as a duplicate of the bot's.
    if not issue.marker or not issue.is_open or issue.comment or issue.stranger:
        return None
    return Step(Action.DUPLICATE, issue.marker._replace(duplicate=True), None, issue, original)


def _once_merged(change: Comparison) -> Mirror:
    before, after = change.base.ledgers, change.merged.ledgers
    new = [ledger for path, ledger in after.items() if path not in before]
    return Mirror(change.merged, {path: successor(before[path], new) for path in before if path not in after})


def assumed_preview(change: Comparison) -> Plan:
    """As `preview`, with no token: the base is taken to be synced, and its issues have no real numbers."""
    before = Mirror(change.base)
    issues = [
        Issue(-place, labels=(LABEL,), marker=before.marker(entry))
        for place, entry in enumerate(change.base.entries, 1)
        if change.base.mirrors(entry)
    ]
    return _once_merged(change).plan(issues if change.base.config.mirror_enabled else ())


def preview(change: Comparison, issues: Sequence[Issue], repository: str) -> Plan:
    """What merging adds to the mirror's work."""
    plan = _once_merged(change).plan(issues, repository)
    if not plan.steps:
        return plan
    pending = {(step.action, step.marker) for step in Mirror(change.base).plan(issues, repository).steps}
    return plan._replace(steps=[step for step in plan.steps if (step.action, step.marker) not in pending])
