"""Entries that were spawned from each other or depend on each other, in an order that can be drawn."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from shipledger.formats import FORMATS
from shipledger.policy.board import Card
from shipledger.snapshot import Snapshot

Parents = Mapping[int, Sequence[int]]  # By card number.


class Link(NamedTuple):
    card: Card
    track: int  # The column that its line runs down, as in a graph of commits.
    after: Sequence[int]  # The places in the chain of what it follows.


def chains(snapshot: Snapshot, cards: Sequence[Card]) -> list[list[Link]]:
    """Those that hold a blocker come first, and the finished ones last."""
    parents = _parents(snapshot, cards)
    children: dict[int, list[int]] = {}
    for child, found in parents.items():
        for parent in found:
            children.setdefault(parent, []).append(child)
    drawn = [
        list(_laid_out(_in_order(group, parents, children), parents, cards))
        for group in _groups(parents, children)
    ]
    return sorted(
        drawn,
        key=lambda chain: min((not link.card.blocks) + (not link.card.entry.unresolved) for link in chain),
    )


def _parents(snapshot: Snapshot, cards: Sequence[Card]) -> Parents:
    followers = [card for card in cards if card.description.follows]
    if not followers:
        return {}
    # Ledgers with Targets share one list of work, so a link may cross from one to another.
    pooled = {path for path, ledger in snapshot.ledgers.items() if FORMATS[ledger.format].targets}
    own = {(card.entry.ledger, card.entry.id): card.number for card in reversed(cards)}
    shared = {entry_id: number for (ledger, entry_id), number in own.items() if ledger in pooled}
    archived = {(path, entry.id) for path in pooled for entry in snapshot.ledgers[path].archived}

    def find(ledger: str, entry_id: str) -> int | None:
        may_cross = ledger in pooled and (ledger, entry_id) not in archived
        return own.get((ledger, entry_id), shared.get(entry_id) if may_cross else None)

    parents = {}
    for card in followers:
        numbers = dict.fromkeys(find(card.entry.ledger, other) for other in card.description.follows)
        if found := [number for number in numbers if number is not None and number != card.number]:
            parents[card.number] = found
    return parents


def _groups(parents: Parents, children: Parents) -> Iterator[list[int]]:
    seen: set[int] = set()
    for first in parents:
        group, waiting = [], [first]
        while waiting:
            if (number := waiting.pop()) not in seen:
                seen.add(number)
                group.append(number)
                waiting += [*parents.get(number, ()), *children.get(number, ())]
        if group:
            yield sorted(group)


def _in_order(group: Sequence[int], parents: Parents, children: Parents) -> list[int]:
    """Each after what it follows, and otherwise as the ledger has them. A cycle comes last."""
    unmet = {number: len(parents.get(number, ())) for number in group}
    ready, ordered = [number for number in group if not unmet[number]], []
    while ready:
        ordered.append(heappop(ready))
        for child in children.get(ordered[-1], ()):
            unmet[child] -= 1
            if not unmet[child]:
                heappush(ready, child)
    return ordered + [number for number in group if unmet[number]]


def _laid_out(ordered: Sequence[int], parents: Parents, cards: Sequence[Card]) -> Iterator[Link]:
    places = {number: place for place, number in enumerate(ordered)}
    after = [[places[parent] for parent in parents.get(number, ())] for number in ordered]
    last_child = {parent: place for place, found in enumerate(after) for parent in found if parent < place}
    free: list[int] = []
    unused, tracks = count(), list[int]()
    for place, number in enumerate(ordered):
        for parent in after[place]:
            if last_child.get(parent) == place:
                heappush(free, tracks[parent])
        tracks.append(heappop(free) if free else next(unused))
        if place not in last_child:
            heappush(free, tracks[place])
        yield Link(cards[number], tracks[place], after[place])
