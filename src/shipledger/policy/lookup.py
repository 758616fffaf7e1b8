"""Finds the entry that someone means: exactly by its ID, or roughly by words."""

import re
from collections.abc import Sequence

from shipledger.errors import CouldNotTell
from shipledger.model import Entry
from shipledger.phrases import listed

MOST_MATCHES = 5

_ID_LIKE = re.compile(r"(?:\S+:)?[A-Z]{1,8}-?\d+[\w.-]*|[a-z]-?\d+")


def exact(entries: Sequence[Entry], query: str) -> Entry | None:
    """By ID, or by PATH:ID where several ledgers have that ID."""
    ledger, _, entry_id = query.strip("*`,: ").rpartition(":")
    found = {
        entry.ledger: entry
        for entry in reversed(entries)
        if entry.id and entry.id.upper() == entry_id.upper() and ledger in ("", entry.ledger)
    }
    if len(found) > 1:
        choices = listed([f"{entry.ledger}:{entry.id}" for entry in reversed(found.values())], "or")
        raise CouldNotTell(f"More than one ledger has {entry_id}. Say {choices}.")
    return next(iter(found.values()), None)


def looks_like_id(word: str) -> bool:
    """A mistyped ID must not be taken for words, nor for the start of a note."""
    return bool(_ID_LIKE.fullmatch(word.strip("*`,: ")))


def ranked(entries: Sequence[Entry], query: str) -> list[Entry]:
    """The best matches first. A word in the title counts most, and open work breaks a tie."""
    words = set(re.findall(r"\w{2,}", query.casefold()))

    def score(entry: Entry) -> int:
        title, rest = entry.title.casefold(), f"{entry.note} {entry.detail}".casefold()
        return sum(3 if word in title else word in rest for word in words)

    scored = sorted((-points, not entry.unresolved, entry) for entry in entries if (points := score(entry)))
    return [entry for *_, entry in scored[:MOST_MATCHES]]
