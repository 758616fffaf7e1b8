"""The parts of a detail block: closure pointer, body, recipe and spawn links."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shipledger.formats.unforget.cells import ID_PATTERN
from shipledger.patterns import regex

BULLET = regex(
    rf" {{0,3}}[-*+]\s+(?:(?P<bold>\*\*|__)`?|`|(?=[A-Z]+-?\d+ [-–—] ))(?P<id>{ID_PATTERN})(?![^\W_])`?"
    r"(?P<closed>:?(?P=bold))?[ \t\xa0]*(?:[-–—:][ \t\xa0]*)?"
)
POINTER = regex(r"(?<!~~)(?<!~~\*\*)(?:CLOSED|WITHDRAWN)\b:?\s\(?\d{4}-\d\d-\d\d")
LEADING_POINTER = regex(
    r"^(?P<before>(?:[^\w~]|_)*)"
    r"(?P<pointer>(?i:closed|withdrawn):?\s\(?\d{4}-\d\d-\d\d|CLOSED\b|WITHDRAWN\b)"
)
RECIPE = regex(r"[Vv](?i:erify-still-(open|done|closed))")
_SPAWN = regex(
    rf"\bSpawn(?P<kind>s|ed[- ]from)[*_]*:[\s*_`]*"
    rf"(?P<ids>{ID_PATTERN}(?:[*_`]*(?:,| and| &|, and)\s[*_`]*{ID_PATTERN})*)"
)
ISSUE_LINK = regex(r"Tracked-in[*_]*:[*_ ]*(#\d+|https?://\S+/issues/\d+)")
# A recipe's expectation runs to the end of its sentence, or to where a dated note begins.
_BOOKKEEPING = regex(
    rf"[*_]{{0,2}}{RECIPE.pattern}(?:`[^`\n]*`|(?!\. |Demoted|Withdrawn|\d{{4}}-\d\d-).)*+\.?"
)
CODE_NOTE = regex(r"Code-is-sufficient[*_`]*:[*_`]*[ \t]*(.*)", re.I)
_EXTENSIONS = (
    "py|swift|js|jsx|mjs|ts|tsx|go|rs|java|kt|rb|php|c|h|cc|cpp|cs|m|mm|dart|scala|sh|sql|css|scss|html|vue"
    "|svelte|json|ya?ml|toml|xml|plist|gradle|tf|ex|exs|lua"
)
_SOURCE_FILE = regex(rf"\.(?:(?:{_EXTENSIONS})(?![\w/-]|\.\w)|[a-z]{{1,10}}(?=:\d))")
_PATH_BEFORE = regex(r"[\w./~@:+-]*$")
_PRODUCTS = {"node.js", "next.js", "vue.js", "nuxt.js", "three.js", "chart.js", "d3.js", "express.js"}


class Detail(NamedTuple):
    id: str
    line: int
    last_line: int
    text: str  # Without the bullet, the ID and the dash.
    in_section: bool  # Whether it stands under a Detail heading.
    bullet_ends: int  # Its last line without the paragraphs that follow it unindented.


class SpawnLink(NamedTuple):
    spawns: bool  # False for Spawned-from.
    id: str
    offset: int


def read_detail(bullet: str, line: int, in_section: bool) -> Detail | None:
    head = BULLET.match(bullet)
    if not head:
        return None
    text = bullet[head.end() :].rstrip()
    if head["bold"] and not head["closed"]:
        text = head["bold"] + text  # The bold ran on past the ID, so it has to open again.
    last_line = line + text.count("\n")
    return Detail(head["id"], line, last_line, text, in_section, last_line)


def extended(detail: Detail, paragraphs: Iterable[tuple[int, str]]) -> Detail:
    parts, last_line = [detail.text], detail.last_line
    for line, text in paragraphs:
        parts += ("\n" * (line - last_line), text.rstrip())
        last_line = line + parts[-1].count("\n")
    return detail._replace(text="".join(parts), last_line=last_line)


def prose(detail: str) -> str:
    """Without the recipe and the links, which are bookkeeping."""
    return _BOOKKEEPING.sub("", _SPAWN.sub("", ISSUE_LINK.sub("", detail)))


def has_pointer(detail: str) -> bool:
    """Whether a closure pointer leads the block. One that is struck through is history."""
    return bool(LEADING_POINTER.match(detail))


def spawn_links(detail: str) -> Iterator[SpawnLink]:
    if "Spawn" not in detail:
        return
    for link in _SPAWN.finditer(detail):
        for found in re.finditer(ID_PATTERN, link["ids"]):
            yield SpawnLink(link["kind"] == "s", found[0], link.start())


def cited_files(text: str) -> Iterator[str]:
    """Source files that a text names. Documents, URLs and files in someone's home are no evidence."""
    for extension in _SOURCE_FILE.finditer(text):
        name = text[max(extension.start() - 200, 0) : extension.start()].rpartition(" ")[2]
        stem = _PATH_BEFORE.search(name)
        path = (stem[0] if stem else "") + extension[0]
        is_file = path[-len(extension[0]) - 1 :][0].isalnum() and path.lower() not in _PRODUCTS
        is_host = extension[0] in (".com", ".org", ".net", ".io", ".dev", ".local", ".internal")
        if is_file and not is_host and ":" not in path and not path.startswith(("~", "/", "@")):
            yield path
