"""Reads an unforget ledger, its archives and its registry, and lints them."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from shipledger.formats.unforget import lint_details, lint_ratings, lint_rows
from shipledger.formats.unforget.details import Detail
from shipledger.formats.unforget.document import Document, Table
from shipledger.formats.unforget.files import parts
from shipledger.formats.unforget.registry import NO_REGISTRY, Registry, read_registry
from shipledger.formats.unforget.rows import Row, read_rows
from shipledger.markdown import plain
from shipledger.model import Finding, Ledger
from shipledger.patterns import regex
from shipledger.rules import UNREADABLE

NEWEST_FORMAT = 2

_NO_MILESTONE = regex(r"\W*(?:none|unset|tbd|todo|n/a|unknown|nothing)\b.*|[<\[{].*|\W*", re.I)


class Parsed(NamedTuple):
    document: Document
    rows: list[Row]
    details: dict[str, Detail]
    registry: Registry


class _Later:
    """Listing, showing and reading history need no lint, and it is a quarter of the work."""

    def __init__(self, findings: Iterator[Finding]) -> None:
        self._pending = findings

    @cached_property
    def _findings(self) -> list[Finding]:
        return list(self._pending)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._findings)


def read(path: str, files: Mapping[str, str]) -> Ledger:
    archives, readmes = parts(path, files)
    registries = [registry for readme in readmes if (registry := read_registry(readme, files[readme]))]
    document = Document(path, files[path])
    details = _details(document)
    _drop_summaries(document)
    tables = [list(read_rows(path, path, table, details)) for table in document.tables]
    parsed = Parsed(
        document, [row for rows in tables for row in rows], details, (*registries, NO_REGISTRY)[0]
    )

    layout = document.tables[0].layout if document.tables else None
    archive_documents = [Document(archive, files[archive], layout) for archive in archives]
    archived = tuple(
        row.entry
        for archive in archive_documents
        for archived_details in [details | _details(archive)]
        for table in archive.tables
        for row in read_rows(path, archive.path, table, archived_details)
    )
    ledger = Ledger(
        path,
        "unforget",
        files,
        entries=tuple(row.entry for row in parsed.rows),
        archived=archived,
        unreadable=_unreadable(document, archive_documents),
        milestone=_milestone(document),
        foreign={readme: files[readme] for readme in readmes}
        | {found.path: found.rest for found in registries},
        document=parsed,
    )
    return ledger._replace(findings=_Later(_lint(ledger, parsed, tables))) if tables else ledger


def _details(document: Document) -> dict[str, Detail]:
    """By ID. The first under a Detail heading wins over any elsewhere."""
    ranked = sorted(document.details, key=lambda detail: not detail.in_section)
    return {detail.id: detail for detail in reversed(ranked)}


def _drop_summaries(document: Document) -> None:
    """A table of a few columns that only repeats rows, with their true Targets, adds no entry."""
    full = [table for table in document.tables if len(table.layout.named) >= 4]
    if len(full) in (0, len(document.tables)):
        return

    def rows(table: Table) -> set[tuple[str, str]]:
        return {(row.entry.id, row.entry.target) for row in read_rows("", "", table, {})}

    listed = {row for table in full for row in rows(table)}
    document.tables[:] = [
        table for table in document.tables if table in full or not table.rows or not rows(table) <= listed
    ]


def _unreadable(document: Document, archives: list[Document]) -> Finding | None:
    if conflict := next((each.conflict for each in (document, *archives) if each.conflict), None):
        return conflict
    if document.version > NEWEST_FORMAT:
        message = (
            f"This ledger is in format v{document.version}, and this release knows up to v{NEWEST_FORMAT}."
        )
        return UNREADABLE.at(document.path, document.version_line, "", message, "Upgrade shipledger.")
    if not document.tables:
        cause = document.breaks[0] if document.breaks else None
        fix = "It needs one, even if empty, such as `| # | Target | Finding | Urgency | Effort | Status |`."
        if cause:
            return UNREADABLE.at(document.path, cause.line, "", cause.message, cause.fix)
        return UNREADABLE.at(document.path, 1, "", "This file has no ledger table.", fix)
    return None


def _milestone(document: Document) -> str:
    """The release's name, without the remark that often follows it."""
    value = plain(document.fields.get("Currently shipping toward", (0, ""))[1])
    return "" if _NO_MILESTONE.fullmatch(value) else re.split(r" [(—–·-]", value)[0][:100]


def _lint(ledger: Ledger, parsed: Parsed, tables: list[list[Row]]) -> Iterator[Finding]:
    document, budget = parsed.document, parsed.registry.number("row_char_budget")
    yield from document.breaks
    yield from lint_rows.header_fields(document, document.tables[0].layout.preset)
    yield from lint_rows.duplicates(parsed.rows)
    for table, rows in zip(document.tables, tables, strict=True):
        if table.has_header:
            yield from lint_rows.columns(ledger.path, table)
        yield from lint_ratings.ratings(rows)
        for row in rows:
            yield from lint_rows.cells(row, budget)
            yield from lint_details.detail_block(row, parsed.details)
    yield from lint_details.orphans(document, {entry.id for entry in (*ledger.entries, *ledger.archived)})
    yield from lint_details.archive(ledger.entries, ledger.archived)
