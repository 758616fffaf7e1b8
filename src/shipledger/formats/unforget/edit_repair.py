"""Repairs that need no judgement. None of them changes what a row's status means."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from shipledger.formats.unforget.cells import TARGETS, WINDOWS, read_badge
from shipledger.formats.unforget.columns import FINDING, ID, STATUS, split_row
from shipledger.formats.unforget.edit_row import prefix_of, shortened_finding, unused_id
from shipledger.formats.unforget.ledger_draft import LedgerDraft, target_column
from shipledger.formats.unforget.line_shapes import header_problem, is_delimiter
from shipledger.formats.unforget.lint_details import back_link, missing_links
from shipledger.formats.unforget.lint_rows import cell_length
from shipledger.formats.unforget.reader import read
from shipledger.formats.unforget.row_text import RowText, headline
from shipledger.formats.unforget.rows import Row, rejoin_code
from shipledger.formats.unforget.status import TOKEN, read_status
from shipledger.model import Edited, Ledger
from shipledger.phrases import listed


def fix(ledger: Ledger, others: Sequence[Ledger], today: date) -> Edited:
    original, done = ledger.files[ledger.path], []
    draft = LedgerDraft(ledger, today)
    # The shape first: until it is right, there is no telling which cell is which.
    if done := [*_mend_headers(draft), *_join_tables(draft), *_escape_pipes(draft), *_number_rows(draft)]:
        ledger = read(ledger.path, {**ledger.files, ledger.path: draft.text})
        draft = LedgerDraft(ledger, today)
    done += [*_split_cells(draft), *_link_back(draft, [ledger, *others])]
    if not done or (text := draft.text) == original:
        return Edited({}, "Nothing to fix")
    summary = listed(done)
    return Edited({ledger.path: text}, summary[0].upper() + summary[1:])


def _mend_headers(draft: LedgerDraft) -> Iterator[str]:
    broken = {finding.line for finding in draft.parsed.document.breaks}
    for table in draft.parsed.document.tables:
        if not table.has_header or table.line not in broken:
            continue
        line, width = table.line, len(table.layout.columns)
        header, below = draft.lines[line], draft.lines[line + 1]
        if header.startswith("#"):
            header = draft.lines[line] = f"| {header}"
        elif not header.startswith("|") or not header_problem(header, below, width, ""):
            continue
        if header_problem(header, below, width, ""):
            delimiter = "|" + "---|" * width
            if is_delimiter(below):
                draft.lines[line + 1] = delimiter
            else:
                draft.lines.insert_after(line, [delimiter])
        yield f"mend the header on line {line}"


def _join_tables(draft: LedgerDraft) -> Iterator[str]:
    for above, table in pairwise(draft.parsed.document.tables):
        end = above.rows[-1][0] if above.rows else above.line + 1
        gap = range(end + 1, table.line)
        if not table.has_header and gap and not any(draft.lines[line].strip() for line in gap):
            draft.lines.delete(gap[0], gap[-1])
            yield f"join the table at line {table.line}"


def _is_sound(row: Row) -> bool:
    return not row.status.faults and row.entry.target in TARGETS | WINDOWS


def _escape_pipes(draft: LedgerDraft) -> Iterator[str]:
    for row in draft.parsed.rows:
        extra = row.width - len(row.entry.columns)
        if extra > 0 and row.entry.id and _is_sound(row):
            typed = RowText(draft.lines[row.entry.line])
            typed.cells = rejoin_code(typed.cells, extra, "\\|")
            if len(split_row(str(typed).lstrip("> "))) == len(row.entry.columns):
                draft.lines[row.entry.line] = str(typed)
                yield f"escape the pipes in {row.entry.id}"


def _number_rows(draft: LedgerDraft) -> Iterator[str]:
    given: list[str] = []
    for row in draft.parsed.rows:
        entry = row.entry
        if ID in entry.columns and not entry.cell(ID) and row.width == len(entry.columns) and _is_sound(row):
            given.append(unused_id(draft, prefix_of(draft, row.table), given))
            draft.put(row, ID, given[-1])
            yield f"number the row on line {entry.line} as {given[-1]}"


def _split_cells(draft: LedgerDraft) -> Iterator[str]:
    long = {finding.line for finding in draft.ledger.findings if finding.rule == "char-budget"}
    doubled = {finding.id for finding in draft.ledger.findings if finding.rule == "duplicate-id"}
    for row in draft.parsed.rows:
        entry = row.entry
        if entry.line not in long or not entry.id or entry.id in doubled:
            continue
        if cell_length(finding := entry.cell(FINDING)) > draft.budget:
            title = finding if target_column(row.table) else read_badge(finding)[1]
            draft.put_title(row, shortened_finding(draft, title, entry.id))
            draft.add_history(row, f"Finding in full: {entry.title}")
            yield f"shorten the Finding of {entry.id}"
        if cell_length(entry.cell(STATUS)) > draft.budget and (short := _short_status(draft, row)):
            draft.put(row, STATUS, short)
            draft.add_history(row, f"Status in full: {entry.cell(STATUS)}")
            yield f"shorten the Status of {entry.id}"


def _short_status(draft: LedgerDraft, row: Row) -> str:
    """Empty if the words that would go are part of what the status means."""
    cell, status = row.entry.cell(STATUS), row.status
    tokens = [found[0] for found in TOKEN.finditer(cell)]
    words = headline(TOKEN.sub("", cell).strip(), max(min(120, draft.budget - 30), 10))
    short = " ".join([*tokens, words, "→ see the detail block"])
    again = read_status(short)
    is_same = (again.value, again.state, again.tokens) == (status.value, status.state, status.tokens)
    return short if is_same and not status.faults and not again.faults else ""


def _link_back(draft: LedgerDraft, ledgers: Sequence[Ledger]) -> Iterator[str]:
    rows = None
    for entry, spawns, _, other in missing_links(ledgers):
        if other and other.ledger == draft.ledger.path and entry.id:
            rows = rows or {row.entry.line: row for row in draft.parsed.rows}
            draft.add_line(other.id, rows[other.line].table, back_link(entry, spawns), is_last=True)
            yield f"link {other.id} back to {entry.id}"
