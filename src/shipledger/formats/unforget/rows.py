"""Turns a table's rows into entries."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from shipledger.formats.unforget.cells import TARGETS, is_target, read_badge, read_id, read_target
from shipledger.formats.unforget.columns import FINDING, ID, STATUS, TARGET, WINDOW, Layout
from shipledger.formats.unforget.details import CODE_NOTE, ISSUE_LINK, Detail
from shipledger.formats.unforget.document import Table
from shipledger.formats.unforget.status import Status, read_status
from shipledger.markdown import live
from shipledger.model import Entry, State
from shipledger.patterns import regex

# What was claimed before a row was reopened backs no new claim.
_FORMER = regex(r"~~CLOSED[^~\n]{0,20}~~.*?(?:\*\*|$)|Status was:.*", re.M)


class Row(NamedTuple):
    entry: Entry
    status: Status
    table: Table
    width: int  # As typed. The entry's cells are fitted to the header.
    detail: Detail | None


def read_rows(ledger: str, path: str, table: Table, details: Mapping[str, Detail]) -> Iterator[Row]:
    layout = table.layout
    columns, width = layout.columns, len(layout.columns)
    is_window = WINDOW in columns and TARGET not in columns
    id_at, finding_at, status_at = layout.position(ID) or 0, layout.position(FINDING), layout.position(STATUS)
    target_at = layout.position(WINDOW if is_window else TARGET)
    for line, typed in table.rows:
        cells = typed if len(typed) == width else _fit(typed, layout)
        row_id = read_id(cells[id_at])
        title = "" if finding_at is None else cells[finding_at]
        if target_at is None:
            target_text, title = read_badge(title)
        else:
            target_text = cells[target_at]
        target = read_target(target_text, is_window)
        if target not in TARGETS and (
            cells is not typed or layout.renamed or layout.dropped or target_at is None
        ):
            target = _stray_target(typed) or target
        status = read_status("" if status_at is None else cells[status_at])
        detail = details.get(row_id)
        text = detail.text if detail else ""
        state = status.state
        if state is State.DONE and status.rests_on_code and not any(code_notes(status, text)):
            state = State.OWED
        if "\\|" in title:
            title = title.replace("\\|", "|")
        link = ISSUE_LINK.search(text) if "Tracked-in" in text else None
        entry = Entry(
            ledger,
            path,
            line,
            row_id,
            title,
            status.value,
            state,
            target,
            status.note,
            text,
            columns,
            tuple(cells),
            link[1] if link else "",
        )
        yield Row(entry, status, table, len(typed), detail)


def code_notes(status: Status, detail: str) -> tuple[str, str]:
    """The reason that follows Code-is-sufficient, and any other note in the Status cell."""
    declared = [
        found[1]
        for text in (status.note, live(_FORMER.sub("", detail)))
        for found in CODE_NOTE.finditer(text)
    ]
    reason = next((text for text in declared if _has_words(text)), "")
    other = CODE_NOTE.sub("", status.note)
    return reason, other if _has_words(other) else ""


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", text)) and text.strip(" .*").upper() not in ("TBD", "TODO")


def _stray_target(cells: list[str]) -> str:
    """The Target of a row whose cells are not where the header says."""
    found = (read_target(cell if is_target(cell) else read_badge(cell)[0], True) for cell in cells)
    return next((target for target in found if target in TARGETS), "")


def _fit(cells: list[str], layout: Layout) -> list[str]:
    """The likeliest reading of a row that has too many or too few cells."""
    width = len(layout.columns)
    blanks = next((place for place, cell in enumerate(cells) if cell), 0)
    cells = cells[min(blanks, max(len(cells) - width, 0)) :]
    cells = rejoin_code(cells, len(cells) - width)
    finding_at, status_at = layout.position(FINDING), layout.position(STATUS)
    extra = len(cells) - width
    if extra <= 0:
        return cells + [""] * -extra
    # The stray pipes are in the Finding if the Status is not in its place; else they are in the Status.
    at = width - 1 if status_at is None else status_at
    if finding_at is not None and finding_at < at and read_status(cells[at]).value == "unknown":
        at = finding_at
    return [*cells[:at], " | ".join(cells[at : at + extra + 1]), *cells[at + extra + 1 :]]


def rejoin_code(cells: list[str], extra: int, pipe: str = "|") -> list[str]:
    """Undo up to `extra` cuts that fell inside backticks."""
    groups: list[list[str]] = []
    in_code = False
    for cell in cells:
        if in_code and extra > 0:
            groups[-1].append(cell)
            extra -= 1
        else:
            groups.append([cell])
        in_code ^= bool(cell.count("`") % 2)
    return cells if in_code else [pipe.join(group) for group in groups]
