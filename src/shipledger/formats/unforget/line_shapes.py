"""What a line with pipes in it looks like: a header, a delimiter, a row, or none of these."""

import re
from collections.abc import Iterator
from itertools import pairwise

from shipledger.formats.unforget.cells import TARGETS, is_target, read_badge, read_id, read_target
from shipledger.formats.unforget.columns import FINDING, ID, WIDEST, Layout, split_row
from shipledger.patterns import regex

_DELIMITER_CELL = regex(r"[ \t]*:?-+:?[ \t]*")
LOOSE_DELIMITER = regex(r"[\s|:=–—-]*")
_ONLY_TARGET = regex(rf"\W*(?:{'|'.join(TARGETS)})\W*")
_FILLER = regex(r"[\s|:=–—·-]*|[\W_]*(?:none|empty|no (?:items|rows|entries))(?: yet)?[\W_]*", re.I)
INDENTED = ("    ", "\t", " \t", "  \t", "   \t")


def cells_of(line: str) -> list[str]:
    return list(map(str.strip, split_row(line)))


def is_delimiter(line: str) -> bool:
    return "-" in line and bool(LOOSE_DELIMITER.fullmatch(line))


def header_problem(header: str, below: str, width: int, inside: str) -> tuple[str, str] | None:
    right = "|" + "---|" * width
    if inside:
        return (
            f"This table is inside {inside}, so GitHub shows it as plain text.",
            "Put a blank line above it.",
        )
    if header.startswith(INDENTED):
        return "This table is indented, so GitHub shows it as code.", "Remove the indentation."
    cells = split_row(below)
    if not cells or not all(map(_DELIMITER_CELL.fullmatch, cells)) or below.startswith(INDENTED):
        return (
            "This header has no valid delimiter row under it, so GitHub shows no table.",
            f"Put `{right}` there.",
        )
    if len(cells) != width:
        message = (
            f"This header has {width} cells and its delimiter row {len(cells)}, so GitHub shows no table."
        )
        return message, f"Make the delimiter row `{right}`."
    return None


def looks_like_row(cells: list[str], fully: bool = False) -> bool:
    """A Target among enough cells to rule out a legend. `fully` also demands an ID or a status token."""
    if len(cells) < 3:
        return False
    cells = cells[:WIDEST]
    targets = list(filter(_shows_target, cells))
    if not targets:
        return False
    has_token = any("@status:" in cell for cell in cells[1:])
    has_id = any(map(read_id, cells[:2]))
    if not has_token and _is_about_targets(cells, targets):
        return False
    if len(cells) < 5:
        return has_id and (has_token or len(cells) == 4)
    return has_id or has_token or (not fully and len(cells) >= 6)


def _shows_target(cell: str) -> bool:
    return bool(cell) and (is_target(cell) or read_target(read_badge(cell)[0]) in TARGETS)


def _has_lettered_id(cells: list[str]) -> bool:
    return any(read_id(cell)[:1].isalpha() for cell in cells[:2])


def _is_about_targets(cells: list[str], targets: list[str]) -> bool:
    """A line of a log of moves, of a table of counts, or of numbered steps to take "now" and "later"."""
    if any(all(map(_ONLY_TARGET.fullmatch, pair)) for pair in pairwise(cells)):
        return True
    is_tally = 2 * sum(cell.strip("*").isdigit() for cell in cells) >= len(cells)
    is_prose = len(cells) < 6 and all(cell[0].isalpha() and not cell.isupper() for cell in targets)
    return (is_tally or is_prose) and not _has_lettered_id(cells)


def is_side_table(layout: Layout, lines: list[str], first: int) -> bool:
    """Whether a header that borrows the ledger's names heads a legend, a checklist or a list of options."""
    if not layout.is_ledger or FINDING in layout.named:
        return False
    rows = [cells_of(line)[:WIDEST] for line in lines[first:]]
    if not rows or any(map(_has_lettered_id, rows)):
        return False
    is_legend = ID not in layout.named and layout.named.issuperset(layout.columns)
    return is_legend or not any(_shows_target(cell) or "@status:" in cell for row in rows for cell in row)


def has_content(cells: list[str]) -> bool:
    """False for a spacer, a "(none yet)", a sub-heading or a line of prose that ran into the table."""
    filled = [cell for cell in cells if not _FILLER.fullmatch(cell)]
    if len(filled) != 1:
        return bool(filled)
    return bool(read_id(filled[0])) or "@status:" in filled[0] or (len(cells) > 1 and is_target(filled[0]))


def html_rows(html: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row of an HTML table, after the number of lines above it."""
    above, *rows = re.split(r"(?i)<tr\b", html)
    offset = above.count("\n")
    for row in rows:
        cells = re.split(r"(?i)<td\b[^<>]*>", row)[1:]
        yield offset, [" ".join(re.sub(r"<[^<>]*>", "", cell).split()) for cell in cells]
        offset += row.count("\n")
