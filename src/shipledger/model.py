"""What every format is read into. Nothing here knows a format's syntax."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

NOTHING: Mapping[str, Any] = MappingProxyType({})


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNKNOWN = "unknown"

    @property
    def exit_code(self) -> int:
        return list(Verdict).index(self)


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class State(StrEnum):
    """What an entry's status means to the gate, whatever its format calls it."""

    OPEN = "open"
    OWED = "owed"  # Fixed, but nobody has checked.
    DONE = "done"
    WITHDRAWN = "withdrawn"
    RECORD = "record"  # Not work at all, such as a decision.


UNRESOLVED = frozenset({State.OPEN, State.OWED})


class Entry(NamedTuple):
    """One item of a ledger. Its text fields hold inline markdown as the author typed it."""

    ledger: str
    path: str
    line: int
    id: str
    title: str
    status: str
    state: State
    target: str = ""  # The word that a gate's `targets` are matched against.
    note: str = ""  # What the author says about the status.
    detail: str = ""
    columns: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()
    issue: str = ""  # The URL, or "#12", of an issue that the entry itself links to.

    @property
    def unresolved(self) -> bool:
        return self.state in UNRESOLVED

    @property
    def name(self) -> str:
        return self.id or f"the row on line {self.line}"

    def cell(self, column: str) -> str:
        return self.cells[self.columns.index(column)] if column in self.columns else ""


class Finding(NamedTuple):
    rule: str
    severity: Severity
    path: str
    line: int
    id: str
    message: str
    fix: str
    on_base: bool = False  # Its line is one that the change removes.

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR


class Rule(NamedTuple):
    id: str
    severity: Severity
    summary: str
    fixed: bool = False  # The gate rests on it, so `rules:` cannot change it.

    def at(self, path: str, line: int, entry_id: str, message: str, fix: str) -> Finding:
        return Finding(self.id, self.severity, path, line, entry_id, message, fix)

    def on(self, entry: Entry, message: str, fix: str) -> Finding:
        return Finding(self.id, self.severity, entry.path, entry.line, entry.id, message, fix)


class Ledger(NamedTuple):
    """A file or folder of entries, with the findings that its own text gives rise to."""

    path: str
    format: str
    files: Mapping[str, str]  # Each file that was read for it, exactly as saved.
    entries: tuple[Entry, ...] = ()
    findings: Iterable[Finding] = ()  # May be worked out only when first asked for.
    archived: tuple[Entry, ...] = ()
    unreadable: Finding | None = None  # If set, `entries` is only what the broken text still shows.
    milestone: str = ""
    # For a file that the ledger only has a part of, such as a README: the rest of its text.
    foreign: Mapping[str, str] = NOTHING
    document: Any = None  # The format's own parse, for the format alone.


class Place(NamedTuple):
    path: str
    line: int


class Description(NamedTuple):
    """An entry as its issue and `show` present it."""

    facts: tuple[tuple[str, str], ...] = ()
    labels: tuple[str, ...] = ()
    claim: str = ""  # What it claims about being finished, to follow its ID: "resolved on device".
    reason: str = ""  # Why it was withdrawn or put off, as far as its text says.
    follows: tuple[str, ...] = ()  # IDs that it was spawned from or depends on.


class Remark(NamedTuple):
    """Something that a change's reviewers should see, though it is no fault."""

    text: str
    places: tuple[Place, ...] = ()
    nodes: tuple[Entry, ...] = ()  # With `edges`, a graph to draw.
    edges: tuple[tuple[str, str], ...] = ()


class Evidence(NamedTuple):
    """What the repository's files say about whether an entry still applies."""

    entry: Entry
    outcome: str  # holds, looks fixed, drifted, decayed or not checked
    text: str


class Edit(NamedTuple):
    """A change that someone asks for, from the terminal or in a comment."""

    action: str  # add, edit, demote, close, withdraw, reopen, retire, archive, promote, fix, convert
    id: str = ""
    text: str = ""  # A new entry's title, or a reason, or a note.
    values: Mapping[str, str] = NOTHING  # Named options, such as target or verified.


class Edited(NamedTuple):
    files: Mapping[str, str]  # New texts, in an order that loses nothing if writing stops halfway.
    summary: str
    id: str = ""
