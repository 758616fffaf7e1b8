"""Reads one markdown file into tables, rows and detail blocks.

A blocker that is not seen is the worst fault possible, so whatever looks like a row is kept as
one, and the break that parted it from its table is reported.
"""

import re
from typing import NamedTuple

from shipledger.errors import Unreadable
from shipledger.formats.unforget import rules
from shipledger.formats.unforget.blocks import DEEPEST, Block, TooDeep, blocks
from shipledger.formats.unforget.cells import (
    is_target,
    read_badge,
    read_id,
    section_prefix,
)
from shipledger.formats.unforget.columns import Layout, guessed_layout, layout_of
from shipledger.formats.unforget.details import Detail, extended, read_detail
from shipledger.formats.unforget.header import fields_in
from shipledger.formats.unforget.line_shapes import (
    INDENTED,
    LOOSE_DELIMITER,
    cells_of,
    has_content,
    header_problem,
    html_rows,
    is_delimiter,
    is_side_table,
    looks_like_row,
)
from shipledger.formats.unforget.swallowed import swallowed
from shipledger.markdown import clean
from shipledger.model import Finding
from shipledger.patterns import regex
from shipledger.rules import CONFLICT_MARKER

_MARKER = regex(r"\s*unforget-format:\s*v?(\d{1,9})", re.I)
_SAMPLE_HEADING = regex(
    r"[#\W\d]*(?:an? )?(?:example|sample|template)\W*$|.*\bexample (?:of an? )?rows?\b"
    r"|(?:[#\W\d]*|.*[:(—–-] ?)(?:an? )?(?:(?:example|sample|template) (?:rows?|entry|entries)"
    r"|row (?:example|template|format))(?: format)? ?(?:$|[^\w\s])",
    re.I,
)
# After a detail block: another row's words, a footer, or a link's definition.
_APART = regex(
    r"(?:[-*+] +)?[*_`]*(?:(?P<id>[A-Z][\w-]{1,20})[*_`]* ?[-–—:]"
    r"|(?i:last (?:updated|edited|modified|reviewed)))|\[[^\]\n]+\]:"
)
_DETAIL_HEADING = regex(r"[#\W\d]*details?\b", re.I)
_CONTAINER_MARKS = regex(r"^(?:[> \t]|[-*+] |\d{1,9}[.)] )++", re.M)


class Table(NamedTuple):
    line: int  # Of the header, or of the first row if there is none.
    layout: Layout
    section: str  # The ID prefix that its heading calls for, if any.
    rows: list[tuple[int, list[str]]]  # Line and cells, the cells stripped.
    has_header: bool = True


class Heading(NamedTuple):
    line: int
    text: str
    is_detail: bool


