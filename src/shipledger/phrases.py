"""Small pieces of English that messages share."""

import re
from collections.abc import Iterable, Sequence


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def quote(text: str) -> str:
    """A user's value, for a message."""
    return f'"{shorten(text, 60)}"'


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], last: str = "and", most: int = 8) -> str:
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most} more"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def is_unrelated(one: str, other: str, ignored: Iterable[str] = ()) -> bool:
    """Whether a text is about something else, and no new wording: under a fifth of its words are shared."""
    old, new = (
        {word[:5] for word in re.findall(r"\w{4,}", text.casefold())} - set(ignored) for text in (one, other)
    )
    return bool(old and new) and 5 * len(old & new) < min(len(old), len(new))


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that this one may be a slip for, or ""."""
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in known}
    return next((choices[near] for near in get_close_matches(word[:100].lower(), choices, n=1)), "")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them."""
    choices = list(dict.fromkeys(known))
    near = nearest(word, choices)
    return f"Did you mean {near}?" if near else f"Use {listed(choices, 'or', most=12)}."
