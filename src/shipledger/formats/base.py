"""The interface behind which each ledger format keeps its syntax."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from shipledger.errors import Refused
from shipledger.model import Description, Edit, Edited, Entry, Evidence, Finding, Ledger, Remark, Rule
from shipledger.numbering import next_id
from shipledger.source import Source


class Workspace(NamedTuple):
    """The ledgers of one format, and the repository that they are in."""

    ledgers: Sequence[Ledger]
    source: Source
    whole: bool = True  # False when the user named single files: the rest is then not their concern.


class Citation(NamedTuple):
    """A place in any file that points at an entry or a page."""

    target: str
    title: str  # Of what it points at. Empty if that does not exist.
    status: str
    path: str
    line: int
    text: str  # The citing line.


class Format(ABC):
    """`find` and `gather` load. All else decides, and reaches files only through a `Workspace`.

    Every command imports every format, so a format imports its reader only when it is called.
    """

    name: str
    rules: Sequence[Rule]
    looked_for: str  # Completes "Looked for ...".
    # The targets that `gate.targets` chooses from. Without any, each ledger must opt in to gate and mirror.
    targets: Sequence[str] = ()
    ignored_files: Sequence[str] = ()  # Patterns of ledgers worth finding locally even if git ignores them.
    place_for_reasons = "in the entry"
    edits: Collection[str] = ()  # The `Edit.action` values that `edit` takes.

    @abstractmethod
    def find(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        """The ledgers among these paths."""

    def recognise(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        """The ledgers among files that a glob names, whatever they are called."""
        return ()

    @abstractmethod
    def claim(self, source: Source, path: str) -> str | None:
        """The ledger that a file or folder named by the user belongs to, if it is of this format."""

    @abstractmethod
    def gather(self, source: Source, path: str) -> dict[str, str]:
        """The text of every file that a ledger is read from. Raises `Unreadable`."""

    @abstractmethod
    def read(self, path: str, files: Mapping[str, str]) -> Ledger:
        """Parse and lint one ledger."""

    def lint_together(self, workspace: Workspace) -> Iterable[Finding]:
        """Findings that need more than one ledger's own files."""
        return ()

    def lint_change(self, before: Workspace, after: Workspace) -> Iterable[Finding]:
        """Findings about a change itself, beyond what the gate demands of blockers."""
        return ()

    def remark(self, before: Workspace, after: Workspace, changed: Collection[str]) -> Iterable[Remark]:
        return ()

    def citations(self, workspace: Workspace) -> Iterable[Citation]:
        """Every place that cites an entry, if the format has a way to cite one."""
        return ()

    def evidence(self, workspace: Workspace) -> Iterable[Evidence]:
        """Test the entries' own claims against the files. Nothing from a repository is ever executed."""
        return ()

    def stale_after(self, ledger: Ledger, entry: Entry) -> int | None:
        """The days after which an untouched entry needs another look."""
        return None

    def describe(self, entry: Entry) -> Description:
        return Description()

    def authored(self, entry: Entry) -> Sequence[str]:
        """The texts of an entry in which someone might give a reason, always in the same order."""
        return (entry.note, entry.detail)

    def explained(self, before: Ledger, after: Ledger) -> str:
        """What a change adds elsewhere in a ledger that is a reason for all the entries that it withdraws."""
        return ""

    def meant_target(self, entry: Entry) -> str:
        """Its target, or the one that a mistyped target seems to stand for."""
        return entry.target

    def forbid(self, blocker: Entry, changed: Entry) -> tuple[str, str] | None:
        """A message and a fix, if no reason can excuse this change to a blocker."""
        return None

    def free_id(self, entry: Entry, taken: Collection[str]) -> str:
        """The ID to offer an entry whose own is taken."""
        return next_id(re.sub(r"\d.*", "", entry.id, flags=re.S), taken)

    def edit(self, ledger: Ledger, edit: Edit, workspace: Workspace, today: date) -> Edited:
        """Raises `Refused` if the edit would be wrong, `CouldNotTell` if it is badly put."""
        raise Refused(f"A {self.name} ledger has no {edit.action} command.")
