"""Rules on ratings: the scales, the 1-Star Risk strip, likelihood and setting aside."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from shipledger.formats.unforget import rules
from shipledger.formats.unforget.cells import read_target
from shipledger.formats.unforget.columns import (
    BLAST,
    EFFORT,
    LIKELIHOOD,
    RISK_FIX,
    RISK_NO_FIX,
    ROI,
    STAR,
    URGENCY,
)
from shipledger.formats.unforget.rows import Row
from shipledger.markdown import live
from shipledger.model import Finding
from shipledger.patterns import regex
from shipledger.phrases import listed, quote, suggestion

_RISK = ("⚪ Low", "🟢 Medium", "🟡 High", "🔴 Critical")
SCALES = {
    URGENCY: ("⚪ LOW", "🟢 MEDIUM", "🟡 HIGH", "🔴 CRITICAL"),
    RISK_FIX: _RISK,
    RISK_NO_FIX: _RISK,
    ROI: ("🟠 Excellent", "🟢 Good", "🟡 Marginal", "🔴 Poor"),
    BLAST: ("⚪ 1 file", "🟢 2-5 files", "🟡 6-15 files", "🔴 >15 files"),
    EFFORT: ("Trivial", "Small", "Medium", "Large"),
}
_SHORT = {"SML": "SMALL", "SM": "SMALL", "LRG": "LARGE", "LG": "LARGE"}
_LIKELIHOODS = ("certain", "probable", "likely", "unlikely", "rare", "improbable", "uncertain", "n/a")
_BASES = ("measured", "reproduced", "reviewed", "reasoned")
_ZONES = {"🔴": "at risk", "🟡": "watch", "🟢": "clear", "⚪": "n/a"}
_STRIP = regex(
    r"`risk‹(?P<bar>[─★]{3,})›clear`\s*<br\s*/?>\s*(?P<glyph>\S)\ufe0f?\s*(?P<zone>[^(]*?)\s*(?:\((?P<lean>[^()]*)\))?"
)


@lru_cache(maxsize=512)
def rating(column: str, cell: str) -> str | None:
    """The value on the column's scale that a cell stands for, short forms included."""
    if column == BLAST:
        return cell if re.search(r"\d", cell) else None
    word = read_target(cell)
    word = _SHORT.get(word, word)
    return next(
        (value for value in SCALES[column] if len(word) >= 3 and read_target(value).startswith(word)), None
    )


def ratings(rows: Sequence[Row]) -> Iterator[Finding]:
    """The rows of one table. A column holds few distinct values, so each is judged once."""
    rows = [row for row in rows if row.width == len(row.entry.columns)]
    for place, column in enumerate(rows[0].entry.columns if rows else ()):
        if column not in SCALES and column != STAR:
            continue
        distinct = {row.entry.cells[place] for row in rows}
        faults = {cell: fault for cell in distinct if (fault := _fault(column, cell))}
        rule = rules.STAR_RISK if column == STAR else rules.UNKNOWN_RATING
        for row in rows if faults else ():
            if fault := faults.get(row.entry.cells[place]):
                yield rule.on(row.entry, f"{row.entry.id or 'This row'} {fault[0]}", fault[1])
    for row in rows:
        if LIKELIHOOD in row.entry.columns or not row.status.tokens.keys() <= {"status", "verified"}:
            yield from _likelihood(row)
            yield from _set_aside(row)


def _fault(column: str, cell: str) -> tuple[str, str] | None:
    if column == STAR:
        problem = _strip_problem(cell[:300])
        example = "Write it like `` `risk‹─────★─────›clear`<br>🟡 Watch (mid) ``."
        return (f"has a 1-Star Risk cell {problem}.", example) if problem else None
    if rating(column, cell):
        return None
    message = f"has {quote(cell)} for {column}, which is not on its scale." if cell else f"has no {column}."
    return message, f"Use {listed(SCALES[column], 'or')}."


