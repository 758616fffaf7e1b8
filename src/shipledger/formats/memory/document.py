"""A memory file's structure: its sections, entries, Retired lines and index, each with its lines."""

import re
from typing import NamedTuple

from shipledger.formats.lines import lines_of, one_line, shown
from shipledger.formats.memory.files import KINDS, MANUAL, RETIRED, kind_name

_HEADING = re.compile(r" {0,3}(#{1,6})\s++(.*)|(#{2,6})([A-Z]-\d.*)")
_NUMBERED = re.compile(r"[*`]*+([A-Za-z])[-‐‑–]?(\d{1,9})\b[*`]*+(?:\s*+[—–:]|\s++-++(?!\S))?\s*+(.*)")
_META = re.compile(r">? ?[_*]?([^·]*)·([^·]*)·([^·]*)")
_BULLET = re.compile(r" ?[-*+]\s++(.*)")
_MARKER = re.compile(r"\s*+<!--\s*+(/?)memory:index\s*+-->\s*+")


class Meta(NamedTuple):
    place: int
    date: str
    area: str
    status: str


class Block(NamedTuple):
    """An entry, from its heading up to the next. Places count from 0, and lines from 1."""

    start: int
    stop: int
    id: str
    title: str
    section: str
    meta: Meta | None

    @property
    def line(self) -> int:
        return self.start + 1

    @property
    def body(self) -> slice:
        return slice((self.meta.place if self.meta else self.start) + 1, self.stop)


class Section(NamedTuple):
    name: str
    start: int
    stop: int


class Fate(NamedTuple):
    line: int
    id: str
    text: str


class Document:
    def __init__(self, path: str, text: str, deepest: int = 6) -> None:
        """With `deepest` at 2, only the sections are sure to be read, which is much quicker."""
        self.path, self.text = path, text
        self.kind = KINDS[kind_name(path)]
        self.lines = lines_of(text)
        self.shown, self.unclosed = shown(self.lines)
        self.title, self.title_line = "", 0
        self.sections: list[Section] = []
        self.blocks: list[Block] = []
        self.strays: list[int] = []  # Headings that are neither sections nor entries.
        self.markers = [
            (place, found[1])
            for place, line in enumerate(self.shown)
            if "memory:index" in line and (found := _MARKER.fullmatch(line))
        ]
        self._read_headings(deepest)
        self.fates = [fate for part in self.sections if part.name == RETIRED for fate in self._fates(part)]

    @property
    def index(self) -> range | None:
        """The places between the index's markers, if there is exactly one pair."""
        is_pair = [slash for _, slash in self.markers] == ["", "/"]
        return range(self.markers[0][0] + 1, self.markers[1][0]) if is_pair else None

    @property
    def package(self) -> str:
        """As the first heading states it."""
        return "".join(re.split(r" [—–-] ", self.title, maxsplit=1)[1:]).strip("`/")

    @property
    def starts(self) -> list[int]:
        """The places of the sections and the entries."""
        return [*(part.start for part in self.sections), *(block.start for block in self.blocks)]

    @property
    def manual(self) -> list[range]:
        return [range(part.start, part.stop) for part in self.sections if part.name == MANUAL]

    def _read_headings(self, deepest: int) -> None:
        section, in_entry, too_deep = "", False, "#" * (deepest + 1)
        for place, line in enumerate(self.shown):
            if "#" not in line[:4] or line.startswith(too_deep) or not (heading := _HEADING.match(line)):
                continue
            level, words = len(heading[1] or heading[3]), one_line(heading[2] or heading[4] or "")
            if section == MANUAL and MANUAL in self.kind.sections and level > 2:
                continue
            block = self._block(place, level, words, section) if level > 1 else None
            if level == 1 and not self.title_line:
                self.title, self.title_line = words, place + 1
            elif block or level == 2:
                if in_entry:
                    self.blocks[-1] = self.blocks[-1]._replace(stop=place)
                in_entry = block is not None
                if block:
                    self.blocks.append(block)
                else:
                    section = self._open_section(place, words)
            elif level <= 3:
                self.strays.append(place)

    def _open_section(self, place: int, words: str) -> str:
        name = words.rstrip("#: ").title()
        if name not in self.kind.sections:
            name = words
            self.strays.append(place)
        if self.sections:
            self.sections[-1] = self.sections[-1]._replace(stop=place)
        self.sections.append(Section(name, place, len(self.lines)))
        return name

    def _block(self, place: int, level: int, words: str, section: str) -> Block | None:
        """An entry is known by its ID or by its meta line, so a slip in one of them cannot hide it."""
        numbered, meta = _NUMBERED.match(words), self._meta(place)
        has_id = numbered and level <= 3 and words.lstrip("*`")[:2].upper() in ("T-", "F-", "D-", "Q-")
        if not has_id and not (meta and meta.date[:1].isdigit()):
            return None
        name, title = (f"{numbered[1].upper()}-{numbered[2]}", numbered[3]) if numbered else ("", words)
        return Block(place, len(self.lines), name, title, section, meta)

    def _meta(self, heading: int) -> Meta | None:
        for place in range(heading + 1, len(self.lines)):
            if line := self.lines[place].strip():
                if line.count("·") != 2 or _HEADING.match(line) or not (found := _META.fullmatch(line)):
                    return None
                date, area, status = (part.strip().replace("\\_", "_") for part in found.groups())
                return Meta(place, date.lstrip("_*"), area.strip("`"), status.strip("_*` ").lower())
        return None

    def _fates(self, section: Section) -> list[Fate]:
        items: dict[int, list[str]] = {}
        words: list[str] = []
        for place in range(section.start + 1, section.stop):
            if self.shown[place].startswith("#"):
                break
            if bullet := _BULLET.match(self.shown[place]):
                words = items[place + 1] = [bullet[1]]
            elif self.shown[place].strip():
                words.append(self.shown[place])
            else:
                words = []
        texts = ((line, one_line(" ".join(parts))) for line, parts in items.items())
        return [
            Fate(line, f"{found[1].upper()}-{found[2]}", found[3])
            if (found := _NUMBERED.match(text))
            else Fate(line, "", text)
            for line, text in texts
        ]
