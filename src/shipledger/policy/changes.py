"""What a change does to each entry, and the invariant that guards the gate.

Every blocker of the base still blocks, is resolved, or is demoted with a reason.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from shipledger.model import Entry, Finding, State
from shipledger.phrases import is_unrelated, shorten
from shipledger.policy.pairing import Pair, Pairing, archived_entries
from shipledger.policy.reasons import added_text, is_reason
from shipledger.policy.replay import same_content
from shipledger.rules import BLOCKER_REMOVED, DEMOTION_REASON, ID_REUSED
from shipledger.snapshot import Snapshot


class Kind(StrEnum):
    """In the order of what a reviewer most needs to see."""

    RESOLVED = "resolved"
    WITHDRAWN = "withdrawn"
    DEMOTED = "demoted"
    REMOVED = "removed"
    REOPENED = "reopened"
    PROMOTED = "promoted"
    ADDED = "added"
    STATUS = "status"
    RETARGETED = "retargeted"
    NOTED = "noted"
    ARCHIVED = "archived"
    MOVED = "moved"
    EDITED = "edited"


class Change(NamedTuple):
    kind: Kind
    entry: Entry  # As it will be, or as it was if it is removed.
    before: Entry | None = None
    words: str = ""  # What the change adds to it: a reason, a claim or a note.
    archived: bool = False

    @property
    def title(self) -> str:
        """With the old one too, so that another task cannot quietly take an entry's place."""
        old, new = (self.before or self.entry).title, self.entry.title
        if not new or new.startswith(old.rstrip(". ")):  # A retired entry keeps only its ID.
            return shorten(new or old, 110)
        return f"{shorten(new, 110)} (was: {shorten(old, 110)})"


_MEANING = slice(Entry._fields.index("id"), Entry._fields.index("columns"))
_FORWARD = {Kind.RESOLVED, Kind.WITHDRAWN, Kind.DEMOTED, Kind.STATUS, Kind.NOTED}


def changes(pairing: Pairing, base: Snapshot, merged: Snapshot) -> list[Change]:
    found = (_change(one, pairing, base, merged) for one in pairing.pairs)
    order = {kind: place for place, kind in enumerate(Kind)}
    return sorted(filter(None, found), key=lambda change: (order[change.kind], change.entry[:3]))


def moves_forward(change: Change, base: Snapshot) -> bool:
    return change.kind in _FORWARD and change.before is not None and base.blocks(change.before)


def _change(one: Pair, pairing: Pairing, base: Snapshot, merged: Snapshot) -> Change | None:
    old, new, archived = one
    if not old or not new:
        return Change(Kind.ADDED, new) if new else Change(Kind.REMOVED, old, old) if old else None
    stayed = pairing.moves.get(old.ledger, old.ledger) == new.ledger
    # A change of preset touches every row and changes none.
    is_converted = old.columns != new.columns and old[_MEANING] == new[_MEANING]
    if stayed and not archived and (is_converted or same_content(old, new)):
        return None
    said = added_text(base.format_of(old).authored(old), base.format_of(old).authored(new))
    # A reason may be put before or after the title, but a new title is no reason.
    stem = old.title.rstrip(". ")
    appended = new.title.replace(stem, "", 1).strip(". ") if stem in new.title else ""
    words = f"{said} {appended}".strip()
    if old.unresolved and new.state in (State.DONE, State.WITHDRAWN):
        kind = Kind.RESOLVED if new.state is State.DONE else Kind.WITHDRAWN
    elif archived:
        kind = Kind.ARCHIVED
    elif new.unresolved and not old.unresolved:
        kind = Kind.REOPENED
    elif old.target != new.target:
        was, now = base.blocks(old), merged.blocks(new)
        kind = Kind.RETARGETED if was == now else Kind.DEMOTED if was else Kind.PROMOTED
    elif (old.status, old.state) != (new.status, new.state):
        kind = Kind.STATUS
    elif is_reason(said) or any(map(str.isalnum, added_text([old.detail], [new.detail]))):
        kind = Kind.NOTED
    elif not stayed:
        kind = Kind.MOVED
    else:
        kind = Kind.EDITED
    if kind is Kind.WITHDRAWN and not is_reason(words):
        words = base.format_of(old).explained(base.ledgers[old.ledger], merged.ledgers[new.ledger]) or words
    return Change(kind, new, old, words, archived)


