"""The words that a change adds to an entry, and whether they give a reason."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from shipledger.markdown import live

# Words that only restate the change.
_EMPTY = frozenset(
    """a and as at because by closed deferred defer demote demoted demoting for from is it moved move na next
    later someday month now of on open reason set since skipped status target tbd the this to todo was week
    withdraw withdrawn""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_COMPARED = 1000


def added_text(before: Sequence[str], after: Sequence[str]) -> str:
    """What a reader would see as new. Re-wrapping, a corrected typo and hidden comments add nothing."""
    parts = (part for old, new in zip(before, after, strict=True) if old != new for part in _added(old, new))
    kept: list[str] = []
    for part in parts:
        # A note in the row is often repeated in its detail block.
        if not any(is_reason(earlier) and earlier in part for earlier in kept):
            kept.append(part)
    return " · ".join(kept)


def is_reason(text: str) -> bool:
    return any(word.lower() not in _EMPTY for word in _WORD.findall(text))


def _words(text: str) -> list[str]:
    text = re.sub(r"(?s)<!--(?:.*?-->|.*)", " ", text) if "\n" in text else text
    return [word for line in text.split("\n") for word in live(line).replace("**", "").split()]


def _added(before: str, after: str) -> Iterator[str]:
    old, new = _words(before), _words(after)
    old_keys, new_keys = ([word.strip(".,;:*_`()").lower() for word in words] for words in (old, new))
    start = next(
        (n for n, (a, b) in enumerate(zip(old_keys, new_keys, strict=False)) if a != b),
        min(len(old), len(new)),
    )
    window = slice(start, start + _LONGEST_COMPARED)
    matcher = SequenceMatcher(None, old_keys[window], new_keys[window], autojunk=False)
    runs = [
        (first, last)
        for kind, old_first, old_last, first, last in matcher.get_opcodes()
        if kind == "insert"
        or (
            kind == "replace"
            and not _is_typo(old_keys[window][old_first:old_last], new_keys[window][first:last])
        )
    ]
    # A new sentence may share a word or two with the one that it replaces, and is quoted whole.
    joined: list[tuple[int, int]] = []
    for first, last in runs:
        if joined and first - joined[-1][1] <= 3:
            first = joined.pop()[0]
        joined.append((first, last))
    yield from (" ".join(new[window][first:last]) for first, last in joined)


def _is_typo(old: list[str], new: list[str]) -> bool:
    return len(new) <= 2 and SequenceMatcher(None, "".join(old)[:80], "".join(new)[:80]).ratio() > 0.7
