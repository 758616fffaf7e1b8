"""Lays a pull request's own edits, entry by entry, on a base that has moved since it forked."""

from shipledger.model import Entry
from shipledger.policy.pairing import Pair, Pairing, pair
from shipledger.snapshot import Snapshot

_CONTENT = slice(Entry._fields.index("id"), None)


def same_content(one: Entry, other: Entry) -> bool:
    return one[_CONTENT] == other[_CONTENT]


def replay(base: Snapshot, fork: Snapshot, head: Snapshot, landed: Snapshot) -> Pairing:
    """Pair the base's entries with what merging leaves of them. `landed` says which ledgers stay in sight."""
    ours, theirs = pair(fork, head), pair(fork, base)
    on_base = {one.before: one.after for one in theirs.pairs if one.before and not one.archived}
    added_on_base = {one.after: None for one in theirs.pairs if one.after and not one.before}
    twins = {(entry.ledger, entry.id, entry.title): entry for entry in added_on_base}

    def placed(entry: Entry | None) -> Entry | None:
        if entry is None:
            return None
        ledger = ours.moves.get(entry.ledger) or theirs.moves.get(entry.ledger)
        if ledger:
            entry = entry._replace(ledger=ledger, path=ledger if entry.path == entry.ledger else entry.path)
        return entry if entry.ledger in landed.ledgers else None

    pairs = []
    for forked, edited, archived in ours.pairs:
        current = on_base.get(forked) if forked else None
        if forked and current and edited:
            merged = Entry._make(
                mine if mine != old else other
                for old, mine, other in zip(forked, edited, current, strict=True)
            )
            pairs.append(Pair(current, placed(merged._replace(line=edited.line)), archived))
        elif current:
            pairs.append(Pair(current, None))
        elif edited and not archived and not (forked and same_content(forked, edited)):
            # New here, or edited here after the base dropped it. Both sides may have added the same row.
            twin = twins.pop((edited.ledger, edited.id, edited.title), None)
            if twin:
                del added_on_base[twin]
            pairs.append(Pair(twin, placed(edited)))
    pairs += [Pair(entry, placed(entry)) for entry in added_on_base]
    return Pairing([one for one in pairs if one.before or one.after], ours.moves)


def with_entries(landed: Snapshot, pairs: list[Pair]) -> Snapshot:
    entries: dict[str, list[Entry]] = {path: [] for path in landed.ledgers}
    for _, entry, archived in pairs:
        if entry and not archived:
            entries[entry.ledger].append(entry)
    return landed.having(
        [
            ledger._replace(entries=tuple(sorted(entries[path], key=lambda entry: (entry.path, entry.line))))
            for path, ledger in landed.ledgers.items()
        ]
    )
