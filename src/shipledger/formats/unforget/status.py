"""What a Status cell claims, and whether the claim stands."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from shipledger.formats.unforget import rules
from shipledger.formats.unforget.cells import without_emoji_codes
from shipledger.formats.unforget.doubts import doubt_in, is_unfinished
from shipledger.markdown import LONGEST_PARSED, MOST_LINKS, is_parsable, live
from shipledger.model import Rule, State
from shipledger.patterns import regex
from shipledger.phrases import quote, suggestion

STATES = {
    "open": State.OPEN,
    "in-progress": State.OPEN,
    "blocked": State.OPEN,
    "done-unverified": State.OWED,
    "done-verified": State.DONE,
    "withdrawn": State.WITHDRAWN,
}
TIERS = ("code", "device", "user", "session-claimed")
LEGACY = {
    "open": "open",
    "in progress": "in-progress",
    "deferred": "open",
    "blocked": "blocked",
    "fixed": "done-verified",
    "done": "done-verified",
    "closed": "done-verified",
    "skipped": "withdrawn",
    "withdrawn": "withdrawn",
}

TOKEN = regex(
    r"[`*]{0,4}+@(?P<name>status|verified|parked|likelihood|basis)\b(?::\s?(?P<value>[\w/-]*))?[`*]*", re.I
)
_LEAD = regex(r"[\W\d_ℹ]*")
_LEGACY_WORD = regex(
    rf"(?:{'|'.join(LEGACY).replace(' ', '[ -]')})(?![^\W_]|-(?!(?:un)?verified)[a-z])", re.I
)


class Fault(NamedTuple):
    rule: Rule
    message: str  # Follows the row's ID.
    fix: str


class Status(NamedTuple):
    value: str
    state: State
    note: str
    tokens: Mapping[str, str]  # Empty for a legacy word.
    faults: tuple[Fault, ...] = ()

    @property
    def rests_on_code(self) -> bool:
        """Whether it stands only if a note says why reading the code was enough."""
        return self.state is State.DONE and self.tokens.get("verified") == "code" and "status" in self.tokens


def token(name: str, value: str) -> str:
    return f"`@{name}:{value}`"


def read_status(cell: str) -> Status:
    if len(cell) > MOST_LINKS and not is_parsable(cell):
        message = f"has a Status cell past the limit of {LONGEST_PARSED:,} characters or {MOST_LINKS} links."
        return _doubtful(
            "unknown", "", {}, Fault(rules.UNKNOWN_VALUE, message, "Move it to the detail block.")
        )
    return _remembered(cell) if len(cell) < 200 else _read_status(cell)


def _read_status(cell: str) -> Status:
    text = " ".join(live(cell).split())
    parts = TOKEN.split(text)
    prose, names = parts[::3], [name.lower() for name in parts[1::3]]
    values = [(value or "").lower() for value in parts[2::3]]
    tokens = dict(zip(reversed(names), reversed(values), strict=True))
    first = names.index("status") + 1 if "status" in tokens else 0
    lead = _words("".join(prose[:first])) if any(prose[:first]) else ""
    note = " ".join("".join(prose[0 if lead else first :]).split()).lstrip(" -–—:;,·")
    if not first:
        return _legacy(text, note, tokens)
    value = tokens["status"]
    if names.count("status") > 1:
        fix = "Keep the current one, and move history to the detail block."
        return _doubtful(value, note, tokens, Fault(rules.CONTRADICTION, "has two status tokens.", fix))
    tiers = [tier for name, tier in zip(names, values, strict=True) if name == "verified"]
    if fault := _token_fault(value, tiers, lead, note):
        return _doubtful(value, note, tokens, fault)
    return Status(value, STATES[value], note, tokens)


# Most commands read two versions of a ledger, in which nearly every cell is the same.
_remembered = lru_cache(maxsize=8192)(_read_status)


def _doubtful(value: str, note: str, tokens: Mapping[str, str], fault: Fault) -> Status:
    """A claim with a fault resolves nothing."""
    return Status(value, State.OWED if fault.rule is rules.TIER else State.OPEN, note, tokens, (fault,))


def _words(text: str) -> str:
    """The text from its first letter on."""
    return _LEAD.sub("", without_emoji_codes(text), count=1)


def _token_fault(value: str, tiers: list[str], lead: str, note: str) -> Fault | None:
    if value not in STATES:
        return Fault(rules.UNKNOWN_VALUE, f"has the unknown status {quote(value)}.", _offer_status(value))
    for tier in tiers:
        if tier not in TIERS:
            return Fault(rules.UNKNOWN_VALUE, f"has the unknown tier {quote(tier)}.", suggestion(tier, TIERS))
    state = STATES[value]
    if state is State.OPEN:
        return None
    if (
        lead
        and state is not State.OWED
        and STATES.get(LEGACY.get(_words(lead[::-1])[::-1].lower(), "")) is not state
    ):
        message = f"has {quote(lead.strip())} in front of its {value} token."
        return Fault(rules.CONTRADICTION, message, "Begin the Status cell with the token that is true today.")
    if doubt := doubt_in(note, owed_too=state is not State.OWED):
        return _contradiction(value, doubt[0])
    if state is State.DONE and not tiers:
        fix = (
            "Add `@verified:device` or `@verified:user`; until it is checked, use `@status:done-unverified`."
        )
        return Fault(rules.TIER, "is done-verified but does not say how it was verified.", fix)
    if state is State.DONE and tiers[0] == "session-claimed":
        fix = "Use `@status:done-unverified` until someone has checked it."
        return Fault(rules.TIER, "is done-verified on session-claimed, and a claim is no verification.", fix)
    return None


def _offer_status(value: str) -> str:
    if LEGACY.get(value) == "done-verified" or value in ("resolved", "complete", "completed"):
        return "Use `@status:done-verified` with a `@verified:` tier, or `@status:done-unverified`."
    return suggestion(value, STATES)


def _contradiction(value: str, phrase: str) -> Fault:
    fix = "Correct the status, or move old history to the detail block."
    return Fault(rules.CONTRADICTION, f"is {value}, but its Status also says {quote(phrase)}.", fix)


def _legacy(text: str, note: str, tokens: Mapping[str, str]) -> Status:
    words = _words(note)
    word = _LEGACY_WORD.match(words)
    if not word:
        message = f"has the unknown status {quote(text)}." if text else "has no status."
        fix = "Begin the Status cell with a token such as `@status:open`."
        return _doubtful("unknown", note, tokens, Fault(rules.UNKNOWN_VALUE, message, fix))
    value = LEGACY[word[0].lower().replace("-", " ")]
    rest = words[word.end() :]
    note = rest.lstrip(" *_`-–—:;,·")
    if STATES[value] is State.OPEN:
        return Status(value, State.OPEN, note, tokens)
    if doubt := doubt_in(note, owed_too=False):
        return _doubtful(value, note, tokens, _contradiction(word[0], doubt[0]))
    unproven = doubt_in(note, owed_too=True) or is_unfinished(rest) or "[ ]" in text[:6]
    if value == "done-verified" and (unproven or tokens.get("verified") == "session-claimed"):
        value = "done-unverified"
    return Status(value, STATES[value], note, tokens)
