"""Converts between the Standard and Compact presets.

The Target cell's padding moves in front of the badge. That keeps the table aligned, and lets the way
back restore every byte.
"""

from shipledger.errors import CouldNotTell, Refused
from shipledger.formats.unforget.cells import read_badge
from shipledger.formats.unforget.columns import PRESETS, TARGET
from shipledger.formats.unforget.document import Table
from shipledger.formats.unforget.ledger_draft import LedgerDraft, badged
from shipledger.formats.unforget.line_shapes import is_delimiter
from shipledger.formats.unforget.row_text import RowText, margins
from shipledger.model import Edit, Edited

# What the badge's markup adds to a row, and what the header makes up for having lost "Target | ".
_BADGE_MARKUP = len(badged("", "")) - len(" | ")
_HEADER_SLACK = len(f"{TARGET} | ") + _BADGE_MARKUP


def convert(draft: LedgerDraft, edit: Edit) -> Edited:
    preset = edit.values.get("preset", "").capitalize()
    if preset not in ("Standard", "Compact"):
        raise CouldNotTell("The preset is standard or compact.")
    tables = [table for table in draft.parsed.document.tables if table.layout.preset != preset]
    for table in tables:
        _require_regular(draft, table)
        (_to_compact if preset == "Compact" else _to_standard)(draft, table)
    if not tables:
        return Edited({}, f"Nothing to convert: the ledger is {preset}")
    return Edited({draft.ledger.path: draft.text}, f"Convert the ledger to {preset}")


def _require_regular(draft: LedgerDraft, table: Table) -> None:
    layout = table.layout
    if layout.preset not in ("Standard", "Compact"):
        raise Refused(f"A {layout.preset} ledger cannot be converted: its columns are not the same.")
    width = len(layout.columns)
    is_regular = (
        table.has_header
        and is_delimiter(draft.lines[table.line + 1].lstrip("> "))
        and layout.columns[:3] == PRESETS[layout.preset][:3]
        and all(len(RowText(draft.lines[table.line + n]).cells) == width for n in (0, 1))
        and all(len(cells) == width for _, cells in table.rows)
    )
    if not is_regular:
        raise Refused(
            f"The table on line {table.line} is irregular. Mend what `shipledger lint` reports first."
        )


def _body(draft: LedgerDraft, table: Table) -> list[tuple[int, RowText]]:
    """Its rows, and its spacers and placeholders too."""
    last = table.rows[-1][0] if table.rows else table.line + 1
    while "|" in draft.lines[last + 1]:
        last += 1
    lines = [(line, RowText(draft.lines[line])) for line in range(table.line + 2, last + 1)]
    return [(line, typed) for line, typed in lines if len(typed.cells) == len(table.layout.columns)]


def _merged(target: str, finding: str, text: str) -> str:
    left, _, padding = margins(target)
    return left + padding[len(left) :] + text + margins(finding)[2]


def _split(cell: str, target: str, title: str) -> list[str]:
    left, _, right = margins(cell)
    return [left[:1] + target + left, left[:1] + title + right]


def _stretched(delimiter: str, by: int) -> str:
    return delimiter.replace("-", "-" * (by + 1), 1) if by >= 0 else delimiter.replace("-" * -by, "", 1)


def _to_compact(draft: LedgerDraft, table: Table) -> None:
    rows = {line for line, _ in table.rows}
    for line, typed in _body(draft, table):
        target, title = (cell.strip() for cell in typed.cells[1:3])
        text = (
            badged(target, title)
            if line in rows
            else f"{target} · {title}".strip()
            if target or "·" in title
            else title
        )
        if line in rows and read_badge(text) != (target, title):
            raise Refused(f"The row on line {line} has a Target that cannot be written as a badge.")
        typed.cells[1:3] = [_merged(typed.cells[1], typed.cells[2], text)]
        draft.lines[line] = str(typed)
    header, delimiter = RowText(draft.lines[table.line]), RowText(draft.lines[table.line + 1])
    target, finding = header.cells[1:3]
    is_aligned = finding.endswith("  ")
    is_ruled = is_aligned and len(delimiter.cells[2]) == len(finding)
    header.cells[1:3] = [_merged(target, finding, finding.strip()) + " " * _HEADER_SLACK * is_aligned]
    delimiter.cells[1:3] = [_stretched(delimiter.cells[2], (len(header.cells[1]) - len(finding)) * is_ruled)]
    draft.lines[table.line], draft.lines[table.line + 1] = str(header), str(delimiter)


def _to_standard(draft: LedgerDraft, table: Table) -> None:
    rows = {line for line, _ in table.rows}
    for line, typed in _body(draft, table):
        text = typed.cells[1].strip()
        before, dot, after = (part.strip() for part in text.partition("·"))
        target, title = read_badge(text) if line in rows else (before, after) if dot else ("", text)
        typed.cells[1:2] = _split(typed.cells[1], target, title)
        draft.lines[line] = str(typed)
    header, delimiter = RowText(draft.lines[table.line]), RowText(draft.lines[table.line + 1])
    merged, rule = header.cells[1], delimiter.cells[1]
    target, finding = _split(merged.removesuffix(" " * _HEADER_SLACK), TARGET, merged.strip())
    header.cells[1:2] = [target, finding]
    if len(set(delimiter.cells)) == 1:
        delimiter.cells[1:2] = [rule, rule]
    else:
        finding_rule = _stretched(rule, len(finding) - len(rule)) if len(rule) == len(merged) else rule
        delimiter.cells[1:2] = [_stretched(rule, len(target) - len(rule)), finding_rule]
    draft.lines[table.line], draft.lines[table.line + 1] = str(header), str(delimiter)
