"""The small edits that all commands are made of: a cell, a line of history, a closure pointer."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from shipledger.draft import Draft
from shipledger.errors import Refused
from shipledger.formats.unforget.cells import SECTIONS, TARGETS, WINDOWS, read_badge, section_prefix
from shipledger.formats.unforget.columns import FINDING, TARGET, WINDOW
from shipledger.formats.unforget.details import BULLET, LEADING_POINTER, Detail, has_pointer
from shipledger.formats.unforget.document import Table
from shipledger.formats.unforget.meaning import target_text
from shipledger.formats.unforget.reader import Parsed
from shipledger.formats.unforget.row_text import RowText
from shipledger.formats.unforget.rows import Row
from shipledger.model import Ledger

_RULE = re.compile(r"\s*(?:[-*_]\s*){3,}|\s*")
_CLOSING_PART = re.compile(r"\s+(?:[-*] )?[*_]*(?:Verify-still-|Spawns|Spawned-from)", re.I)
_TARGET_CELL = r"(?i)([*_`]*)[^\w*_`~<]*(?:\d\s*)?([*_`]*){}\b(.*)"


class LedgerDraft:
    def __init__(self, ledger: Ledger, today: date) -> None:
        self.ledger = ledger
        self.parsed: Parsed = ledger.document
        self.lines = Draft(ledger.files[ledger.path])
        self.today = today.isoformat()
        self.budget = self.parsed.registry.number("row_char_budget")
        self._new_details: dict[str, tuple[Table, list[str]]] = {}

    def row(self, row_id: str) -> Row:
        rows = [row for row in self.parsed.rows if row.entry.id == row_id]
        if len(rows) != 1:
            raise Refused(f"{row_id} is the ID of {len(rows)} rows. Give each its own ID first.")
        if rows[0].width != len(rows[0].entry.columns):
            raise Refused(f"{row_id} has the wrong number of cells. Mend that first; `shipledger fix` may.")
        return rows[0]

    def put(self, row: Row, column: str, text: str) -> None:
        typed, place = self._cell(row, column)
        typed.put(place, text)
        self.lines[row.entry.line] = str(typed)

    def _cell(self, row: Row, column: str) -> tuple[RowText, int]:
        entry = row.entry
        typed = RowText(self.lines[entry.line])
        if column not in entry.columns:
            raise Refused(f"The table of {entry.name} has no {column} column.")
        if len(typed.cells) != len(entry.columns):
            raise Refused(f"{entry.name} is not written as a plain table row. Edit it by hand.")
        return typed, entry.columns.index(column)

    def _finding(self, row: Row) -> str:
        typed, place = self._cell(row, FINDING)
        return typed.cells[place].strip()

    def put_title(self, row: Row, title: str) -> None:
        is_compact = not target_column(row.table)
        self.put(row, FINDING, badged(read_badge(self._finding(row))[0], title) if is_compact else title)

    def put_target(self, row: Row, target: str) -> None:
        """A remark after the word stays where it is."""
        was, new = target_text(row.entry), self.target_cell(target)
        parts = re.fullmatch(_TARGET_CELL.format(re.escape(row.entry.target)), was)
        if parts:
            sign, _, word = new.rpartition(" ") if " " not in target else new.partition(" ")
            new = f"{parts[1]}{sign} {parts[2]}{word}{parts[3]}".strip()
        elif was:
            self.add_history(row, f"Target was: {was}")
        if column := target_column(row.table):
            self.put(row, column, new)
        else:
            self.put(row, FINDING, badged(new, read_badge(self._finding(row))[1]))

    def target_cell(self, target: str) -> str:
        return self._target_cells.get(target) or f"{(TARGETS | WINDOWS)[target]} {target}"

    @cached_property
    def _target_cells(self) -> dict[str, str]:
        """Each Target with the emoji that this ledger gives it."""
        texts = {
            entry.target: target_text(entry) for entry in {e.target: e for e in self.ledger.entries}.values()
        }
        return {
            target: text
            for target, text in texts.items()
            if re.fullmatch(rf"[^\w\s*_`~<]+\d? {re.escape(target)}", text)
        }

    def add_history(self, row: Row, text: str) -> None:
        self.add_line(row.entry.id, row.table, f"{self.today}: {text}")

    def add_line(self, row_id: str, table: Table, text: str, is_last: bool = False) -> None:
        """Add to the body of a detail block, or with `is_last`, after its recipe."""
        detail = self.parsed.details.get(row_id)
        if not detail:
            self._new_details.setdefault(row_id, (table, []))[1].append(text)
            return
        after = detail.last_line
        while not is_last and after > detail.line and _CLOSING_PART.match(self.lines[after]):
            after -= 1
        above = self.lines[after]
        indent = " " * (len(self.lines[detail.line]) - len(self.lines[detail.line].lstrip()) + 2)
        # A table or a quotation would take the line for its own.
        gap = [""] if above.lstrip().startswith(("|", ">")) else []
        self.lines.insert_after(after, [*gap, indent + text])

    def strike_pointer(self, detail: Detail | None) -> None:
        if detail and has_pointer(detail.text):
            head, rest = self._first_line(detail)
            struck = LEADING_POINTER.sub(r"\g<before>~~\g<pointer>~~", rest, count=1)
            self.lines[detail.line] = head + struck

    def put_pointer(self, row: Row, word: str, summary: str) -> None:
        pointer = f"{word} {self.today}: {summary.rstrip('. ')}."
        if not row.detail:
            self._new_details.setdefault(row.entry.id, (row.table, []))[1].insert(0, f"**{pointer}**")
            return
        self.strike_pointer(row.detail)
        head, rest = self._first_line(row.detail)
        is_in_bold = head.count("**") % 2 or head.count("__") % 2
        head += "" if head[-1].isspace() else " "
        self.lines[row.detail.line] = f"{head}{pointer if is_in_bold else f'**{pointer}**'} {rest}".rstrip()

    def _first_line(self, detail: Detail) -> tuple[str, str]:
        line = self.lines[detail.line]
        head = BULLET.match(line)
        if not head:
            raise Refused(f"The detail block of {detail.id} does not begin on one line. Edit it by hand.")
        return head[0], line[head.end() :]

    @cached_property
    def has_detail_sections(self) -> bool:
        return any(heading.is_detail for heading in self.parsed.document.headings)

    @cached_property
    def dash(self) -> str:
        """The dash that this ledger puts after Detail and after a block's ID."""
        samples = [self.lines[detail.line][2:40] for detail in self.parsed.document.details[:1]]
        samples += [heading.text for heading in self.parsed.document.headings if heading.is_detail]
        return next((found[1] for text in samples if (found := re.search(r" ([-–—]) ", text))), "-")

    def detail_heading(self, section: str) -> str:
        return f"### Detail {self.dash} {SECTIONS[section]}" if section else "### Detail"

    def end_of_section(self, line: int) -> int:
        """The last line of content before the next heading."""
        following = (heading.line for heading in self.parsed.document.headings if heading.line > line)
        end = next(following, len(self.lines) + 1) - 1
        while end > line and _RULE.fullmatch(self.lines[end]):
            end -= 1
        return end

    def insert_block(self, after: int, lines: Iterable[str], gap: bool = True) -> None:
        following = self.lines[after + 1]
        needs_gap = following.strip() and not BULLET.match(following)
        self.lines.insert_after(
            after, [*([""] if gap and after else []), *lines, *([""] if needs_gap else [])]
        )

    def _place_new_details(self) -> None:
        document = self.parsed.document
        groups: dict[tuple[int, str], list[tuple[str, list[str]]]] = {}
        for row_id, (table, lines) in self._new_details.items():
            headings = [heading for heading in document.headings if heading.is_detail]
            named = [heading for heading in headings if section_prefix(heading.text) == table.section]
            below = [heading for heading in document.headings if heading.line > table.line][:1]
            heading = next(iter([*named, *(one for one in below if one.is_detail)]), None)
            key = (heading.line, "") if heading else (self.end_of_section(table.line), table.section or "?")
            groups.setdefault(key, []).append((row_id, lines))
        for (line, new_section), blocks in groups.items():
            end = line if new_section else self.end_of_section(line)
            siblings = [] if new_section else [one for one in document.details if line < one.line <= end]
            dash = re.search(r" ([-–—]) ", self.lines[siblings[-1].line][2:40]) if siblings else None
            bullets = [
                text
                for row_id, (first, *rest) in blocks
                for text in (
                    f"- **{row_id}** {dash[1] if dash else self.dash} {first}",
                    *(f"  {x}" for x in rest),
                )
            ]
            opening = [self.detail_heading(new_section.strip("?")), ""] if new_section else []
            self.insert_block(
                siblings[-1].last_line if siblings else end, [*opening, *bullets], gap=not siblings
            )
        self._new_details.clear()

    @property
    def text(self) -> str:
        self._place_new_details()
        return self.lines.text


def target_column(table: Table) -> str:
    """Empty in the Compact preset."""
    return next((column for column in (TARGET, WINDOW) if column in table.layout.columns), "")


def badged(target: str, title: str) -> str:
    return f"**{target} · {title}**"
