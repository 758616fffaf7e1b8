"""Research folders: a manifest of constraints, requirements, decisions, risks and open questions."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from shipledger.formats.base import Format, Workspace
from shipledger.formats.research import rules
from shipledger.model import Description, Edit, Edited, Entry, Finding, Ledger
from shipledger.source import Source, unvendored


class Research(Format):
    """Each folder is a ledger. So is the index, though it has no entries."""

    name = "research"
    rules = rules.ALL
    looked_for = "research folders in .unikit/code/researches"
    place_for_reasons = "beside the question or in a new session"
    edits = ("fix",)

    def find(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        if not (near := [path for path in paths if ".unikit/code/" in path]):
            return ()
        from shipledger.formats.research.files import find

        return find(near)

    def recognise(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        elsewhere = (path for path in unvendored(paths) if ".unikit/code/" not in path)
        return [folder for path in elsewhere if (folder := self.claim(source, path))]

    def claim(self, source: Source, path: str) -> str | None:
        if ".unikit/code/" not in path and not path.lower().endswith("research.md"):
            return None
        from shipledger.formats.research.files import claim

        return claim(source, path)

    def gather(self, source: Source, path: str) -> dict[str, str]:
        from shipledger.formats.research.files import gather

        return gather(source, path)

    def read(self, path: str, files: Mapping[str, str]) -> Ledger:
        from shipledger.formats.research.reader import read

        return read(path, files)

    def lint_together(self, workspace: Workspace) -> Iterable[Finding]:
        from shipledger.formats.research import index, plans

        return (*index.lint(workspace), *plans.lint(workspace))

    def lint_change(self, before: Workspace, after: Workspace) -> Iterable[Finding]:
        from shipledger.formats.research.changes import lint

        return lint(before, after)

    def describe(self, entry: Entry) -> Description:
        facts = (("Status", entry.status), *zip(entry.columns, entry.cells, strict=True))
        return Description(facts, claim=entry.status, reason=entry.note)

    def authored(self, entry: Entry) -> Sequence[str]:
        return (entry.detail,)  # Its note is our own wording.

    def explained(self, before: Ledger, after: Ledger) -> str:
        from shipledger.formats.research.changes import new_sessions

        return (
            " ".join(new_sessions(before.document, after.document))
            if before.document and after.document
            else ""
        )

    def edit(self, ledger: Ledger, edit: Edit, workspace: Workspace, today: date) -> Edited:
        from shipledger.formats.research.index import fix

        return fix(ledger, workspace)
