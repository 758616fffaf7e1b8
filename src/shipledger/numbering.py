"""The next free ID."""

import re
from collections.abc import Iterable


def next_id(prefix: str, taken: Iterable[str]) -> str:
    """One past the highest with this prefix, with as many digits. A gap is never filled: it was once used."""
    numbered = re.compile(rf"{re.escape(prefix)}(\d{{1,9}})", re.I)
    highest = max((found[1] for other in taken if (found := numbered.match(other))), key=int, default="0")
    return f"{prefix}{int(highest) + 1:0{len(highest)}}"
