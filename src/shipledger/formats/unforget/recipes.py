"""Reads a Verify-still recipe: a plain grep, rg or ls, and what it should find. It is never run."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from getopt import GetoptError, gnu_getopt
from typing import NamedTuple

from shipledger.formats.unforget.details import RECIPE
from shipledger.model import Entry

_COMMAND = re.compile(r"[*_:\s]*(`+)(?P<command>.+?)\1(?!`)(?P<expected>.*)")
_COUNTED = re.compile(
    r"\W*?(?:->|→|=>)\s*expect:?\s*(?P<operator>!=|<=|>=|==?|<|>)?\s*(?P<number>\d{1,9})\b[^\[]*(?:\[(?P<state>open|closed)\])?",
    re.I,
)
_EXPECTS_NONE = re.compile(
    r"\W*(?:expects?\W*)?(?:returns |prints )?"
    r"(?:none|nothing|empty|(?:no|zero|0)(?: (?:such file|(?:match|hit|line|result|output)\w*)|\W*$))",
    re.I,
)
_NEGATIVE = re.compile(r"\b(?:no|not|none|nothing|never|zero|0|empty|absent|missing|gone)\b", re.I)
_OPERATORS: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# A word of the shell that needs no expansion but for globs.
_WORD = r"""(?:[^\s'"\\|;&<>$`(){}]|\\.|'[^']*'|"(?:[^"\\$`]|\\.|\$(?![\w({]))*")++"""
_PLAIN = re.compile(rf"\s*(?:{_WORD}\s*)++(?P<counted>\|\s*wc -l\s*)?")
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""")
_FLAGS = {"grep": "nHhsIrRicwxlEFe:", "rg": "nNHsicwxlFe:g:", "ls": "l1adh"}
_LONG_FLAGS = {"grep": ["include="], "rg": ["glob="], "ls": []}


class Search(NamedTuple):
    program: str
    flags: str
    patterns: tuple[str, ...]
    paths: tuple[str, ...]
    names: tuple[str, ...]  # Globs that a file's name must match.


class Recipe(NamedTuple):
    search: Search | None  # None unless it is a plain search with a plain expectation.
    operator: str
    number: int
    describes_open: bool  # Whether the expectation is that of the unfixed state.

    def is_met(self, found: int) -> bool:
        return _OPERATORS[self.operator](found, self.number)


def recipe_of(entry: Entry) -> Recipe | None:
    for text in (entry.detail, *entry.cells):
        if label := RECIPE.search(text):
            rest = text[label.end() : label.end() + 2000].partition("\n")[0]
            return _read(
                label[1].lower() == "open", rest if text is entry.detail else rest.replace("\\|", "|")
            )
    return None


@lru_cache(maxsize=1024)
def _read(is_open: bool, text: str) -> Recipe:
    found = _COMMAND.match(text)
    if not found:
        return Recipe(None, ">", 0, is_open)
    command = found["command"].strip()
    if counted := _COUNTED.match(found["expected"]):
        is_open = counted["state"].lower() == "open" if counted["state"] else is_open
        return Recipe(_search(command), counted["operator"] or "=", int(counted["number"]), is_open)
    if _EXPECTS_NONE.match(expected := found["expected"].partition(". ")[0]):
        return Recipe(_search(command), "=", 0, is_open)
    # "No guard around the call" may or may not mean no match.
    return Recipe(None if _NEGATIVE.search(expected) else _search(command), ">", 0, is_open)


def _unquoted(quoted: re.Match[str]) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", quoted[2]) if quoted[2] is not None else quoted[1] or quoted[3] or ""


def _search(command: str) -> Search | None:
    plain = _PLAIN.fullmatch(command)
    if not plain:
        return None
    program, *words = (
        _QUOTING.sub(_unquoted, word)
        for word in re.findall(_WORD, command.removesuffix(plain["counted"] or ""))
    )
    if program not in _FLAGS:
        return None
    try:
        options, operands = gnu_getopt(words, _FLAGS[program], _LONG_FLAGS[program])
    except GetoptError:
        return None
    flags = "".join(name[1] for name, _ in options if len(name) == 2)
    patterns = [value for name, value in options if name == "-e"]
    names = tuple(value for name, value in options if name in ("--include", "--glob", "-g"))
    if program != "ls" and not patterns:
        patterns, operands = operands[:1], operands[1:]
    paths = operands or (["."] if program == "rg" or "r" in flags.lower() else [])
    # Counting the lines of -c, or a glob that excludes or spans folders, is beyond a plain search.
    is_subtle = (plain["counted"] and "c" in flags) or any(re.search(r"[!/{]", name) for name in names)
    if not paths or is_subtle or (program != "ls" and not patterns):
        return None
    return Search(program, flags, tuple(patterns), tuple(paths), names)
