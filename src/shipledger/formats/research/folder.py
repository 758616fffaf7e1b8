"""One research folder: its manifest, log and artifacts, and the items that they define."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from shipledger.formats.lines import lines_of, one_line, shown
from shipledger.formats.research.files import LOG, is_archived, named
from shipledger.formats.research.items import HOMES, ID, Item, outside_items, summary_items
from shipledger.formats.research.manifest import Manifest, field

_ADR = re.compile(r"ADR-\d{1,9}(?!\d)", re.I)


class Adr(NamedTuple):
    item: Item
    status: str
    supersedes: list[str]


class Folder:
    def __init__(self, path: str, files: Mapping[str, str], manifest: str) -> None:
        self.path, self.slug = path, posixpath.basename(path)
        self.manifest = Manifest(manifest, files[manifest])
        self.log_path = named(files, LOG)
        self.log = lines_of(files[self.log_path]) if self.log_path else []
        self.artifacts = {
            file: shown(lines_of(text)).lines
            for file, text in files.items()
            if file not in (manifest, self.log_path)
        }
        self.adrs = [adr for file, lines in self.artifacts.items() if (adr := _adr(file, lines))]
        found, self.redefined, questions = summary_items(manifest, self.manifest.shown, self._summary())
        self.summarised = [item for item in found if item.prefix in HOMES]
        self.foreign = [item for item in found if item.prefix not in HOMES]
        self.items = {item.id: item for item in self.summarised}
        self.items |= {adr.item.id: adr.item for adr in reversed(self.adrs)}
        for file, lines in {manifest: self.manifest.reasoning, **self.artifacts}.items():
            for item in outside_items(file, lines):
                self.items.setdefault(item.id, item)
        for item in questions:
            self.items.setdefault(item.id, item)

    def _summary(self) -> list[int]:
        """With its markers broken, the summary may be anywhere, and its questions must still count."""
        manifest = self.manifest
        if manifest.summary is not None:
            return list(manifest.summary)
        return [place for place in range(len(manifest.lines)) if place not in (manifest.sessions or ())]

    @property
    def standing(self) -> str:
        """Why its questions are no longer anyone's work. Empty while it is active."""
        if is_archived(self.path):
            return "archived"
        return self.manifest.lifecycle if self.manifest.lifecycle in ("paused", "superseded") else ""


def _adr(path: str, lines: list[str]) -> Adr | None:
    if not (name := _ADR.match(posixpath.basename(path))):
        return None
    fields = dict(reversed([found for line in lines if (found := field(line))]))
    heading = next((one_line(line[1:]) for line in lines if line.startswith("# ")), "")
    title = _ADR.sub("", heading, 1).lstrip("—–:-. ") if _ADR.match(heading) else heading
    status = re.findall(r"\w+|$", fields.get("Status", "").lower())[0]
    item = Item(name[0].upper(), path, 1, title or posixpath.basename(path))
    return Adr(item, status, ID.findall(fields.get("Supersedes", "")))
