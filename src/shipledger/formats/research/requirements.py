"""Where each requirement came from: the user's words in the log, or a decision to depart from them."""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

from shipledger.formats.research import rules
from shipledger.formats.research.files import LOG
from shipledger.formats.research.folder import Folder
from shipledger.formats.research.items import ID, Item
from shipledger.model import Finding
from shipledger.phrases import quote

MOST_ANCHORS = 3

_QUOTED = re.compile(r'"([^"]*+)"|“([^“”]*+)”|«((?:[^«»]|«[^«»]*+»)*+)»|„([^„“”]*+)[“”]|「([^「」]*+)」')
_ANCHOR = re.compile(r"SOURCE\.md")
_FILLER = r'(?:[^\w"“«]|_|stated|diverges|and){0,40}+'
_JOINS = re.compile(_FILLER)
_ANCHORED = re.compile(rf"{_FILLER}SOURCE\.md")
_OTHER_FILE = re.compile(r"[ (`\[]{1,4}[\w./-]{1,200}\.\w{1,5}\b")
_CUT = re.compile(r"…|\.\.\.")


def words(text: str) -> str:
    """Only the words count: case, punctuation, emphasis and line breaks differ from one copy to the next."""
    return " ".join(re.findall(r"[^\W_]+", normalize("NFKC", text).casefold()))


def lint(folder: Folder) -> Iterator[Finding]:
    log = cache(lambda: words("\n".join(folder.log)))
    decisions = [item for item in folder.items.values() if item.prefix in ("DEC", "ADR") and not item.fate]
    decided = {name for item in decisions for name in (item.id, *ID.findall(item.text))}
    current = {item.id for item in decisions}
    for item in folder.summarised:
        if item.prefix != "REQ":
            continue
        quotations = _quotations(item, bool(folder.log_path))
        for quotation in quotations:
            if not all(words(part) in log() for part in _CUT.split(quotation)):
                problem = f"{LOG} does not hold that" if folder.log_path else f"there is no {LOG}"
                message = f"{item.id} quotes {quote(quotation)}, but {problem}."
                fix = "Copy the user's words from the log, or mark the requirement `inferred`."
                yield rules.QUOTATION.at(item.path, item.line, item.id, message, fix)
        if item.fate:
            continue
        if (
            _is_marked(item, "diverges")
            and item.id not in decided
            and current.isdisjoint(ID.findall(item.text))
        ):
            message = f"{item.id} diverges from what the user said, but no decision is paired with it."
            fix = f"Add a `DEC-` that names {item.id} and gives the reason, or name that decision here."
            yield rules.DIVERGES.at(item.path, item.line, item.id, message, fix)
        yield from _anchors(item, bool(quotations), bool(folder.log_path))


def _is_marked(item: Item, marker: str) -> bool:
    """As a marker, and not as a word of a sentence."""
    unquoted = _QUOTED.sub('""', item.text)
    return bool(re.search(rf"(?i)`{marker}`|(?:^|[^\w\s]\s?){marker}(?:\s?[^\w\s]|$)", unquoted))


def _quotations(item: Item, has_log: bool) -> list[str]:
    """The quotations before an anchor, and the one that opens a stated requirement. The rest are gloss."""
    text, claimed = item.text, []
    following: int | None = None  # Where the next quotation starts, if it is claimed.
    for found in reversed(list(_QUOTED.finditer(text))):
        is_anchored = _ANCHORED.match(text, found.end())
        is_joined = following is not None and _JOINS.fullmatch(text, found.end(), following)
        opens = has_log and _JOINS.fullmatch(text, 0, found.start()) and not _is_marked(item, "inferred")
        following = None
        if is_anchored or is_joined or (opens and not _OTHER_FILE.match(text, found.end())):
            claimed.append(found[found.lastindex or 0])
            following = found.start()
    return claimed[::-1]


def _anchors(item: Item, is_quoted: bool, has_log: bool) -> Iterator[Finding]:
    anchors = len(_ANCHOR.findall(item.text))
    is_stated = not _is_marked(item, "inferred") and not _is_marked(item, "diverges")
    if anchors > MOST_ANCHORS:
        message = f"{item.id} rests on more than {MOST_ANCHORS} places in the log."
        yield rules.ANCHORS.at(item.path, item.line, item.id, message, "Split it.")
    elif has_log and is_stated and not (anchors and is_quoted):
        message = f"{item.id} counts as stated, but lacks the user's words or their place in the log."
        fix = 'Write `"their words" (SOURCE.md:12-14)`, or mark it `inferred`.'
        yield rules.ANCHORS.at(item.path, item.line, item.id, message, fix)
