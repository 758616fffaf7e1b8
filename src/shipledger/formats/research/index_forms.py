"""INDEX.md as cards or as a table. Rendering keeps the fields, columns and rows that people added."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from urllib.parse import quote, unquote

from shipledger.formats.lines import lines_of, one_line
from shipledger.formats.research.files import MANIFEST, is_archived
from shipledger.formats.research.manifest import field

LONGEST_SUMMARY = 250  # In the table.
CARD = ("Created", "Updated", "Archived", "Status", "Lifecycle", "Mode", "Summary", "Path", "Target")

_TABLE_MARKER = "unikit:research-index:2"
_COLUMNS = ("Updated", "Archived", "Status", "Lifecycle", "Summary", "Target")
_HEADER = re.compile(r"(?m)^\| *Research *\|")
_LINK = re.compile(r"(?i)\[(?P<title>.*)\]\(<?(?P<folder>[^:]*?)/(?:RESEARCH\.md)?>?\)(?P<remark>.*)")
_ABSENT = "—"

Record = dict[str, str]


class Cards:
    def __init__(self, lines: Sequence[str]) -> None:
        self.records: list[Record] = []
        self.spans: list[range] = []
        self._added: dict[str, list[str]] = {}
        for place, line in enumerate(lines):
            if line.startswith("### "):
                self._read(lines, place)

    def _read(self, lines: Sequence[str], start: int) -> None:
        """A heading with none of a card's fields is somebody's own text."""
        record, key, stop = {"Title": one_line(lines[start][4:])}, "Title", start + 1
        added: list[str] = []
        for place in range(start + 1, len(lines)):
            line = lines[place]
            if line[:2] in ("- ", "* ") and (found := field(line)):
                key, value = found
                record[key] = value.strip("`/") if key == "Path" else value
            elif not line.strip():
                key = ""
                continue
            elif key and line[0] == " ":
                record[key] += f" {one_line(line)}"
            else:
                break
            if key not in ("Title", *CARD):
                added.append(line)
            stop = place + 1
        if not record.keys().isdisjoint(CARD):
            while start and lines[start - 1].strip() in ("", "---"):
                start -= 1
            self.records.append(record)
            self._added.setdefault(record.get("Path", ""), []).extend(added)
            self.spans.append(range(start, stop))

    @staticmethod
    def agrees(stated: Record, record: Record) -> bool:
        record = _with_longer_summary(record, stated)
        return all(stated.get(key, "") in (value, value or _ABSENT) for key, value in record.items())

    def render(self, records: Sequence[Record]) -> Iterator[str]:
        stated = {record.get("Path"): record for record in self.records}
        for record in records:
            slug = record["Path"]
            yield from ("", "---", "", f"### {record['Title']}")
            values = _with_longer_summary(record, stated.get(slug, {})) | {"Path": f"`{slug}/`"}
            yield from (f"- **{key}**: {values[key]}" for key in CARD if values[key])
            yield from self._added.get(slug, ())


def _with_longer_summary(record: Record, stated: Record) -> Record:
    """A card may go on after the Topic."""
    goes_on = stated.get("Summary", "").startswith(f"{record['Summary']} ")
    return record | {"Summary": stated["Summary"]} if goes_on else record


class Table:
    def __init__(self, lines: Sequence[str], is_archive: bool) -> None:
        self._columns = [name for name in _COLUMNS if is_archive or name != "Archived"]
        first = next((place for place in range(len(lines)) if _is_header(lines, place)), len(lines))
        rows = list(takewhile(lambda place: lines[place].startswith("|"), range(first, len(lines))))
        self.spans = [range(first, rows[-1] + 1)] if rows else []
        self._gap = [] if rows else [""]
        self._header = _cells_of(lines[first]) if rows else []
        if len(self._header) <= len(self._columns):
            self._header = ["Research", *self._columns]
        # Translated names leave only their order to go by.
        names = self._header if set(self._columns) < set(self._header) else ["", *self._columns]
        self._places = {name: names.index(name) for name in self._columns}
        self.records: list[Record] = []
        self._typed: dict[str, tuple[str, list[str]]] = {}  # What follows the link, and the cells.
        self._others: list[str] = []  # Rows that link to no research.
        for place in rows[2:]:
            self._read(lines[place])

    def _read(self, line: str) -> None:
        cells = self._fitted(_cells_of(line))
        if not (link := _LINK.fullmatch(cells[0])):
            self._others.append(line)
            return
        slug = posixpath.basename(unquote(link["folder"]))
        texts = {"Title": link["title"]} | {name: cells[place] for name, place in self._places.items()}
        record = {key: one_line(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)) for key, text in texts.items()}
        self.records.append(record | {"Path": slug})
        self._typed.setdefault(slug, (link["remark"], cells))

    def _fitted(self, cells: list[str]) -> list[str]:
        return cells + [""] * (len(self._header) - len(cells))

    def _cells(self, record: Record) -> Record:
        summary = record["Summary"]
        if len(summary) > LONGEST_SUMMARY:
            record = record | {"Summary": f"{summary[:LONGEST_SUMMARY]}…"}
        return {key: record[key] or _ABSENT for key in ("Title", *self._columns)}

    def agrees(self, stated: Record, record: Record) -> bool:
        cells, summary = self._cells(record), stated.get("Summary", "")
        # Writers differ by a character or a space in where they cut.
        is_cut = summary.endswith("…") and abs(len(summary) - LONGEST_SUMMARY) <= 2
        if is_cut and record["Summary"].startswith(summary[:-1]):
            cells["Summary"] = summary
        return all(stated.get(key) == value for key, value in cells.items())

    def render(self, records: Sequence[Record]) -> Iterator[str]:
        yield from self._gap
        yield f"| {' | '.join(self._header)} |"
        yield "|---" * len(self._header) + "|"
        for record in records:
            texts = {
                key: re.sub(r"[\\|\[\]*_`<]", r"\\\g<0>", text) for key, text in self._cells(record).items()
            }
            remark, typed = self._typed.get(record["Path"], ("", []))
            cells = self._fitted(typed)
            cells[0] = f"[{texts['Title']}]({quote(record['Path'])}/{MANIFEST}){remark}"
            for name, place in self._places.items():
                cells[place] = texts[name]
            yield f"| {' | '.join(cells)} |"
        yield from self._others


def _cells_of(line: str) -> list[str]:
    cells = [cell.strip() for cell in re.findall(r"\|((?:\\.|[^\\|])*+)", line)]
    return cells if cells[-1] else cells[:-1]


def _is_header(lines: Sequence[str], place: int) -> bool:
    """By its first word or, if that is translated, by the manifest that its first row links to."""
    first_row = "".join(lines[place + 2 : place + 3])
    is_linked = first_row.startswith("|") and f"/{MANIFEST}" in first_row
    return lines[place].startswith("|") and (is_linked or bool(_HEADER.match(lines[place])))


def form_of(path: str, text: str) -> Cards | Table:
    lines = lines_of(text)
    is_table = _TABLE_MARKER in text or _HEADER.search(text)
    return Table(lines, is_archived(path)) if is_table else Cards(lines)
