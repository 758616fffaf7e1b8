"""Finds the `@@` citations in a repository's files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shipledger.formats.lines import lines_of, shown
from shipledger.source import Source

_NAME = r"[a-z0-9-]++"
_TARGET = rf"[FTDQ]-\d{{3,}}+(?![\w]|@\w)|doc:{_NAME}/{_NAME}(?:\.{_NAME})*+|skill:{_NAME}"
_CITATION = re.compile(rf"@@({_TARGET})(?:#([\w-]++))?")
_OPT_OUT = "memory-refs: ignore"


class Site(NamedTuple):
    path: str
    line: int
    column: int  # Of the target.
    target: str
    anchor: str
    text: str

    @property
    def token(self) -> str:
        return f"@@{self.target}#{self.anchor}" if self.anchor else f"@@{self.target}"


def sites(source: Source) -> Iterator[Site]:
    for path, data in source.search(b"@@").items():
        # A citation is ASCII, so it can be read in a file of any encoding that extends that.
        if _CITATION.search(text := data.decode(errors="replace")):
            yield from _sites(path, text)


def _sites(path: str, text: str) -> Iterator[Site]:
    lines = lines_of(text)
    if any(_OPT_OUT in line for line in lines[:8]):
        return
    if "```" in text or "~~~" in text:
        lines = shown(lines, comments=False).lines
    for number, line in enumerate(lines, 1):
        if "@@" not in line:
            continue
        backticks = counted = 0
        for found in _CITATION.finditer(line):
            backticks += line.count("`", counted, found.start())
            counted = found.start()
            if backticks % 2 == 0:
                yield Site(path, number, found.start(1), found[1], found[2] or "", line)
