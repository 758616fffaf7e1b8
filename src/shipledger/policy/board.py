"""Entries arranged for a reader: in lanes by Target, the most urgent first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shipledger.formats import FORMATS, TARGETS
from shipledger.model import Description, Entry, State
from shipledger.snapshot import Snapshot

URGENCIES = ("critical", "high", "medium", "low")
_URGENCY_LABELS = {f"urgency:{urgency}": urgency for urgency in URGENCIES}
_RANKS = {urgency: rank for rank, urgency in enumerate((*URGENCIES, ""))}


class Card(NamedTuple):
    number: int  # Unique on the board, which an ID need not be.
    entry: Entry
    description: Description
    blocks: bool
    urgency: str


class Lane(NamedTuple):
    name: str
    cards: Sequence[Card]
    is_gated: bool
    format: str = ""  # Set when the lane is a whole ledger, of a format that has no Targets.


def cards(snapshot: Snapshot) -> list[Card]:
    descriptions = map(snapshot.describe, snapshot.entries)
    return [
        Card(number, entry, description, snapshot.blocks(entry), _urgency(description.labels))
        for number, (entry, description) in enumerate(zip(snapshot.entries, descriptions, strict=True))
    ]


def _urgency(labels: Sequence[str]) -> str:
    for label in labels:
        if label in _URGENCY_LABELS:
            return _URGENCY_LABELS[label]
    return ""


def lanes(snapshot: Snapshot, dealt: Sequence[Card]) -> list[Lane]:
    """Those that the gate counts come first."""
    by_target: dict[str, list[Card]] = {}
    by_ledger: dict[str, list[Card]] = {
        path: [] for path, ledger in snapshot.ledgers.items() if not FORMATS[ledger.format].targets
    }
    for card in dealt:
        entry = card.entry
        if entry.ledger in by_ledger:
            by_ledger[entry.ledger].append(card)
        else:
            by_target.setdefault(entry.target if entry.target in TARGETS else "", []).append(card)
    found = [*_target_lanes(snapshot, by_target)] + [
        Lane(path, held, snapshot.gates(path), snapshot.ledgers[path].format)
        for path, held in by_ledger.items()
    ]
    return sorted(found, key=lambda lane: not lane.is_gated)


def _target_lanes(snapshot: Snapshot, by_target: Mapping[str, list[Card]]) -> Iterator[Lane]:
    # SOMEDAY ends both scales, though it is listed with the first.
    for target in sorted((*TARGETS, ""), key=lambda target: (not target, target == "SOMEDAY")):
        if held := by_target.get(target):
            held.sort(key=lambda card: (not card.blocks, not card.entry.unresolved, _RANKS[card.urgency]))
            is_gated = any(card.blocks or _is_settled_blocker(snapshot, card.entry) for card in held)
            yield Lane(target or "No Target", held, is_gated)


def _is_settled_blocker(snapshot: Snapshot, entry: Entry) -> bool:
    return entry.state in (State.DONE, State.WITHDRAWN) and snapshot.blocks(entry._replace(state=State.OPEN))


def settled(snapshot: Snapshot, found: Sequence[Lane]) -> int:
    """How many entries would block if they were not resolved."""
    gated = (card.entry for lane in found if lane.is_gated for card in lane.cards)
    return sum(_is_settled_blocker(snapshot, entry) for entry in gated)