class Document:
    def __init__(self, path: str, text: str, layout: Layout | None = None) -> None:
        """`layout` is for rows that have no header of their own, as an archive's may not."""
        self.path = path
        self.version = 0
        self.version_line = 1
        self.fields: dict[str, tuple[int, str]] = {}
        self.headings: list[Heading] = []
        self.tables: list[Table] = []
        self.details: list[Detail] = []
        self.breaks: list[Finding] = []
        self.conflict: Finding | None = None
        self._layout = layout
        self._extensions: dict[int, list[Block]] = {}
        self._ids: set[str] = set()  # Of the first `_indexed` tables.
        self._indexed = 0
        self._hidden: list[Block] = []
        self._section = ""
        self._section_level = 0
        self._in_details = self._in_sample = self._detail_is_open = False
        self._previous = Block("heading", 0, "")
        text = clean(text)
        try:
            for block in blocks(text if text.endswith("\n") else text + "\n"):
                getattr(self, f"_read_{block.kind}")(block)
                self._previous = block
        except TooDeep:
            raise Unreadable(path, f"nests quotes or lists past the limit of {DEEPEST} levels") from None
        for line, problem in swallowed(self._hidden):
            self._break(
                line,
                "",
                f"A code fence or comment opens here and {problem}.",
                "Close it, or delete this line.",
            )
        for place, following in self._extensions.items():
            self.details[place] = extended(self.details[place], ((one.line, one.text) for one in following))

    def _break(self, line: int, row_id: str, message: str, fix: str) -> None:
        self.breaks.append(rules.BROKEN_TABLE.at(self.path, line, row_id, message, fix))

    def _read_conflict(self, block: Block) -> None:
        if not self.conflict and not block.nested:
            message = "This file holds the markers of an unfinished merge."
            fix = "Keep the right side of each conflict, and delete the marker lines."
            self.conflict = CONFLICT_MARKER.at(self.path, block.line, "", message, fix)

    def _read_comment(self, block: Block) -> None:
        self._hidden.append(block)
        if not self.version and (marker := _MARKER.match(block.text)):
            self.version, self.version_line = int(marker[1]), block.line

    def _read_code(self, block: Block) -> None:
        self._hidden.append(block)
        self._extend_detail(block)

    def _read_rest(self, block: Block) -> None:
        self._extend_detail(block)

    def _read_unclosed(self, block: Block) -> None:
        self._hidden.append(block)

    def _read_rule(self, block: Block) -> None:
        above = self._previous
        self._detail_is_open = False
        if above.kind == "text" and above.line == block.line - 1 and "|" not in above.text:
            self._read_heading(Block("heading", above.line, f"## {above.text}"))

    def _read_heading(self, block: Block) -> None:
        self._detail_is_open = False
        if block.text.count("|") >= 2:
            cells = cells_of(block.text)
            if layout_of(tuple(cells)).is_ledger:
                message = 'This header begins with "#", so GitHub shows a heading and no table.'
                self._break(block.line, "", message, 'Put "|" in front of it.')
                self._open_table(block.line, layout_of(tuple(cells)))
                return
            self._read_lines([block.text.strip().lstrip("#")], block.line, "a heading mark")
        text = block.text.strip()
        level = len(text) - len(text.lstrip("#"))
        self._in_details = bool(_DETAIL_HEADING.match(text))
        self._in_sample = len(text) < 200 and bool(_SAMPLE_HEADING.match(text))
        self.headings.append(Heading(block.line, text, self._in_details))
        prefix = section_prefix(text)
        if not self._in_details and (prefix or level <= self._section_level):
            self._section, self._section_level = prefix, level

    def _read_bullet(self, block: Block) -> None:
        if block.nested:
            return
        if detail := read_detail(block.text, block.line, self._in_details):
            self.details.append(detail)
            self._detail_is_open = self._in_details
        else:
            self._read_fields(block)
            self._extend_detail(block)

    def _extend_detail(self, block: Block) -> None:
        """Paragraphs that were not indented under their bullet are still meant for it."""
        if not self._detail_is_open or block.nested:
            return
        apart = _APART.match(block.text)
        if apart and (not apart["id"] or (apart["id"] != self.details[-1].id and self._has_row(apart["id"]))):
            self._detail_is_open = False
        else:
            self._extensions.setdefault(len(self.details) - 1, []).append(block)

    def _has_row(self, row_id: str) -> bool:
        for table in self.tables[self._indexed :]:
            self._ids.update(read_id(cells[0]) for _, cells in table.rows)
        self._indexed = len(self.tables)
        return row_id in self._ids

    def _read_quote(self, block: Block) -> None:
        self._read_fields(block._replace(text=block.text[:5000]))

    def _read_fields(self, block: Block) -> None:
        for number, line in enumerate(() if self.tables else block.text.split("\n"), block.line):
            for field in fields_in(line):
                self.fields.setdefault(field.name, (number, field.value))

    def _read_html(self, block: Block) -> None:
        for offset, cells in html_rows(block.text):
            if looks_like_row(cells):
                self._keep_fallen(block.line + offset, "", cells, "HTML", is_first=True)
        self._read_lines(_CONTAINER_MARKS.sub("", block.text).split("\n"), block.line, "HTML")

    def _read_text(self, block: Block) -> None:
        if not self.tables:
            self._read_fields(block._replace(text=block.text[:5000]))
        if "|" in block.text and self._read_lines(block.text.rstrip("\n").split("\n"), block.line):
            self._detail_is_open &= block.nested
        else:
            self._extend_detail(block)

    def _open_table(self, line: int, layout: Layout, has_header: bool = True) -> Table:
        self._layout = layout
        self.tables.append(Table(line, layout, self._section, [], has_header))
        return self.tables[-1]

    def _read_lines(self, lines: list[str], first: int, inside: str = "") -> bool:
        """Read a run of lines with no blank among them. Returns whether any belongs to a ledger table."""
        before, last_row = len(self.tables), None
        for index, line in enumerate(lines):
            if "|" not in line or len(cells := cells_of(line)) < 3:
                continue
            below = lines[index + 1] if index + 1 < len(lines) else ""
            if is_delimiter(below) or (len(cells) >= 4 and not read_id(cells[0])):
                layout = layout_of(tuple(cells))
                if is_delimiter(below) and is_side_table(layout, lines, index + 2):
                    break
                if last_row is None:
                    rows = (
                        n
                        for n in reversed(range(len(lines)))
                        if looks_like_row(cells_of(lines[n]), fully=True)
                    )
                    last_row = -1 if layout.is_ledger else next(rows, -1)
                is_renamed = is_delimiter(below) and last_row >= index + 2
                if layout.is_ledger or (is_renamed and not looks_like_row(cells)):
                    self._read_table(layout, lines[index:], first + index, inside)
                    break
            if not self._in_sample and self._is_fallen_row(cells):
                self._keep_fallen(first + index, line, cells, inside, is_first=index == 0)
        return len(self.tables) > before

    def _read_table(self, layout: Layout, lines: list[str], first: int, inside: str) -> None:
        table = self._open_table(first, layout)
        below = lines[1] if len(lines) > 1 else ""
        if problem := header_problem(lines[0], below, len(layout.columns), inside):
            self._break(first, "", *problem)
        start = 2 if LOOSE_DELIMITER.fullmatch(below) else 1
        width, reported = len(layout.columns), bool(problem)
        for number, line in enumerate(lines[start:], first + start):
            cells = cells_of(line)
            if line[:1] != "|" and not reported and line.startswith(INDENTED):
                message = "This row is indented, so GitHub ends the table and shows it as code."
                self._break(number, read_id(cells[0]) if cells else "", message, "Remove the indentation.")
                reported = True
            if len(cells) == width and cells[0][-1:].isdigit():
                table.rows.append((number, cells))
            elif len(cells) >= 3 and (repeated := layout_of(tuple(cells))).is_ledger:
                message = (
                    "A second header follows the table above with no blank line, so GitHub shows it as a row."
                )
                self._break(number, "", message, "Put a blank line above it, or delete it.")
                table, width = self._open_table(number, repeated), len(cells)
            elif has_content(cells):
                table.rows.append((number, cells))

    def _is_fallen_row(self, cells: list[str]) -> bool:
        if looks_like_row(cells):
            return True
        # With the table's own width and an ID, even a row whose Target is mistyped is plainly a row.
        return bool(self._layout and len(cells) == len(self._layout.columns) >= 6 and read_id(cells[0])) and (
            "@status" in "".join(cells) or bool(self.tables and self._follows_table())
        )

    def _follows_table(self) -> bool:
        rows = self.tables[-1].rows
        end = rows[-1][0] if rows else self.tables[-1].line + 1
        return (
            self._previous.line + self._previous.text.count("\n") - 1 <= end and self._previous.kind == "text"
        )

    def _keep_fallen(self, number: int, line: str, cells: list[str], inside: str, is_first: bool) -> None:
        last = self.tables[-1] if self.tables else None
        if (
            last
            and (last.rows[-1][0] if last.rows else last.line + 1) == number - 1
            and (not last.has_header or not last.rows)
        ):
            last.rows.append((number, cells))
            return
        layout = self._layout or guessed_layout(
            len(cells), any(map(is_target, cells[:3])) and not all(read_badge(cells[1]))
        )
        self._open_table(number, layout, has_header=False).rows.append((number, cells))
        cause = inside or self._cause(line, is_first)
        # The break is the fault, whichever row happens to come first after it.
        message = f"The rows from here on are cut off from their table by {cause}."
        self._break(number, "", message, "Join them to the table above, or give them a header of their own.")

    def _cause(self, line: str, is_first: bool) -> str:
        if line.startswith(INDENTED):
            return "its indentation"
        if not is_first:
            return "the text above it"
        if self.tables[:-1] and self._previous.kind == "text" and "|" in self._previous.text:
            return "a blank line"
        causes = {"comment": "a comment", "bullet": "a list item", "code": "a code fence", "rule": "a rule"}
        return causes.get(self._previous.kind, "the lack of a header")
