"""The words that a change adds to an entry, and whether they give a reason."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from shipledger.markdown import live
from shipledger.patterns import regex

# Words that only restate the change.
_EMPTY = frozenset(
    """a above and as at because below block by change changed closed deferred defer demote demoted demoting
    detail details for from is it moved move na next later someday month now of on open postponed reason
    retargeted see set since skipped status target tbd the this to todo was week withdraw withdrawn""".split()  # noqa: SIM905
)
# When and by whom is not why.
_MONTH = (
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_SIGNATURE = regex(rf"\b{_MONTH}\.? \d|\d {_MONTH}\b|\bby (?:@[\w-]+|[A-Z][a-z]+(?: [A-Z][a-z]+)?)")
_REFERENCE = regex(r"#\d|(?:\b[Ss]ee|→) [A-Z]{1,8}-?\d")  # To where the reason is.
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
    return bool(_REFERENCE.search(text)) or any(
        word.lower() not in _EMPTY for word in _WORD.findall(_SIGNATURE.sub(" ", text))
    )


def _words(text: str) -> list[str]:
    if "\n" in text:
        # A comment that is never closed hides the rest only if it begins a line.
        closed, closer, rest = text.rpartition("-->")
        text = re.sub(r"(?s)<!--(?:.*?-->|.*)", " ", closed + closer) + re.split(r"(?m)^[ \t]*+<!--", rest)[0]
    return [word for line in text.split("\n") for word in live(line).replace("**", "").split()]


def _added(before: str, after: str) -> Iterator[str]:
    new = _words(after)
    runs: list[tuple[int, int]] = []
    for first, last in _new_runs(
        *([word.strip(".,;:*_`()").lower() for word in w] for w in (_words(before), new))
    ):
        # A new sentence may share a word or two with the one that it replaces, and is quoted whole.
        runs.append((runs.pop()[0] if runs and first - runs[-1][1] <= 3 else first, last))
    for first, last in runs:
        ends = (
            end for end in range(last, min(last + 12, len(new)) + 1) if new[end - 1].endswith((".", "!", "?"))
        )
        text = " ".join(new[first:last])
        yield " ".join(new[first : next(ends, last)]) if is_reason(text) else text


def _new_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    start = _shared(old, new)
    tail = _shared(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        known = set(old)
        yield from ((start + place, start + place + 1) for place, word in enumerate(new) if word not in known)
        return
    for kind, old_first, old_last, first, last in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        if kind == "insert" or (kind == "replace" and not _is_typo(old[old_first:old_last], new[first:last])):
            yield start + first, start + last


def _shared(one: list[str], other: list[str]) -> int:
    """How many words the two begin with."""
    differing = (
        place for place, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs
    )
    return next(differing, min(len(one), len(other)))


def _is_typo(old: list[str], new: list[str]) -> bool:
    return len(new) <= 2 and SequenceMatcher(None, "".join(old)[:80], "".join(new)[:80]).ratio() > 0.7
