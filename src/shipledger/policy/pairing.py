"""Which entry of one version is which entry of another, through rewording, renumbering and moves."""

import posixpath
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from shipledger.model import Entry
from shipledger.snapshot import Snapshot


class Pair(NamedTuple):
    before: Entry | None
    after: Entry | None
    archived: bool = False  # `after` is in an archive.


class Pairing(NamedTuple):
    pairs: list[Pair]
    moves: Mapping[str, str]  # Where each ledger that is gone went.


Key = Callable[[Entry], Hashable]  # None: not a candidate.


def pair(before: Snapshot, after: Snapshot) -> Pairing:
    """Surer signs of identity go first, so a looser one never takes an entry from its true match."""
    moves = _moves(before, after)
    old, new = before.entries, after.entries
    archived = _newly_archived(before, after)
    pairs: list[Pair] = []
    uses = Counter((entry.ledger, entry.id) for entry in old)

    def home(entry: Entry) -> str:
        return moves.get(entry.ledger, entry.ledger)

    def same_text(entry: Entry) -> Hashable:
        return home(entry), entry.id, entry.title

    def same_id(entry: Entry) -> Hashable:
        return home(entry), entry.id

    def misnumbered(entry: Entry) -> Hashable:
        return (home(entry), entry.title) if not entry.id or uses[entry.ledger, entry.id] > 1 else None

    def blocking(key: Key) -> Key:
        return lambda entry: key(entry) if after.blocks(entry) else None

    def opening(entry: Entry) -> Hashable:
        return home(entry), *entry.title.split()[:2]

    def anywhere(entry: Entry) -> Hashable:
        return entry.id, entry.title

    old, new = _match(old, new, same_text, same_text, pairs)
    old, new = _match(old, new, misnumbered, lambda entry: (entry.ledger, entry.title), pairs)
    old, archived = _match(old, archived, same_text, same_text, pairs, archived=True)
    # An entry with another's wording is that one renumbered, and not its namesake reworded.
    titles = {(home(entry), entry.title) for entry in old if entry.title}
    old, new = _match(
        old, new, same_id, lambda one: None if (one.ledger, one.title) in titles else same_id(one), pairs
    )
    old, new = _match(old, new, anywhere, anywhere, pairs)
    old, new = _match(old, new, lambda entry: misnumbered(entry) and opening(entry), blocking(opening), pairs)
    old, archived = _match(old, archived, same_id, same_id, pairs, archived=True)
    old, archived = _match(old, archived, anywhere, anywhere, pairs, archived=True)
    for key in (lambda entry: entry.title, lambda entry: entry.id or None):
        # Another ledger may call for another prefix, but inside one ledger an ID never changes.
        old, new = _match(old, new, key, blocking(key), pairs, only=lambda a, b: home(a) != b.ledger)
    pairs += [*(Pair(entry, None) for entry in old), *(Pair(None, entry) for entry in new)]
    return Pairing(pairs, moves)


def _match(
    old: list[Entry],
    new: list[Entry],
    old_key: Key,
    new_key: Key,
    pairs: list[Pair],
    archived: bool = False,
    only: Callable[[Entry, Entry], bool] | None = None,
) -> tuple[list[Entry], list[Entry]]:
    """Add the pairs whose keys agree, and return what is left on each side."""
    if not old or not new:
        return old, new
    waiting: dict[Hashable, deque[int]] = {}
    for place, entry in enumerate(new):
        waiting.setdefault(new_key(entry), deque()).append(place)
    waiting.pop(None, None)
    left, taken = [], set()
    for entry in old:
        places = waiting.get(old_key(entry))
        if places and (only is None or only(entry, new[places[0]])):
            taken.add(places[0])
            pairs.append(Pair(entry, new[places.popleft()], archived))
        else:
            left.append(entry)
    return left, [entry for place, entry in enumerate(new) if place not in taken]


def _moves(before: Snapshot, after: Snapshot) -> dict[str, str]:
    moves: dict[str, str] = {}
    arrived = [ledger for path, ledger in after.ledgers.items() if path not in before.ledgers]
    for path, gone in before.ledgers.items():
        if path in after.ledgers:
            continue
        rows = {(entry.id, entry.title) for entry in gone.entries}
        likeness = {
            ledger.path: (
                sum((entry.id, entry.title) in rows for entry in ledger.entries),
                posixpath.basename(ledger.path) == posixpath.basename(path),
            )
            for ledger in arrived
            if ledger.format == gone.format and ledger.path not in moves.values()
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best and any(likeness[best]):
            moves[path] = best
    return moves


def archived_entries(snapshot: Snapshot) -> Iterable[Entry]:
    return (entry for ledger in snapshot.ledgers.values() for entry in ledger.archived)


def _newly_archived(before: Snapshot, after: Snapshot) -> list[Entry]:
    """An old namesake in the archive must not stand in for a row that was deleted."""
    old = {(entry.id, entry.title) for entry in archived_entries(before)}
    live = {(entry.id, entry.title) for entry in before.entries} if old else set()
    return [
        entry
        for entry in archived_entries(after)
        if (entry.id, entry.title) not in old or (entry.id, entry.title) in live
    ]
