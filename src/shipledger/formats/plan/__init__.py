"""Conductor plans: numbered tasks and their dependencies, in a YAML file or a folder of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from shipledger.formats.base import Format, Workspace
from shipledger.formats.plan import files, rules
from shipledger.model import Description, Entry, Finding, Ledger, Remark
from shipledger.source import Source, unvendored


class Plan(Format):
    name = "plan"
    rules = rules.ALL
    place_for_reasons = "under the task's `reason:`"
    looked_for = "Conductor plans in docs/plans"

    def find(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        return files.find(source, paths)

    def recognise(self, source: Source, paths: Sequence[str]) -> Iterable[str]:
        return files.recognise(source, unvendored(paths))

    def claim(self, source: Source, path: str) -> str | None:
        return files.claim(source, path)

    def gather(self, source: Source, path: str) -> dict[str, str]:
        return files.gather(source, path)

    def read(self, path: str, files: Mapping[str, str]) -> Ledger:
        from shipledger.formats.plan.reader import read

        return read(path, files)

    def lint_together(self, workspace: Workspace) -> Iterable[Finding]:
        message = "This file is numbered like a part of the plan beside it, but is not read as one."
        for ledger in workspace.ledgers:
            for path in files.strays(workspace.source, ledger.path):
                yield rules.PART.at(path, 1, "", message, "Start its name with `plan-`.")

    def remark(self, before: Workspace, after: Workspace, changed: Collection[str]) -> Iterable[Remark]:
        from shipledger.formats.plan.progress import remarks

        return remarks(before, after, changed)

    def describe(self, entry: Entry) -> Description:
        facts = (("Status", entry.status), *zip(entry.columns, entry.cells, strict=True))
        return Description(
            facts=tuple(fact for fact in facts if fact[1]),
            claim=entry.status,
            reason=entry.note,
            follows=tuple(filter(None, entry.cell("Depends on").split(", "))),
        )