def _strip_problem(cell: str) -> str:
    strip = _STRIP.fullmatch(cell)
    if "%" in cell:
        return "with a percentage, though the star's place is only a lean"
    if not strip:
        return (
            ""
            if live(cell).strip("⚪\ufe0f —-").lower() in ("", "n/a")
            else "that is not a strip, a glyph and a zone"
        )
    if _ZONES.get(strip["glyph"]) != strip["zone"].lower():
        return "whose glyph and zone word disagree"
    if strip["lean"] not in (None, "deep", "mid", "border"):
        return "whose lean is not deep, mid or border"
    bar, zone = strip["bar"], list(_ZONES).index(strip["glyph"])
    if bar.count("★") != (zone < 3):
        return "with the wrong number of stars"
    # A star on the line between two thirds may count for either.
    third, star = len(bar) / 3, bar.find("★")
    if zone < 3 and not zone * third - 1 <= star <= (zone + 1) * third:
        return "whose star is outside its zone"
    return ""


def _likelihood(row: Row) -> Iterator[Finding]:
    entry, tokens = row.entry, row.status.tokens
    stated, column = tokens.get("likelihood"), _column_likelihood(row)
    for value in dict.fromkeys(filter(None, (stated, column))):
        if value not in _LIKELIHOODS:
            message = f"{entry.id} has the unknown likelihood {quote(value)}."
            yield rules.LIKELIHOOD_VALUE.on(entry, message, suggestion(value, _LIKELIHOODS))
    if stated and column and stated != column:
        message = f"{entry.id} is {quote(stated)} in its Status and {quote(column)} in its Likelihood column."
        yield rules.LIKELIHOOD_COLUMN.on(entry, message, "Make the two agree.")
    if (basis := tokens.get("basis")) is not None:
        if basis not in _BASES:
            yield rules.BASIS_VALUE.on(
                entry, f"{entry.id} has the unknown basis {quote(basis)}.", suggestion(basis, _BASES)
            )
        if not stated and not column:
            fix = "Add a `@likelihood:` token, or remove the basis."
            yield rules.BASIS_WITHOUT_LIKELIHOOD.on(entry, f"{entry.id} has a basis but no likelihood.", fix)


def _column_likelihood(row: Row) -> str:
    word = read_target(row.entry.cell(LIKELIHOOD)).lower()
    return "n/a" if word == "n" else word


def _set_aside(row: Row) -> Iterator[Finding]:
    entry, tokens = row.entry, row.status.tokens
    if "parked" not in tokens or not entry.unresolved:
        return
    if entry.target == "THIS":
        message = f"{entry.id} is set aside, but it targets THIS and so still blocks."
        yield rules.SET_ASIDE_STILL_THIS.on(entry, message, "Demote it with a reason, or remove `@parked`.")
    if tokens["parked"] != "likelihood":
        return
    likelihood = tokens.get("likelihood") or _column_likelihood(row)
    if not likelihood:
        message = f"{entry.id} is set aside as unlikely, but has no likelihood."
        yield rules.SET_ASIDE_UNRATED.on(
            entry, message, "Add `@likelihood:rare` or `@likelihood:improbable`."
        )
    elif likelihood not in ("rare", "improbable"):
        message = f"{entry.id} is set aside as unlikely, but is rated {quote(likelihood)}."
        yield rules.SET_ASIDE_LIKELIHOOD.on(entry, message, "Set aside only what is rare or improbable.")
    is_serious = any(
        rating(column, entry.cell(column)) in SCALES[column][2:] for column in (URGENCY, RISK_NO_FIX)
    )
    if is_serious and not re.search(r"Accepted-risk[*_]*:\W*\w", f"{entry.note}\n{entry.detail}", re.I):
        message = f"{entry.id} is rated High or Critical and set aside, but nobody has accepted the risk."
        yield rules.SET_ASIDE_UNACCEPTED.on(entry, message, 'Add `Accepted-risk: "why"` to its detail block.')