def lost_blockers(
    pairing: Pairing, made: Sequence[Change], base: Snapshot, merged: Snapshot
) -> Iterator[Finding]:
    words = {change.before: change.words for change in made if change.before}
    survivors = cache(lambda: {(old.ledger, old[_MEANING]) for old, new, _ in pairing.pairs if old and new})
    yield from _born_archived(pairing, base, merged)
    for typed, new, archived in pairing.pairs:
        if not typed or not base.blocks(old := _as_meant(typed, base)):
            continue
        if new and new.target == typed.target:
            new = new._replace(target=old.target)
        if not new:
            if (old.ledger, typed[_MEANING]) in survivors():  # One of two copies of a row.
                continue
            yield _removed(old, pairing, merged)
        elif not same_content(old, new) and (objection := base.format_of(old).forbid(old, new)):
            yield BLOCKER_REMOVED.on(new, *objection)
        elif not merged.blocks(new) and _is_overwritten(old, new):
            message = f"{old.name} blocks the release, and this change puts another entry in its place."
            yield BLOCKER_REMOVED.on(
                new, message, "Keep its wording or its detail, and give new work a new ID."
            )
        elif new.state is State.DONE or (merged.blocks(new) and not archived):
            continue
        elif archived and new.unresolved:
            message = f"{old.name} is archived, but it is not resolved."
            yield BLOCKER_REMOVED.on(new, message, "Keep it in the ledger until it is.")
        elif new.state is not State.WITHDRAWN and new.target == old.target:
            message = f"{old.name} is not resolved, but the configuration no longer counts it."
            yield BLOCKER_REMOVED.on(
                new, message, "Resolve or demote it first, then change the configuration."
            )
        elif not is_reason(words.get(typed, "")):
            how = "withdrawn" if new.state is State.WITHDRAWN else f"demoted to {new.target}"
            place = base.format_of(old).place_for_reasons
            fix = f"Say in one line, {place}, why the release can ship without it."
            yield DEMOTION_REASON.on(new, f"{old.name} is {how} with no reason.", fix)


def _as_meant(entry: Entry, base: Snapshot) -> Entry:
    """A mistyped Target holds the release as an error, so deleting its row must not pass for a repair."""
    target = base.format_of(entry).meant_target(entry)
    return entry if target == entry.target else entry._replace(target=target)


def _is_overwritten(old: Entry, new: Entry) -> bool:
    """Nothing of it is left but its ID."""
    both = f"{new.title} {new.detail}"
    if not new.title or not is_unrelated(old.title, both):
        return False
    # A bare row may be reworded beyond recognition, but finished work does not come back as something else.
    return is_unrelated(old.detail, both) if old.detail else not old.unresolved


def _born_archived(pairing: Pairing, base: Snapshot, merged: Snapshot) -> Iterator[Finding]:
    hidden = [
        entry for entry in archived_entries(merged) if entry.ledger in base.ledgers and merged.blocks(entry)
    ]
    if not hidden:
        return
    known = {entry.id for entry in archived_entries(base) if base.blocks(entry)}
    known |= {new.id for old, new, archived in pairing.pairs if archived and old and new and base.blocks(old)}
    for entry in hidden:
        if entry.id not in known:
            message = f"{entry.name} would block the release, but this change puts it in the archive."
            yield BLOCKER_REMOVED.on(entry, message, "Put it in the ledger.")


def _removed(blocker: Entry, pairing: Pairing, merged: Snapshot) -> Finding:
    ledger = pairing.moves.get(blocker.ledger, blocker.ledger)
    if ledger in merged.ledgers:
        how = "deletes, hides or renumbers it"
    elif merged.source.exists(blocker.path):
        how = "takes its ledger out of sight"
    else:
        how = "deletes its ledger"
    fix = "Put it back. Then resolve it, or demote or withdraw it with a reason."
    message = f"{blocker.name} blocks the release, and this change {how}."
    return BLOCKER_REMOVED.on(blocker, message, fix)._replace(on_base=True)


def reused_ids(pairing: Pairing, base: Snapshot, merged: Snapshot) -> Iterator[Finding]:
    # An entry that is new to its ledger, or has a new ID, needs one that is free there.
    numbered = [
        new
        for old, new, archived in pairing.pairs
        if new and new.id and not archived
        if not old
        or (old.id, pairing.moves.get(old.ledger, old.ledger)) != (new.id, new.ledger)
        or (new.unresolved and not old.unresolved and _is_overwritten(old, new))
    ]
    if not numbered:
        return
    still_archived = {(entry.ledger, entry.id.upper()): entry for entry in archived_entries(merged)}
    taken = still_archived | {
        (pairing.moves.get(entry.ledger, entry.ledger), entry.id.upper()): entry
        for entry in (*archived_entries(base), *base.entries)
    }
    was_archived = set(archived_entries(base))
    used = {entry.id for entry in (*taken.values(), *merged.entries)}
    for entry in numbered:
        key = entry.ledger, entry.id.upper()
        holder = taken.get(key)
        is_restored = holder in was_archived and key not in still_archived
        if holder and not (is_restored and holder.title.rstrip(". ") in entry.title):
            free = merged.format_of(entry).free_id(entry, used)
            used.add(free)
            where = (
                "in the archive" if holder in was_archived or key in still_archived else "on the base branch"
            )
            yield ID_REUSED.on(entry, f"{entry.id} is already taken {where}.", f"Number this one {free}.")
