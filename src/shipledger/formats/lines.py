"""What the formats that are read line by line have in common: code blocks, merges, links and edits."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shipledger.draft import Draft
from shipledger.markdown import clean
from shipledger.model import Finding
from shipledger.rules import CONFLICT_MARKER

_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d{1,9}[.)])\s++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |$)")
_ISSUE = r"(?:\[[^\]\n]{0,200}\]\(|<)?(https?://[^\s)>]{1,300}?/issues/\d{1,12}|#\d{1,12})\b"
# A link that only explains an entry, as in "caused by #12", must never get that issue closed.
_TRACKED_IN = (
    r"(?:\b(?:planned|tracked|filed) (?:in|as|at|by)|^[ *>-]{0,9}(?:github )?issue)[*:]{0,3}(?: issue)?"
)
_TRACKED = re.compile(rf"(?im){_TRACKED_IN}\s{_ISSUE}|\A\s*+(?:see:? )?{_ISSUE}[)>. ]*+$")


class Shown(NamedTuple):
    lines: list[str]  # With fenced code, and comments of several lines, left empty.
    unclosed: int  # The line of a fence or comment that never ends. It hides nothing here.


def shown(lines: Sequence[str], comments: bool = True) -> Shown:
    result, unclosed = list(lines), 0
    endless: set[str] = set()  # Looking for the same end again would take quadratic time.
    place = 0
    while place < len(lines):
        line = lines[place]
        place += 1
        if ("```" in line or "~~~" in line) and (fence := _FENCE.match(line)):
            opener = fence[1]
        elif comments and "<!--" in line and line.lstrip().startswith("<!--") and "-->" not in line:
            opener = "<!--"
        else:
            continue
        if opener[0] not in endless and (end := _end(lines, place, opener)):
            result[place - 1 : end] = [""] * (end - place + 1)
            place = end
        else:
            endless.add(opener[0])
            unclosed = unclosed or place
    return Shown(result, unclosed)


def _end(lines: Sequence[str], start: int, opener: str) -> int:
    for place in range(start, len(lines)):
        line = lines[place]
        if "-->" in line if opener == "<!--" else opener in line and not line.strip().strip(opener[0]):
            return place + 1
    return 0


def lines_of(text: str) -> list[str]:
    return clean(text).removesuffix("\n").split("\n")


def conflict(path: str, lines: Iterable[str]) -> Finding | None:
    for number, line in enumerate(lines, 1):
        if line.startswith(("<<<<<<<", ">>>>>>>")) and _CONFLICT.match(line):
            message = "This file holds the markers of an unfinished merge."
            fix = "Keep the right side of each conflict, and delete the marker lines."
            return CONFLICT_MARKER.at(path, number, "", message, fix)
    return None


def linked_issue(text: str) -> str:
    """The issue that a text says it is tracked in."""
    found = ("#" in text or "/issues/" in text) and _TRACKED.search(text)
    return found[1] or found[2] if found else ""


def one_line(text: str) -> str:
    return " ".join(text.split())


class Splice(NamedTuple):
    """Lines to put in place of those from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[str] = ()


def spliced(text: str, *splices: Splice) -> str:
    """The text as it was saved, but for the splices: the same byte-order mark, line ends and last byte."""
    draft = Draft(text)
    for start, stop, new in splices:
        draft.insert_after(start, new)
        if stop > start:
            draft.delete(start + 1, stop)
    return draft.text
