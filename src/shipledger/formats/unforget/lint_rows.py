"""Rules on tables and on the cells of a row."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from shipledger.formats.unforget import rules
from shipledger.formats.unforget.cells import SECTIONS, TARGETS, WINDOWS
from shipledger.formats.unforget.columns import CORE, FINDING, ID, PRESETS, STATUS, TARGET, WINDOW
from shipledger.formats.unforget.document import Document, Table
from shipledger.formats.unforget.rows import Row, code_notes
from shipledger.formats.unforget.status import TOKEN
from shipledger.model import Entry, Finding, Severity
from shipledger.patterns import regex
from shipledger.phrases import listed, quote, suggestion
from shipledger.rules import DUPLICATE_ID

# Past this many budgets a cell is an error, not a warning.
HARD_BUDGET = 4
RELEASE_FIELDS = ("Last promoted", "Currently shipping toward")
CONTINUOUS_FIELDS = ("Last sweep", "Active focus")

_GATE_READS = {ID, TARGET, WINDOW, FINDING, STATUS}
_BARE_CLAIM = regex(r"\W*(?:all |the |unit )*tests? (?:pass(?:ed|es|ing)?|(?:are )?green)\W*", re.I)


def header_fields(document: Document, preset: str) -> Iterator[Finding]:
    wanted, foreign = RELEASE_FIELDS, CONTINUOUS_FIELDS
    if preset == "Continuous":
        wanted, foreign = foreign, wanted
    spelled = listed([f"`**{name}:**`" for name in wanted])
    if wrong := [name for name in foreign if name in document.fields]:
        message = f"A {preset} ledger has no {listed(wrong, 'or')}."
        yield rules.HEADER_FIELD.at(
            document.path, document.fields[wrong[0]][0], "", message, f"Use {spelled}."
        )
    elif absent := [name for name in wanted if name not in document.fields]:
        message = f"The header has no {listed(absent, 'or')} line."
        yield rules.HEADER_FIELD.at(document.path, 1, "", message, f"Put {spelled} under the title.")


def columns(path: str, table: Table) -> Iterator[Finding]:
    layout = table.layout
    core = PRESETS[layout.preset]
    fix = f"The {layout.preset} preset is `{' | '.join(core)}`, and extra columns go after Status."

    def finding(message: str, affected: Sequence[str] = ()) -> Finding:
        found = rules.COLUMN_ORDER.at(path, table.line, "", message, fix)
        return found if _GATE_READS.intersection(affected) else found._replace(severity=Severity.WARNING)

    for typed, column in layout.renamed:
        # GitHub tables often leave the first header blank.
        if typed or column != ID:
            yield finding(f"The core column {column} is renamed to {quote(typed)}.", [column])
    if dropped := layout.dropped:
        yield finding(f"This table has no {listed(dropped, 'or')} column.", dropped)
    if twice := sorted(column for column in CORE if layout.columns.count(column) > 1):
        yield finding(f"This table has more than one {listed(twice)} column.", twice)
    elif not dropped and layout.columns[: len(core)] != core:
        yield finding("The core columns are out of order.")


def duplicates(rows: Sequence[Row]) -> Iterator[Finding]:
    first: dict[str, Entry] = {}
    for row in rows:
        entry = row.entry
        if entry.id and (other := first.setdefault(entry.id.upper(), entry)) is not entry:
            message = f"{entry.id} is already the ID of the row on line {other.line}."
            yield DUPLICATE_ID.on(entry, message, "Give the newer row an ID that has never been used.")


def cells(row: Row, budget: int) -> Iterator[Finding]:
    entry, status = row.entry, row.status
    if row.width != len(entry.columns):
        # The other cells may be misread, so complaints about them would mislead.
        message = f"{_subject(entry)} has {row.width} cells, but its table has {len(entry.columns)} columns."
        many = row.width > len(entry.columns)
        fix = "Write a pipe inside a cell as `\\|`, even in backticks." if many else "Add the missing cells."
        yield rules.CELL_COUNT.on(entry, message, fix)
        return
    if not entry.id:
        typed = entry.cell(ID)
        message = f"{quote(typed)} is not an ID." if typed else "This row has no ID."
        yield rules.MISSING_ID.on(
            entry, message, "Give it its section's letter and an unused number, such as A12."
        )
    elif row.table.section != entry.id[0] and entry.id[0] in SECTIONS and row.table.section:
        yield from _section(entry, row.table.section)
    is_window = row.table.layout.preset == "Continuous" and WINDOW in entry.columns
    if entry.target not in (WINDOWS if is_window else TARGETS):
        yield _target(entry, is_window)
    elif entry.target != "THIS" and entry.unresolved and _is_promoted_by_arrow(entry.cell(TARGET)):
        message = f"{_subject(entry)} counts as {entry.target}, not THIS: only a Target's first word counts."
        finding = rules.UNKNOWN_VALUE.on(entry, message, "Delete the old Target, or strike it through.")
        yield finding._replace(severity=Severity.WARNING)
    if STATUS in entry.columns:
        for fault in status.faults:
            yield fault.rule.on(entry, f"{_subject(entry)} {fault.message}", fault.fix)
    if status.rests_on_code:
        yield from _code_note(row)
    text = "".join(entry.cells)
    if len(text) > budget:
        yield from _budget(entry, budget)
    if text.count("@status:") > ("status" in status.tokens):
        yield from _quoted_token(entry)


@lru_cache(maxsize=64)
def _is_promoted_by_arrow(target: str) -> bool:
    return bool(re.search(r"(?:→|[-=]>)\W{0,9}THIS\W*$", target[-50:]))


def _subject(entry: Entry) -> str:
    return entry.id or "This row"


def _section(entry: Entry, section: str) -> Iterator[Finding]:
    if entry.id[1:2].isdigit():
        message = f"{entry.id} is under {SECTIONS[section]}, whose IDs begin with {section}."
        yield rules.SECTION_PREFIX.on(
            entry, message, f"Move the row to {SECTIONS[entry.id[0]]}, and keep its ID."
        )


def _target(entry: Entry, is_window: bool) -> Finding:
    column, known = (WINDOW, WINDOWS) if is_window else (TARGET, TARGETS)
    if entry.target:
        fix = suggestion(entry.target, known)
        if entry.target in ("DONE", "CLOSED", "FIXED"):
            fix = f"Put the {column} back, and record the outcome in Status."
        return rules.UNKNOWN_VALUE.on(
            entry, f"{_subject(entry)} has the unknown {column} {quote(entry.target)}.", fix
        )
    fix = suggestion("", known) if column in entry.columns else "Write its Finding as `**🔵 NEXT · text**`."
    return rules.UNKNOWN_VALUE.on(entry, f"{_subject(entry)} has no {column}.", fix)


def _code_note(row: Row) -> Iterator[Finding]:
    entry = row.entry
    reason, other = code_notes(row.status, entry.detail)
    fix = "Add `Code-is-sufficient: <why no device or user check is needed>` to its Status or detail block."
    if not reason and not other:
        yield rules.TIER.on(entry, f"{_subject(entry)} is done-verified on code alone, with no note.", fix)
    elif not reason or _BARE_CLAIM.fullmatch(reason):
        message = f"{_subject(entry)} is done-verified on code, and its note does not say why that is enough."
        yield rules.TIER.on(entry, message, fix)._replace(severity=Severity.WARNING)


def cell_length(cell: str) -> int:
    """Tokens are free."""
    return len(TOKEN.sub("", cell).strip()) if "@" in cell else len(cell)


def _budget(entry: Entry, budget: int) -> Iterator[Finding]:
    for column in (FINDING, STATUS):
        length = cell_length(entry.cell(column))
        if length > budget:
            is_hard = length > budget * HARD_BUDGET
            limit = f"limit of {budget * HARD_BUDGET}" if is_hard else f"budget of {budget}"
            message = f"{_subject(entry)} has {length} characters in its {column} cell, over the {limit}."
            found = rules.CHAR_BUDGET.on(
                entry, message, "`shipledger fix` moves the text to the detail block."
            )
            yield found._replace(severity=Severity.ERROR) if is_hard else found


def _quoted_token(entry: Entry) -> Iterator[Finding]:
    for column, cell in zip(entry.columns, entry.cells, strict=True):
        if column != STATUS and "@status:" in cell:
            message = f"{_subject(entry)} quotes a status token in its {column} cell, which misleads tools."
            yield rules.QUOTED_STATUS_TOKEN.on(
                entry, message, "Use the plain word there, without `@status:`."
            )
