"""UNFORGET.md: rated tables of deferred work, with a detail block for each row."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date

from shipledger.formats.base import Format, Workspace
from shipledger.formats.unforget import files, rules
from shipledger.model import Description, Edit, Edited, Entry, Evidence, Finding, Ledger, Remark
from shipledger.source import Source


class Unforget(Format):
    name = "unforget"
    rules = rules.ALL
    looked_for = "UNFORGET.md or NAME-UNFORGET.md in any folder"
    targets = ("THIS", "NEXT", "LATER", "SOMEDAY", "NOW", "THIS WEEK", "THIS MONTH")
    ignored_files = ("*UNFORGET.md", "*UNFORGET-archive*.md")
    place_for_reasons = "in the row or its detail block"
    edits = ("add", "edit", "demote", "close", "withdraw", "reopen", "archive", "promote", "fix", "convert")

    def find(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        return files.find(source, paths)

    def recognise(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        return files.recognise(source, paths)

    def claim(self, source: Source, path: str) -> str:
        return path

    def gather(self, source: Source, path: str) -> dict[str, str]:
        return files.gather(source, path)

    def read(self, path: str, files: Mapping[str, str]) -> Ledger:
        from shipledger.formats.unforget.reader import read

        return read(path, files)

    def lint_together(self, workspace: Workspace) -> Iterator[Finding]:
        from shipledger.formats.unforget.lint_details import links
        from shipledger.formats.unforget.registry import lint_registry

        yield from links([ledger for ledger in workspace.ledgers if not ledger.unreadable])
        folders = dict.fromkeys(["", *(posixpath.dirname(ledger.path) for ledger in workspace.ledgers)])
        for registry in files.registries(workspace.source, folders):
            yield from lint_registry(workspace.source, registry)

    def describe(self, entry: Entry) -> Description:
        from shipledger.formats.unforget.meaning import describe

        return describe(entry)

    def authored(self, entry: Entry) -> Sequence[str]:
        from shipledger.formats.unforget.meaning import authored

        return authored(entry)

    def meant_target(self, entry: Entry) -> str:
        if entry.target in self.targets:
            return entry.target
        from shipledger.formats.unforget.meaning import meant_target

        return meant_target(entry)

    def forbid(self, blocker: Entry, changed: Entry) -> tuple[str, str] | None:
        from shipledger.formats.unforget.meaning import forbid

        return forbid(blocker, changed)

    def edit(self, ledger: Ledger, edit: Edit, workspace: Workspace, today: date) -> Edited:
        from shipledger.formats.unforget import editor

        return editor.edit(ledger, edit, workspace, today)

    def remark(self, before: Workspace, after: Workspace, changed: Collection[str]) -> Iterable[Remark]:
        from shipledger.formats.unforget.staleness import remarks

        return remarks(before, after, changed)

    def evidence(self, workspace: Workspace) -> Iterable[Evidence]:
        from shipledger.formats.unforget.staleness import evidence

        return evidence(workspace)

    def stale_after(self, ledger: Ledger, entry: Entry) -> int | None:
        from shipledger.formats.unforget.staleness import stale_after

        return stale_after(ledger, entry)
