"""Commands on one row: add, edit, demote, close, withdraw and reopen."""

import re
from collections.abc import Iterable, Mapping

from shipledger.errors import CouldNotTell, Refused
from shipledger.formats.lines import one_line
from shipledger.formats.unforget.cells import SECTIONS, TARGETS, WINDOWS, section_prefix
from shipledger.formats.unforget.columns import (
    BLAST,
    EFFORT,
    FINDING,
    ID,
    RISK_FIX,
    RISK_NO_FIX,
    ROI,
    STAR,
    STATUS,
    TARGET,
    URGENCY,
    WINDOW,
)
from shipledger.formats.unforget.details import spawn_links
from shipledger.formats.unforget.document import Table
from shipledger.formats.unforget.ledger_draft import LedgerDraft, badged, target_column
from shipledger.formats.unforget.lint_ratings import SCALES, rating
from shipledger.formats.unforget.row_text import RowText, cell_text, headline
from shipledger.formats.unforget.rows import Row
from shipledger.formats.unforget.status import STATES, TOKEN, read_status, token
from shipledger.model import Edit, State
from shipledger.numbering import next_id
from shipledger.phrases import listed, quote, suggestion

_SECTIONS = {"paused": "P", "spillover": "S", "audit": "A", "observed": "U"}
_RATINGS = {
    "urgency": URGENCY,
    "risk_fix": RISK_FIX,
    "risk_no_fix": RISK_NO_FIX,
    "roi": ROI,
    "blast": BLAST,
    "effort": EFFORT,
}
_DEFAULTS = {
    URGENCY: "⚪ LOW",
    RISK_FIX: "⚪ Low",
    RISK_NO_FIX: "⚪ Low",
    ROI: "🟢 Good",
    BLAST: "⚪ 1 file",
    EFFORT: "Small",
    STATUS: token("status", "open"),
    STAR: "`risk‹─────────›clear`<br>⚪ n/a",
}
_PROOFS = {
    "code": "verified by reading the code",
    "device": "verified on a device",
    "user": "verified by a user",
}
_LONGEST_NOTE = 160


def _one_of(typed: str, known: Iterable[str], what: str) -> str:
    by_word = {word.upper(): word for word in known}
    word = one_line("".join(filter(str.isascii, typed))).upper()
    if word not in by_word:
        raise CouldNotTell(f"{quote(typed)} is not {what}. {suggestion(typed, by_word.values())}")
    return by_word[word]


def _target(typed: str, table: Table) -> str:
    is_window = target_column(table) == WINDOW
    return _one_of(typed, WINDOWS if is_window else TARGETS, "a Window" if is_window else "a Target")


def _ratings(values: Mapping[str, str]) -> dict[str, str]:
    cells = {}
    for name, column in _RATINGS.items():
        if not (typed := values.get(name)):
            continue
        value = rating(column, typed)
        if value and column == BLAST:
            files = int(re.findall(r"\d{1,9}", typed)[-1]) + (">" in typed)
            value = SCALES[BLAST][sum(files > most for most in (1, 5, 15))]
        if not value:
            raise CouldNotTell(
                f"{quote(typed)} is not on the scale of {column}. Use {listed(SCALES[column], 'or')}."
            )
        cells[column] = value
    return cells


def _signed(text: str, edit: Edit) -> str:
    return f"{text} ({edit.values['author']})" if edit.values.get("author") else text


def unused_id(draft: LedgerDraft, prefix: str, also_taken: Iterable[str] = ()) -> str:
    """Past every ID that the ledger still shows a trace of."""
    entries = (*draft.ledger.entries, *draft.ledger.archived)
    links = (link.id for entry in entries for link in spawn_links(entry.detail))
    return next_id(prefix, [*(entry.id for entry in entries), *draft.parsed.details, *links, *also_taken])


def prefix_of(draft: LedgerDraft, table: Table) -> str:
    ids = [row.entry.id for row in draft.parsed.rows if row.table is table and row.entry.id]
    return table.section or (re.sub(r"\d.*", "", ids[-1]) if ids else "S")


