"""Rules on detail blocks, the links between them, and the archive."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from shipledger.formats.unforget import rules
from shipledger.formats.unforget.cells import ID_PATTERN
from shipledger.formats.unforget.details import POINTER, RECIPE, Detail, cited_files, has_pointer, spawn_links
from shipledger.formats.unforget.document import Document
from shipledger.formats.unforget.rows import Row
from shipledger.model import Entry, Finding, Ledger, State
from shipledger.patterns import regex

DETAIL_POINTER = regex(rf"[Dd]etail block\s[*_`]+({ID_PATTERN})")


def detail_block(row: Row, details: Mapping[str, Detail]) -> Iterator[Finding]:
    entry, detail = row.entry, row.detail
    if "etail block" in entry.title or "etail block" in entry.note:
        for pointer in DETAIL_POINTER.finditer(" ".join(entry.cells)):
            if pointer[1] not in details:
                message = f"{entry.id} points at the detail block {pointer[1]}, which does not exist."
                yield rules.DETAIL_POINTER.on(entry, message, f"Add `- **{pointer[1]}** - …` under Detail.")
    if row.status.state is State.OPEN and "Verify-still-open" not in entry.detail and not row.status.faults:
        path = next(cited_files(f"{entry.title} {entry.detail}"), None)
        if path and not RECIPE.search(" ".join((entry.detail, *entry.cells))):
            message = (
                f"{entry.id or 'This row'} cites `{path}`, but has no recipe to tell if it still applies."
            )
            fix = "Add `` **Verify-still-open:** `grep …` — expect: … `` to its detail block."
            yield rules.STALE_RECIPE.on(entry, message, fix)
    if detail:
        yield from _closure(row, detail)
        if "Spawn" in detail.text and (recipe := RECIPE.search(detail.text)):
            yield from _links_last(entry, detail, recipe.start())


def _closure(row: Row, detail: Detail) -> Iterator[Finding]:
    entry, state = row.entry, row.status.state
    if row.status.faults:
        return
    if has_pointer(detail.text):
        if state is State.OPEN:
            message = f"{entry.id} is {entry.status}, but its detail block says that it is closed."
            fix = "Correct the status, or strike the pointer through if the row was reopened."
            yield rules.CLOSURE_POINTER.at(entry.path, detail.line, entry.id, message, fix)
    elif not entry.unresolved:
        if ("CLOSED" in detail.text or "WITHDRAWN" in detail.text) and POINTER.search(detail.text):
            message = f"{entry.id} has its closure pointer in the middle of its detail block."
            yield rules.DETAIL_ORDER.at(entry.path, detail.line, entry.id, message, "Move it to the front.")
        elif "status" in row.status.tokens:  # Rows with a legacy word are older than the pointer.
            message = f"{entry.id} is {entry.status}, but its detail block has no closure pointer."
            fix = "Begin the block with `**CLOSED YYYY-MM-DD: how it closed.**`"
            yield rules.CLOSURE_POINTER.at(entry.path, detail.line, entry.id, message, fix)


def _links_last(entry: Entry, detail: Detail, recipe_at: int) -> Iterator[Finding]:
    # A link may also be part of the bold lead, where the format's own examples put it.
    lead_ends = detail.text.find("**", 2) if detail.text.startswith("**") else 0
    if any(lead_ends <= link.offset < recipe_at for link in spawn_links(detail.text)):
        message = f"{entry.id} has a spawn link before its recipe."
        fix = "The order is closure pointer, body, recipe, spawn links."
        yield rules.DETAIL_ORDER.at(entry.path, detail.line, entry.id, message, fix)


def orphans(document: Document, known: Collection[str]) -> Iterator[Finding]:
    seen: set[str] = set()
    for detail in document.details:
        if not detail.in_section:
            continue
        if detail.id not in known:
            message = f"The detail block {detail.id} has no row."
            yield rules.ORPHAN_DETAIL.at(
                document.path, detail.line, detail.id, message, "Restore the row, or correct the ID."
            )
        elif detail.id in seen:
            message = f"{detail.id} has a second detail block, and only the first is read."
            yield rules.ORPHAN_DETAIL.at(document.path, detail.line, detail.id, message, "Join the two.")
        seen.add(detail.id)


def archive(entries: Sequence[Entry], archived: Sequence[Entry]) -> Iterator[Finding]:
    by_id = {entry.id: entry for entry in archived if entry.id}
    for entry in entries if archived else ():
        if other := by_id.pop(entry.id, None):
            message = f"{entry.id} is also in the archive, on line {other.line}."
            yield rules.ARCHIVED_ROW.on(entry, message, "Keep one of them, or give this row an unused ID.")
    for entry in by_id.values():
        if entry.unresolved and entry.target == "THIS":
            message = f"{entry.id} was archived unresolved, and the gate does not count archived rows."
            yield rules.ARCHIVED_ROW.on(entry, message, "Move it back to the ledger, or record how it ended.")


def missing_links(ledgers: Sequence[Ledger]) -> Iterator[tuple[Entry, bool, str, Entry | None]]:
    """Each spawn link that is not answered: its row, whether it is a Spawns, its ID, and that ID's row."""
    linked = [(ledger, entry) for ledger in ledgers for entry in ledger.entries if "Spawn" in entry.detail]
    if not linked:
        return
    rows = {
        ledger.path: {entry.id: entry for entry in (*ledger.archived, *ledger.entries)} for ledger in ledgers
    }
    for ledger, entry in linked:
        for spawns, other_id in dict.fromkeys(link[:2] for link in spawn_links(entry.detail)):
            places = (rows[ledger.path], *rows.values())
            other = next((place[other_id] for place in places if other_id in place), None)
            is_archived = other is not None and other.path != other.ledger
            answers = {link[:2] for link in spawn_links(other.detail)} if other else set()
            if not is_archived and (not spawns, entry.id) not in answers:
                yield entry, spawns, other_id, other


def back_link(entry: Entry, spawns: bool) -> str:
    return f"{'Spawned-from' if spawns else 'Spawns'}: {entry.id}"


def links(ledgers: Sequence[Ledger]) -> Iterator[Finding]:
    for entry, spawns, other_id, other in missing_links(ledgers):
        relation = f"{entry.id} {'spawns' if spawns else 'was spawned from'} {other_id}"
        if other:
            fix = f"Add `{back_link(entry, spawns)}` to {other_id}, or run `shipledger fix`."
            yield rules.SPAWN_LINK.on(entry, f"{relation}, which does not link back.", fix)
        else:
            yield rules.SPAWN_LINK.on(
                entry, f"{relation}, which no ledger or archive has.", "Correct the ID."
            )
