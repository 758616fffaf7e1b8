"""Table headers: which column is which, and which preset they make."""

import re
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from shipledger.markdown import live
from shipledger.patterns import regex

ID, TARGET, WINDOW, FINDING, STATUS = "#", "Target", "Window", "Finding", "Status"
URGENCY, RISK_FIX, RISK_NO_FIX, ROI = "Urgency", "Risk: Fix", "Risk: No Fix", "ROI"
BLAST, EFFORT = "Blast Radius", "Fix Effort"
STAR, LIKELIHOOD = "1-Star Risk", "Likelihood"

RATINGS = (URGENCY, RISK_FIX, RISK_NO_FIX, ROI, BLAST, EFFORT)
PRESETS = {
    "Standard": (ID, TARGET, FINDING, *RATINGS, STATUS),
    "Compact": (ID, FINDING, *RATINGS, STATUS),
    "Lean": (ID, TARGET, FINDING, URGENCY, EFFORT, STATUS),
    "Continuous": (ID, WINDOW, FINDING, *RATINGS, STATUS),
}
CORE = frozenset(column for preset in PRESETS.values() for column in preset)
# Core columns, and a stray Target, are looked for among this many cells.
WIDEST = 200

_SPELLINGS = {
    ID: "# id no №",
    TARGET: "target tgt",
    WINDOW: "window",
    FINDING: "finding findings",
    URGENCY: "urgency urg",
    RISK_FIX: "riskfix rfix fixrisk",
    RISK_NO_FIX: "risknofix rno rnofix nofixrisk",
    ROI: "roi",
    BLAST: "blastradius blast",
    EFFORT: "fixeffort effort eff",
    STATUS: "status",
    STAR: "1starrisk onestarrisk 1risk",
    LIKELIHOOD: "likelihood",
}
_BY_SPELLING = {spelling: column for column, known in _SPELLINGS.items() for spelling in known.split()}
_PIPE = regex(r"(?<!\\)\|")


def split_row(line: str) -> list[str]:
    """A row's cells as GitHub cuts them, padding included: only `\\|` is text, even in backticks."""
    line = line.strip()
    cells = _PIPE.split(line) if "\\|" in line else line.split("|")
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def column_named(header: str) -> str | None:
    return _BY_SPELLING.get(re.sub(r"[^\w#№]|_", "", live(header).lower()))


class Layout(NamedTuple):
    """A header, understood."""

    columns: tuple[str, ...]  # Core columns under their full names, others as typed.
    preset: str
    renamed: tuple[tuple[str, str], ...] = ()  # As typed, and the core column whose place it has.

    @property
    def dropped(self) -> list[str]:
        return [column for column in PRESETS[self.preset] if column not in self.columns]

    @property
    def named(self) -> frozenset[str]:
        """The core columns that have their own names."""
        return CORE.intersection(self.columns) - {column for _, column in self.renamed}

    @property
    def is_ledger(self) -> bool:
        """Whether the names alone mark a ledger table rather than a legend or a summary."""
        named = self.named
        has_target = not named.isdisjoint({TARGET, WINDOW})
        return len(named) >= 4 or (
            len(named) == 3 and has_target and (STATUS in named or {ID, FINDING} < named)
        )

    def position(self, column: str) -> int | None:
        return self.columns.index(column) if column in self.columns else None


@lru_cache(maxsize=64)
def layout_of(headers: tuple[str, ...]) -> Layout:
    known = [column_named(header) for header in headers[:WIDEST]]

    def distance(preset: str) -> tuple[int, int]:
        core = PRESETS[preset]
        renamed = sum(
            found is None and column not in known for found, column in zip(known, core, strict=False)
        )
        dropped = sum(column not in known for column in core) - renamed
        foreign = sum(found in CORE and found not in core for found in known)
        misplaced = sum(found != column for found, column in zip(known, core, strict=False))
        return 2 * (dropped + foreign) + renamed + misplaced // 2, misplaced

    preset = min(PRESETS, key=distance)
    columns = [found or header for found, header in zip_longest(known, headers)]
    renamed = []
    for place, column in enumerate(PRESETS[preset][: len(headers)]):
        if known[place] is None and column not in known:
            renamed.append((headers[place], column))
            columns[place] = column
    return Layout(tuple(columns), preset, tuple(renamed))


def guessed_layout(width: int, has_target: bool) -> Layout:
    """The layout of rows that have no header anywhere above them."""
    preset = "Compact" if not has_target else "Standard" if width >= 9 else "Lean"
    core = PRESETS[preset]
    return Layout((*core, *("" for _ in range(width - len(core)))), preset)
