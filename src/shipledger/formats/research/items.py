"""Finds where IDs are defined. Items have no fixed shape, so place and punctuation must tell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from shipledger.formats.lines import one_line

# Each prefix, and the field of the summary that it belongs under.
HOMES = {
    "C": "constraints",
    "REQ": "requirements",
    "DEC": "decisions",
    "RISK": "risks",
    "OQ": "open questions",
    "ADR": "decisions",
}
_NUMBER = r"\d{1,9}(?:[a-z]|\.\d{1,3})?"  # A question that is split may become 1a and 1b, or 1.1 and 1.2.
ID = re.compile(rf"(?<![\w-])(?:{'|'.join(HOMES)})-{_NUMBER}(?!\w)")

_ONLY_CITE = ("topic", "goal", "scope", "success signals", "next step")
_BULLET = re.compile(r"\s*+(?:(?:[-*+•]|\d{1,9}[.)]|#{1,6})\s++(?:\[[ xX]\]\s++)?|\|\s*+)")
_LABEL = re.compile(r"\**+((?:[^\W\d_]|[ /\xa0]){2,40}+)\**+:\**+(?:\s++|$)")
_NAMED = rf"(?P<marks>[`*_~\[]{{0,6}}+)(?P<id>[A-Z]{{1,5}}-{_NUMBER})(?![\w-])[`*_\]]{{0,6}}+"
_PAUSE = r"(?:~~)?(?:\s?(?:\([^()]{0,60}+\)|`[a-z]{1,12}`))?\s?(?:[—–:]|-\s)"
_OPENING = re.compile(rf"{_NAMED}(?P<pause>{_PAUSE})?(?P<listed>\s?[,/'’]|\sand\s)?")
_NEXT = re.compile(rf"(?<=[;·.,?])\s{_NAMED}(?P<pause>{_PAUSE})?")
_OVER = r"superseded|withdrawn|resolved|answered|closed"
# A mark stands apart from the sentence, unlike the verb in "How are conflicts resolved?".
_MARK = re.compile(
    rf"(?:^|[.?!;:|—–→(\[]|\s-)\s?[`*_]{{0,3}}({_OVER})"
    r"(?:\*\*(?!\s(?!by|in|via|as|on)(?-i:[a-z]))|[`*_]{0,3}(?:\s?[)\]:.;—–|(]|$|\s\d{4}-|\s(?:by|in|via|as)\s[`*\[]{0,3}[A-Z]{1,5}-\d))",
    re.I,
)
_NOT_YET = re.compile(
    r"(?i)\w++[`*_]{0,3}:[`*_ ]{0,4}(?:not yet|tbd|partly|partially|in part|pending(?! \w))\b"
    r"|(?!answered)\w++\W{1,5}no\W*+$"
)
_LONGEST_TAG = 20  # Such as "(non-blocking)".
_STRUCK = re.compile(r"~~[^~]*+~~")
_HEADING = re.compile(r"(?:#{1,6}\s|\*\*)((?:[^\W\d_]|[ /\xa0]){2,40}+)\**+$")
_QUESTION = re.compile(
    rf"(?<![\w-])(?=[`*_~\[]{{0,6}}+OQ-){_NAMED}(?P<pause>{_PAUSE})?(?P<listed>[,/]|\.?$)?"
)


class Item(NamedTuple):
    id: str
    path: str
    line: int
    text: str
    is_struck: bool = False

    @property
    def prefix(self) -> str:
        return self.id.partition("-")[0]

    @property
    def fate(self) -> str:
        """The word that marks it as no longer current, if it has one."""
        text = re.split(r"(?i)\breopened\b(?=\W\W|\W?$|\s\d)", _STRUCK.sub("", self.text))[-1]
        asked = text.find("?")
        for found in _MARK.finditer(text):
            follows_a_tag = text[0] in "([`" and found.start() < _LONGEST_TAG
            is_part_of_question = 0 < found.start() < asked and not follows_a_tag
            if not is_part_of_question and not _NOT_YET.match(text, found.start(1)):
                return found[1].lower()
        return "superseded" if self.is_struck else ""


@dataclass
class _Candidate:
    id: str
    line: int
    label: str
    is_sure: bool
    is_struck: bool
    parts: list[str] = field(default_factory=list)

    @property
    def rank(self) -> tuple[bool, bool]:
        return self.is_sure, self.label == HOMES.get(self.id.partition("-")[0])

    def item(self, path: str) -> Item:
        text = one_line(" ".join(self.parts)).lstrip("—–:-|. ").rstrip(";·,| ")
        struck = _STRUCK.match(text)
        # In "~~Redis~~ or Postgres?", the question outlives the struck words.
        if is_struck := self.is_struck or bool(struck and "?" not in text[struck.end() :]):
            text = text.replace("~~", "").lstrip("—–:- ")
        return Item(self.id, path, self.line, text, is_struck)


class Summarised(NamedTuple):
    items: list[Item]
    redefined: list[Item]
    questions: list[Item]  # Wherever in a line they stand. They count unless something else defines them.


def summary_items(path: str, lines: Sequence[str], places: Iterable[int]) -> Summarised:
    """Under another field than its own, an ID is only cited."""
    summary = _Summary()
    candidates = list(summary.read(lines, places))
    best: dict[str, _Candidate] = {}
    for one in candidates:
        if one.id not in best or one.rank > best[one.id].rank:
            best[one.id] = one
    again = [
        one
        for one in candidates
        if one is not (first := best[one.id])
        and one.is_sure
        and (one.label == first.label or not one.label or not first.label)
    ]
    return Summarised(
        [one.item(path) for one in candidates if best[one.id] is one],
        [one.item(path) for one in again],
        [one.item(path) for one in summary.questions if one.id not in best],
    )


class _Summary:
    def __init__(self) -> None:
        self._label = ""
        self._has_list = False  # Whether bullets belong to the label, or merely come after its sentence.
        self._last: _Candidate | None = None
        self._indent = 0
        self.questions: list[_Candidate] = []

    def read(self, lines: Sequence[str], places: Iterable[int]) -> Iterator[_Candidate]:
        for place in places:
            if lines[place].strip():
                line = lines[place].rstrip().replace("\u2011", "-")
                yield from self._read_line(line, place + 1)
                self._note_questions(line, place + 1)
            else:
                self._last = None

    def _note_questions(self, line: str, number: int) -> None:
        found = list(_QUESTION.finditer(line)) if "OQ-" in line else []
        is_home = self._label == HOMES["OQ"] and not self._last
        for one, following in zip_longest(found, found[1:]):
            text = line[one.end("id") : following and following.start()].lstrip("`*_]")
            asked = line[: one.start()].strip(" -*(") if len(found) == 1 else ""
            if is_home and asked.endswith("?"):  # The ID follows its question.
                text = f"{asked}{text.removeprefix(')')}"
            if one["pause"] or (is_home and (one["listed"] is not None or "?" in text)):
                self.questions.append(_Candidate(one["id"], number, "", True, "~~" in one["marks"], [text]))

    def _read_line(self, line: str, number: int) -> Iterator[_Candidate]:
        indent, bullet = len(line) - len(line.lstrip()), _BULLET.match(line)
        rest = line[bullet.end() if bullet else indent :]
        label = _LABEL.match(rest) if not indent else None
        if (heading := _HEADING.match(line)) and not re.fullmatch(_OVER, heading[1], re.I):
            self._label, self._last, self._has_list = one_line(heading[1]).casefold(), None, True
            return
        if label and self._last and not bullet and re.fullmatch(_OVER, label[1], re.I):
            label = None
        if label:
            rest = rest[label.end() :]
            self._label, self._last = one_line(label[1]).casefold(), None
            self._has_list = not rest or (self._label not in _ONLY_CITE and bool(_OPENING.match(rest)))
        elif bullet and not self._has_list:
            self._label = ""
        opening = _OPENING.match(rest) if self._label not in _ONLY_CITE else None
        is_nested = bool(self._last and indent > self._indent)
        if opening and not opening["listed"] and self._opens(opening, bool(bullet), is_nested):
            self._indent = indent
            is_sure = bool(opening["pause"] or bullet or label)
            yield self._start(opening, number, is_sure and not (is_nested and bullet))
            rest = rest[opening.end("id") :].lstrip("`*_]")
        elif bullet and not is_nested:
            self._last = None
        yield from self._read_rest(rest, number)

    def _opens(self, opening: re.Match[str], is_bullet: bool, is_nested: bool) -> bool:
        """A wrapped sentence may put an ID that it only cites at the start of a line."""
        if not self._last or (is_bullet and not is_nested):
            return True
        is_sibling = opening["id"].partition("-")[0] == self._last.id.partition("-")[0]
        has_ended = self._last.parts[-1].endswith((".", ";", "?", ")"))
        return bool((is_sibling and (opening["pause"] or has_ended)) or (opening["pause"] and not is_nested))

    def _read_rest(self, rest: str, number: int) -> Iterator[_Candidate]:
        """One line may list several items of one kind."""
        start = 0
        for found in _NEXT.finditer(rest) if self._last else ():
            assert self._last
            is_sibling = found["id"].partition("-")[0] == self._last.id.partition("-")[0]
            if (
                is_sibling
                and (found["pause"] or rest[found.start() - 1] in ";·")
                and self._follows(found["id"])
            ):
                self._last.parts.append(rest[start : found.start()])
                yield self._start(found, number, bool(found["pause"]))
                start = found.end("id") + len(re.findall(r"^[`*_\]]*", rest[found.end("id") :][:6])[0])
        if self._last:
            self._last.parts.append(rest[start:])

    def _follows(self, name: str) -> bool:
        """Numbers rise along a line, so a lower one points back."""
        return bool(self._last and _number(name) >= _number(self._last.id))

    def _start(self, found: re.Match[str], number: int, is_sure: bool) -> _Candidate:
        self._last = _Candidate(found["id"], number, self._label, is_sure, "~~" in found["marks"])
        return self._last


def _number(name: str) -> int:
    return int(re.findall(r"\d+", name)[0])


def outside_items(path: str, lines: Sequence[str]) -> Iterator[Item]:
    """Items in findings and artifacts: a heading that starts with an ID, or a line that sets one off."""
    for place, line in enumerate(lines):
        bullet = _BULLET.match(line)
        found = _OPENING.match(line, bullet.end() if bullet else 0)
        if found and ID.fullmatch(found["id"]) and not found["listed"] and (found["pause"] or line[0] == "#"):
            text = line[found.end("id") :].lstrip("`*_]").strip()
            text = text or next((later for later in lines[place + 1 : place + 3] if later.strip()), "")
            yield _Candidate(found["id"], place + 1, "", True, "~~" in found["marks"], [text]).item(path)