def add(draft: LedgerDraft, edit: Edit) -> tuple[str, str]:
    values, title = edit.values, cell_text(edit.text)
    if not title:
        raise CouldNotTell("A row needs a Finding. Say in one clause what is deferred.")
    default = "observed" if values.get("issue") else "spillover"
    section = _SECTIONS[_one_of(values.get("section") or default, _SECTIONS, "a section")]
    tables = [table for table in draft.parsed.document.tables if table.has_header]
    if not tables:
        raise Refused("This ledger has no table with a header to add a row to.")
    own = [table for table in tables if table.section == section]
    is_unsectioned = not values.get("section") and not any(table.section for table in tables)
    table = own[-1] if own else tables[-1]
    row_id = unused_id(
        draft, prefix_of(draft, table) if is_unsectioned else section, values.get("taken", "").split()
    )
    target = _target(values.get("target") or "SOMEDAY", table)

    body = [one_line(values.get("body", "")), f"Tracked-in: {values['issue']}" if values.get("issue") else ""]
    if len(title) > draft.budget - 20:
        body.insert(0, one_line(edit.text))
        title = shortened_finding(draft, title, row_id)
    badge, ratings = draft.target_cell(target), _ratings(values)
    if absent := [column for column in ratings if column not in table.layout.columns]:
        raise Refused(f"This table has no {listed(absent, 'or')} column.")
    finding = title if target_column(table) else badged(badge, title)
    cells = _DEFAULTS | ratings | {ID: row_id, TARGET: badge, WINDOW: badge, FINDING: finding}
    header = RowText(draft.lines[table.line])
    if len(header.cells) != len(table.layout.columns):
        raise Refused(f"The header on line {table.line} is not a plain table row. Add the row by hand.")
    line = header.like([cells.get(column, "") for column in table.layout.columns])
    body = list(filter(None, body))
    if own or is_unsectioned:
        draft.lines.insert_after(table.rows[-1][0] if table.rows else table.line + 1, [line])
        for text in body:
            draft.add_line(row_id, table, text)
    else:
        _add_section(
            draft, section, [draft.lines[table.line], draft.lines[table.line + 1], line], row_id, body
        )
    return row_id, f"Add {row_id} for {target}"


def shortened_finding(draft: LedgerDraft, title: str, row_id: str) -> str:
    pointer = f" → see detail block **{row_id}**"
    return headline(title, max(min(120, draft.budget - len(pointer) - 20), 10)) + pointer


def _add_section(draft: LedgerDraft, section: str, table: list[str], row_id: str, body: list[str]) -> None:
    order = list(SECTIONS)
    lines = [f"## {order.index(section) + 1}. {SECTIONS[section]}", "", *table]
    if body:
        lines += ["", draft.detail_heading(section), "", f"- **{row_id}** {draft.dash} {body[0]}"]
        lines += [f"  {text}" for text in body[1:]]
    later = (
        heading.line
        for heading in draft.parsed.document.headings
        if not heading.is_detail and section_prefix(heading.text) in order[order.index(section) + 1 :]
    )
    if following := next(later, 0):
        draft.lines.insert_after(
            following - 1, [*([""] if draft.lines[following - 1].strip() else []), *lines, ""]
        )
    else:
        draft.insert_block(len(draft.lines), lines, gap=bool(draft.lines[len(draft.lines)].strip()))


def change(draft: LedgerDraft, edit: Edit) -> tuple[str, str]:
    """Every command on an existing row is a new status, a new Target, or new cells."""
    row, values = draft.row(edit.id), edit.values
    status = {
        "close": "done-verified" if values.get("verified") else "done-unverified",
        "withdraw": "withdrawn",
        "reopen": "open",
    }.get(edit.action) or values.get("status")
    if edit.action == "reopen" and row.entry.state is State.OPEN and not row.status.faults:
        raise Refused(f"{edit.id} is already {row.entry.status}.")
    if edit.action == "close" and not values.get("verified") and not row.entry.unresolved:
        raise Refused(f"{edit.id} is already resolved. To doubt that, reopen it.")
    done = []
    if status:
        done.append(_set_status(draft, row, _one_of(status, STATES, "a status"), edit))
    if edit.action == "demote" or values.get("target"):
        done.append(_set_target(draft, row, edit, with_reason=not status))
    if title := cell_text(values.get("title", "")):
        draft.put_title(row, title)
        draft.add_history(row, _signed(f"Finding was: {row.entry.title}", edit))
        done.append("reworded")
    for column, value in _ratings(values).items():
        draft.put(row, column, value)
        was = row.entry.cell(column)
        if (
            was
            and was not in SCALES[column]
            and (len(was.split()) > 1 + (not was[0].isalnum()) or not rating(column, was))
        ):
            draft.add_history(row, f"{column} was: {was}")
        done.append(f"{column} {value}")
    if edit.text.strip() and not status and not values.get("target") and edit.action == "edit":
        draft.add_history(row, _signed(one_line(edit.text), edit))
        done.append("a new note")
    if not done:
        raise CouldNotTell("Nothing to change. Give an option such as --status, --target or --note.")
    return edit.id, f"{edit.action.capitalize()} {edit.id}: {listed(done)}"


