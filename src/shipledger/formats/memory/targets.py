"""What citations can point at: the entries of every memory file, pages and skills."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from shipledger.errors import Unreadable
from shipledger.formats.base import Citation, Workspace
from shipledger.formats.lines import lines_of, shown
from shipledger.formats.memory.files import FOLDER, find
from shipledger.formats.memory.reader import is_past, read, successor
from shipledger.formats.memory.sites import Site, sites
from shipledger.markdown import plain
from shipledger.model import Entry, Finding, Ledger
from shipledger.phrases import shorten
from shipledger.rules import UNREADABLE
from shipledger.source import unvendored

_SKILL = re.compile(r"(?:^|/)\.github/skills/([^/]+)/SKILL\.md$")
_PAGE = re.compile(r"(?:^|/)docs/(?:.*/)?([^/]+/[^/]+)\.mdx?$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s++(.*)")


class Page(NamedTuple):
    title: str
    anchors: Collection[str]


class Targets:
    """The configuration may name only some memory files, but IDs belong to all of them."""

    def __init__(self, workspace: Workspace) -> None:
        self.source = workspace.source
        self.ledgers = {ledger.path: ledger for ledger in workspace.ledgers}
        near = unvendored(path for path in self.source.paths if FOLDER in path and path not in self.ledgers)
        for path in find(self.source, near):
            try:
                self.ledgers[path] = read(path, {path: self.source.text(path)})
            except Unreadable as error:
                finding = UNREADABLE.at(path, error.line, "", f"This file {error.problem}.", "Repair it.")
                self.ledgers[path] = Ledger(path, "memory", {}, unreadable=finding)
        self.live: dict[str, list[Entry]] = {}
        for ledger in self.ledgers.values():
            for entry in ledger.entries:
                self.live.setdefault(entry.id, []).append(entry)
        self.retired = {entry.id: entry for ledger in self.ledgers.values() for entry in ledger.archived}

    @property
    def unreadable(self) -> list[Finding]:
        return [ledger.unreadable for ledger in self.ledgers.values() if ledger.unreadable]

    def entry(self, name: str) -> Entry | None:
        return self.live[name][0] if name in self.live else self.retired.get(name)

    @cached_property
    def _heirs(self) -> dict[str, str]:
        heirs: dict[str, str] = {}
        for name in (*self.live, *self.retired):
            chain: dict[str, None] = {}
            entry = self.entry(name)
            while entry and is_past(entry) and entry.id not in heirs and entry.id not in chain:
                chain[entry.id] = None
                entry = self.entry(successor(entry))
            last = "" if not entry else heirs.get(entry.id, "") if is_past(entry) else entry.id
            heirs |= dict.fromkeys(chain, last)
        return heirs

    @property
    def has_heirs(self) -> bool:
        return any(self._heirs.values())

    def heir(self, name: str) -> str:
        """The current entry that a line of successors ends in, if it ends in one."""
        return self._heirs.get(name, "")

    def is_history(self, site: Site) -> bool:
        """An entry may cite itself and what it replaces: pointing that elsewhere would undo its meaning."""
        entries = self.ledgers[site.path].entries if site.path in self.ledgers else ()
        place = bisect_right(entries, site.line, key=lambda entry: entry.line)
        if not place:
            return False
        holder = entries[place - 1]
        if site.line > self.ledgers[site.path].document.blocks[place - 1].stop:
            return False
        return is_past(holder) or holder.id in (site.target, self.heir(site.target))

    @cached_property
    def sites(self) -> list[Site]:
        return list(sites(self.source))

    @cached_property
    def pages(self) -> Mapping[str, Page]:
        """Those that are cited, by target."""
        cited = {site.target for site in self.sites if ":" in site.target}
        paths: dict[str, str] = {}
        for path in sorted(path for path in self.source.paths if cited and path.endswith((".md", ".mdx"))):
            if (target := _page_target(path)) in cited:
                paths[path] = target
        pages = dict.fromkeys(paths.values(), Page("", ()))
        for path, data in self.source.scan(paths):
            page = _page(path, data.decode(errors="replace"))
            pages[paths[path]] = page._replace(anchors={*page.anchors, *pages[paths[path]].anchors})
        return pages

    def citations(self) -> Iterator[Citation]:
        for site in self.sites:
            title, status = "", "dangling"
            if entry := self.entry(site.target):
                title, status = entry.title or entry.note, entry.status
            elif page := self.pages.get(site.target):
                title, status = page.title, "page"
            text = shorten(site.text[max(site.column - 160, 0) : site.column + 300].strip(), 240)
            yield Citation(site.target, title, status, site.path, site.line, text)


def _page_target(path: str) -> str:
    if skill := _SKILL.search(path):
        return f"skill:{skill[1]}"
    return f"doc:{page[1]}" if (page := _PAGE.search(path)) else ""


def _page(path: str, text: str) -> Page:
    title, anchors = "", set()
    for line in shown(lines_of(text)).lines:
        if heading := _HEADING.match(line):
            words = plain(heading[2].rstrip("# "))
            if heading[1] == "#" and not title:
                title = words
            else:
                anchors.add(re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))
    return Page(title or posixpath.basename(path), anchors)
