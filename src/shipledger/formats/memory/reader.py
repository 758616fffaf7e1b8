"""Reads a memory file into entries, and lints it."""

import re
from collections.abc import Mapping

from shipledger.formats.lines import conflict, linked_issue
from shipledger.formats.memory.document import Block, Document
from shipledger.formats.memory.lint import lint
from shipledger.model import Entry, Ledger, State

_SUCCESSOR = re.compile(
    r"(?:(?:superseded|replaced|duplicated)\s+by|merged\s+into|duplicate\s+of|renumbered\s+(?:to|as))"
    r"[\s:*`@\[]+([FTDQ]-\d{3,})",
    re.I,
)


def read(path: str, files: Mapping[str, str]) -> Ledger:
    document = Document(path, files[path])
    entries = tuple(_entry(document, block) for block in document.blocks)
    retired = tuple(
        Entry(path, path, fate.line, fate.id, "", "retired", State.WITHDRAWN, note=fate.text)
        for fate in document.fates
        if fate.id
    )
    unreadable = conflict(path, document.shown)
    findings = () if unreadable else tuple(lint(document, entries))
    return Ledger(path, "memory", files, entries, findings, retired, unreadable, document=document)


def _entry(document: Document, block: Block) -> Entry:
    kind, (_, date, area, status) = document.kind, block.meta or (0, "", "", "")
    state = State.RECORD if not kind.is_work else State.DONE if status == kind.closed else State.OPEN
    return Entry(
        ledger=document.path,
        path=document.path,
        line=block.line,
        id=block.id,
        title=block.title,
        status=status,
        state=state,
        target=area,
        detail="\n".join(document.lines[block.body]).strip(),
        columns=("Kind", "Area", "Date"),
        cells=(kind.name, area, date),
        issue=linked_issue("\n".join(document.shown[block.body])),
    )


def is_past(entry: Entry) -> bool:
    """A done todo is still the record of what was done. These two are no longer what to cite."""
    return entry.status in ("retired", "superseded")


def successor(entry: Entry) -> str:
    """The last one named, as a decision may have been reopened and superseded again."""
    named = _SUCCESSOR.findall(entry.note or entry.detail) if is_past(entry) else []
    return str(named[-1]).upper() if named else ""


def reason(fate: str) -> str:
    """A fate without the opening that every fate has."""
    return re.sub(r"(?i)^retired[\s\d()—–:-]*", "", fate)