def _set_target(draft: LedgerDraft, row: Row, edit: Edit, with_reason: bool) -> str:
    order = list(WINDOWS if target_column(row.table) == WINDOW else TARGETS)
    was, reason = row.entry.target, one_line(edit.text)
    place = order.index(was) if was in order else -1
    target = _target(edit.values.get("target") or order[min(place + 1, len(order) - 1)], row.table)
    is_demotion = order.index(target) > place >= 0
    if target == was or (edit.action == "demote" and not is_demotion):
        raise Refused(
            f"{edit.id} is {was}, so {target} is no {'demotion' if edit.action == 'demote' else 'change'}."
        )
    if not reason and (edit.action == "demote" or (place == 0 and row.entry.unresolved)):
        raise CouldNotTell(f"Demoting {edit.id} needs a reason: why can the release ship without it?")
    draft.put_target(row, target)
    move = f"{'Demoted' if is_demotion else 'Moved'} from {was or 'nothing'} to {target}"
    draft.add_history(row, _signed(f"{move}: {reason}" if reason and with_reason else f"{move}.", edit))
    return f"{was} to {target}"


def _set_status(draft: LedgerDraft, row: Row, value: str, edit: Edit) -> str:
    entry, note, state = row.entry, one_line(edit.text), STATES[value]
    tier = edit.values.get("verified") and _one_of(edit.values["verified"], _PROOFS, "a tier")
    if state is State.DONE and not tier:
        raise CouldNotTell(f"done-verified needs a tier: {listed(list(_PROOFS), 'or')}.")
    if not note and (state is State.WITHDRAWN or (state is State.DONE and tier == "code")):
        why = "why it will not be done" if state is State.WITHDRAWN else "why reading the code is enough"
        raise CouldNotTell(f"{edit.id} needs a line that says {why}.")
    if (value, tier or None) == (entry.status, row.status.tokens.get("verified")) and not note:
        raise Refused(f"{edit.id} is already {value}.")
    if state is State.DONE and tier == "code":
        note = f"Code-is-sufficient: {re.sub(r'(?i)^code-is-sufficient: *', '', note)}"

    was = entry.cell(STATUS)
    kept = [
        token(name, text).replace(":`", "`")
        for name, text in row.status.tokens.items()
        if name not in ("status", "verified")
    ]
    tokens = " ".join([token("status", value), *([token("verified", tier)] if tier else []), *reversed(kept)])
    cell = f"{tokens} {headline(cell_text(note), min(_LONGEST_NOTE, draft.budget - 1))}".strip()
    faults = read_status(cell).faults
    if faults and state is State.DONE and not TOKEN.search(note):
        raise Refused(
            f"With that note, {edit.id} {faults[0].message} Reword it if the fix is really verified."
        )
    # "It does not work" is a fair reason to withdraw, but beside the token it would read as a contradiction.
    draft.put(row, STATUS, tokens if faults or TOKEN.search(note) else cell)

    history = f"{entry.status} → {value}"
    if state in (State.DONE, State.WITHDRAWN):
        draft.put_pointer(
            row, "CLOSED" if state is State.DONE else "WITHDRAWN", note or _PROOFS[tier or "user"]
        )
    else:
        draft.strike_pointer(row.detail)
        history += f": {note}" if note else ""
    says_more = len(was.split()) > 1 or not TOKEN.fullmatch(was)
    draft.add_history(row, _signed(history, edit) + (f". Status was: {was}" if was and says_more else ""))
    return f"{value} ({tier})" if tier else value
