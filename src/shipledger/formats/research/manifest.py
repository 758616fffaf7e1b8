"""RESEARCH.md, read by its markers and header keys: its headings may be in any language."""

import re
from functools import cached_property

from shipledger.formats.lines import lines_of, one_line, shown

SUMMARY, SESSIONS = "active-summary", "sessions"

_MARKER = re.compile(r"\s*+<!--\s*+unikit:(active-summary|sessions):(start|end)\s*+-->\s*+", re.I)
_FIELD = re.compile(r"[\s*-]{0,4}([A-Za-z]++)\**+\s?:\**+(.*)")


def field(line: str) -> tuple[str, str] | None:
    """The key and value of a `Key: value` line, bold or not."""
    found = _FIELD.match(line)
    return (found[1].title(), one_line(found[2].removesuffix("\\"))) if found else None


class Manifest:
    """Places count from 0, and lines from 1."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = lines_of(text)
        self.shown, self.unclosed = shown(self.lines)
        self.markers: dict[str, list[tuple[int, str]]] = {SUMMARY: [], SESSIONS: []}
        for place, line in enumerate(self.shown):
            if "<!--" in line and (found := _MARKER.fullmatch(line)):
                self.markers[found[1].lower()].append((place, found[2].lower()))
        self.summary, self.sessions = self._between(SUMMARY), self._between(SESSIONS)
        self.title = ""
        self.header: dict[str, tuple[int, str]] = {}
        self._read_header()

    def _between(self, name: str) -> range | None:
        markers = self.markers[name]
        is_pair = [side for _, side in markers] == ["start", "end"]
        return range(markers[0][0] + 1, markers[1][0]) if is_pair else None

    def _read_header(self) -> None:
        for place, line in enumerate(self.shown):
            if _MARKER.fullmatch(line) or (self.header and line.startswith("## ")):
                return
            if line.startswith(("# ", "#\xa0")):
                self.title = self.title or one_line(line[1:])
            elif found := field(line):
                self.header.setdefault(found[0], (place + 1, found[1]))

    def value(self, key: str) -> str:
        return self.header.get(key, (0, ""))[1]

    @property
    def is_ultra(self) -> bool:
        return any("unikit:research-mode:ultra" in line for line in self.shown[:5])

    @property
    def lifecycle(self) -> str:
        return self.value("Lifecycle").strip("`").lower() or "active"

    @property
    def topic(self) -> str:
        fields = (field(self.shown[place]) for place in self.summary or ())
        return next((found[1] for found in fields if found and found[0] == "Topic"), "")

    def text(self, places: range | None) -> list[str]:
        return self.lines[places.start : places.stop] if places else []

    @cached_property
    def reasoning(self) -> list[str]:
        """The lines outside the summary and the sessions, each still in its place."""
        lines = list(self.shown)
        for places in filter(None, (self.summary, self.sessions)):
            lines[places.start : places.stop] = [""] * len(places)
        return lines
