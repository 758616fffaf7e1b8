"""Memory files: frictions, todos, decisions and questions in `.github/memory`, cited from code."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date

from shipledger.formats.base import Citation, Format, Workspace
from shipledger.formats.memory import rules
from shipledger.model import Description, Edit, Edited, Entry, Finding, Ledger, Remark
from shipledger.source import Source, unvendored

_NAMES = ("todo.md", "friction.md", "decision.md", "faq.md")


class Memory(Format):
    name = "memory"
    rules = rules.ALL
    looked_for = "memory files in .github/memory"
    edits = ("add", "close", "reopen", "retire", "fix")

    def find(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        if not (near := [path for path in paths if ".github/memory/" in path]):
            return ()
        from shipledger.formats.memory.files import find

        return find(source, near)

    def recognise(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        # In the usual folder, discovery has already told ours from other tools' notes.
        elsewhere = (path for path in unvendored(paths) if ".github/memory/" not in path)
        return [path for path in elsewhere if self.claim(source, path)]

    def claim(self, source: Source, path: str) -> str | None:
        if path.rpartition("/")[2].lower() not in _NAMES:
            return None
        from shipledger.formats.memory.files import claims

        return path if claims(source, path) else None

    def gather(self, source: Source, path: str) -> dict[str, str]:
        return {path: source.text(path)}

    def read(self, path: str, files: Mapping[str, str]) -> Ledger:
        from shipledger.formats.memory.reader import read

        return read(path, files)

    def lint_together(self, workspace: Workspace) -> Iterable[Finding]:
        from shipledger.formats.memory.together import lint

        return lint(workspace)

    def lint_change(self, before: Workspace, after: Workspace) -> Iterable[Finding]:
        from shipledger.formats.memory.changes import lint

        return lint(before, after)

    def remark(self, before: Workspace, after: Workspace, changed: Collection[str]) -> Iterable[Remark]:
        from shipledger.formats.memory.changes import remarks

        return remarks(before, after, changed)

    def citations(self, workspace: Workspace) -> Iterable[Citation]:
        from shipledger.formats.memory.targets import Targets

        return Targets(workspace).citations()

    def describe(self, entry: Entry) -> Description:
        facts = (("Status", entry.status), *zip(entry.columns, entry.cells, strict=True))
        return Description(tuple(fact for fact in facts if fact[1]), claim=entry.status, reason=entry.note)

    def authored(self, entry: Entry) -> Sequence[str]:
        from shipledger.formats.memory.reader import reason

        return (reason(entry.note), entry.detail)

    def edit(self, ledger: Ledger, edit: Edit, workspace: Workspace, today: date) -> Edited:
        from shipledger.formats.memory.editor import Editor

        return Editor(ledger, workspace, today).apply(edit)
