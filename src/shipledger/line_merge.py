"""Differences between lines, and a three-way merge that suits tables.

Git calls edits to neighbouring lines a conflict. In a ledger those are simply two rows.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

Hunk = tuple[int, int, list[str]]  # The old lines [start, end), and what replaces them.


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run, in order, of lines that each side has once. Difflib does what is between."""
    uses = Counter([*old, *new])
    places = {line: place for place, line in enumerate(new) if uses[line] == 2}
    common = [(place, places[line]) for place, line in enumerate(old) if line in places]
    tails: list[int] = []
    ranks = []
    for _, place in common:
        ranks.append(rank := bisect_left(tails, place))
        tails[rank : rank + 1] = [place]
    chosen: list[tuple[int, int]] = []
    for anchor, rank in zip(reversed(common), reversed(ranks), strict=True):
        if rank == len(tails) - len(chosen) - 1:
            chosen.append(anchor)
    return chosen[::-1]


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    at_old = at_new = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        if (were := old[at_old:old_end]) != (are := new[at_new:new_end]):
            for kind, start, end, first, last in SequenceMatcher(None, were, are).get_opcodes():
                if kind != "equal":
                    yield at_old + start, at_old + end, list(are[first:last])
        at_old, at_new = old_end + 1, new_end + 1


def merge(base: str, ours: str, theirs: str) -> str | None:
    """None if both sides change one line differently. Lines that both add in one place are all kept."""
    old = base.split("\n")
    changes = list(hunks(old, theirs.split("\n")))
    changes += [hunk for hunk in hunks(old, ours.split("\n")) if hunk not in changes]
    lines: list[str] = []
    at = 0
    for start, end, replacement in sorted(changes, key=lambda hunk: hunk[:2]):
        if start < at:
            return None
        lines += [*old[at:start], *replacement]
        at = end
    return "\n".join([*lines, *old[at:]])
