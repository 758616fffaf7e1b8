"""What the ID, Target and Finding cells say."""

import re
from functools import lru_cache

from shipledger.markdown import is_parsable, live
from shipledger.patterns import regex

TARGETS = {"THIS": "🔴", "NEXT": "🔵", "LATER": "🟡", "SOMEDAY": "⚪"}
WINDOWS = {"NOW": "🟢", "THIS WEEK": "🟡", "THIS MONTH": "🔵", "SOMEDAY": "⚪"}
SECTIONS = {
    "P": "Paused plans",
    "S": "Session spillover",
    "A": "Audit findings",
    "U": "User-reported / observed",
}

ID_PATTERN = r"(?:[^\W\d_]{1,8}-?){0,2}\d{1,9}[A-Za-z]?(?:[.-](?:[A-Za-z]{0,8}\d{1,9}[A-Za-z]?|[a-z]\b)){0,3}"
_ID = regex(ID_PATTERN)
_ID_DRESS = regex(r"[*`_~#\s\u200b-\u200f\u2060\ufeff]|<[^<>]*>")
_EMOJI_CODE = regex(r":[a-z0-9_+-]+:")
# Letters that are drawn as symbols, such as ℹ, lead a cell as any emoji does.
_WORDS = regex(r"([^\W\d_ℹⓂ]+)(?:[\s*_`-]+(WEEK|MONTH)\b)?", re.I)
BADGE = regex(r"(?P<open>[*_]{0,3}+)(?P<badge>[^·•]{1,200}?)\s*[·•]\s*(?P<title>.*)", re.S)
_LOOSE_BADGE = regex(r"[^\w]{0,12}[^\w\s*_`\"'(\[][\s*_]{0,12}(THIS|NEXT|LATER|SOMEDAY)\b", re.I)
_SECTION_WORDS = regex(r"(?P<P>paused)|(?P<S>spillover)|(?P<A>audit find)|(?P<U>user.reported)", re.I)


def read_id(cell: str) -> str:
    """The ID without its bold, backticks or link, or "" if there is none."""
    if _ID.fullmatch(cell):
        return cell
    bare = _ID_DRESS.sub("", live(cell[:300].replace("~", ""))).replace("‑", "-")
    return bare if _ID.fullmatch(bare) else ""


def without_emoji_codes(text: str) -> str:
    return _EMOJI_CODE.sub(" ", text) if ":" in text else text


@lru_cache(maxsize=256)
def read_target(cell: str, is_window: bool = False) -> str:
    """The leading word in capitals, known or not."""
    words = is_parsable(cell) and _WORDS.search(without_emoji_codes(live(cell)))
    if not words:
        return ""
    return f"{words[1]} {words[2]}".upper() if is_window and words[2] else words[1].upper()


def read_badge(finding: str) -> tuple[str, str]:
    """A Compact row's Target text and its title."""
    badge = BADGE.match(finding)
    if badge and (badge["open"] or read_target(badge["badge"]) in TARGETS):
        title, mark = badge["title"], badge["open"]
        if mark and badge["badge"].endswith(mark):
            return badge["badge"].removesuffix(mark), title
        if mark and title.startswith(mark) and title.count(mark) % 2 and not title.endswith(mark):
            return badge["badge"], title.removeprefix(mark).strip()
        head, _, tail = title.rpartition(mark) if mark else ("", "", title)
        return badge["badge"], head + tail
    # A badge with the wrong separator still names its Target.
    if loose := _LOOSE_BADGE.match(finding):
        return loose[0].lstrip("*_"), finding[loose.end() :].strip(" -–—:*_")
    return "", finding


def is_target(cell: str) -> bool:
    """Whether a cell holds a Target and nothing like a sentence that begins with "This"."""
    word = read_target(cell, True)
    if word not in TARGETS and word not in WINDOWS:
        return False
    return word in cell or not cell.lstrip("*_` ")[:1].isalpha() or len(cell) <= len(word) + 4


def section_prefix(heading: str) -> str:
    found = _SECTION_WORDS.search(heading)
    return str(found.lastgroup) if found else ""
