"""The rules that one memory file can be checked against by itself."""

import re
from collections.abc import Iterator, Sequence

from shipledger.formats.memory import faq, index, rules
from shipledger.formats.memory.document import Block, Document
from shipledger.formats.memory.files import FOLDER, package_of
from shipledger.formats.memory.wrapping import WIDTH, is_too_long, width
from shipledger.model import Entry, Finding
from shipledger.phrases import listed, quote, suggestion

LONGEST_TITLE = 80

_HEADING = re.compile(r"###\s+([A-Z])-\d{3,}\b")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_META = re.compile(r"> ?[_*]\d{4}-\d\d-\d\d\s·[^·]*+·")
_BY_LINE = re.compile(r"\b(?:friction|todo|decision|faq)\.md`?(?:[ ,(#]{1,2}(?:L|lines? )|:)\d+")


def lint(document: Document, entries: Sequence[Entry]) -> Iterator[Finding]:
    yield from _title(document)
    yield from index.lint(document)
    yield from _lines(document)
    yield from _retired(document)
    for block, entry in zip(document.blocks, entries, strict=True):
        yield from _heading(document, block, entry)
        yield from _meta(document, block, entry)
    if document.kind.name == "faq":
        yield from faq.lint(entries)


def _title(document: Document) -> Iterator[Finding]:
    package, title = package_of(document.path), document.kind.title
    # The folder taken as the root may lie above the workspace, or inside it.
    paths = sorted((f"/{package}", f"/{document.package}"), key=len)
    is_placed = not package or paths[1].endswith(paths[0])
    if re.split(" [—–-] ", document.title)[0].casefold() != title.casefold() or not is_placed:
        wanted = f"# {title} — {package}" if package and FOLDER in document.path else f"# {title}"
        message = "The first heading does not name this file's kind and package."
        yield rules.TITLE.at(document.path, document.title_line or 1, "", message, f"Write `{wanted}`.")


def _lines(document: Document) -> Iterator[Finding]:
    path, manual = document.path, document.manual
    if document.unclosed:
        message = "This code fence or comment is never closed, so GitHub shows nothing after it as an entry."
        yield rules.UNCLOSED.at(path, document.unclosed, "", message, "Close it.")
    for place in document.strays:
        message = f"{quote(document.lines[place].lstrip('# '))} is neither a section nor an entry."
        fix = f"The sections are {listed(document.kind.sections)}. An entry's heading starts with its ID."
        yield rules.UNKNOWN_SECTION.at(path, place + 1, "", message, fix)
    exempt = {*(document.index or ()), *(block.meta.place for block in document.blocks if block.meta)}
    for place, line in enumerate(document.shown):
        if len(line) > WIDTH and place not in exempt and is_too_long(line):
            message = f"This line is {width(line.rstrip())} columns wide."
            yield rules.LINE_LENGTH.at(path, place + 1, "", message, f"Wrap it at {WIDTH}.")
        if place not in exempt and _META.match(line) and not any(place in part for part in manual):
            message = "This line of date, area and status has no heading above it, so its entry is not read."
            yield rules.HEADING.at(path, place + 1, "", message, "Start the heading with `### ` and the ID.")
        if ".md" in line and place not in exempt and (found := _BY_LINE.search(line)):
            message = f"{quote(found[0])} will point elsewhere as soon as that file changes."
            yield rules.LINE_REFERENCE.at(path, place + 1, "", message, "Cite the entry by its ID.")


def _retired(document: Document) -> Iterator[Finding]:
    live = {block.id: block.line for block in document.blocks}
    seen: dict[str, int] = {}
    for line, name, text in document.fates:
        if not name or not text:
            message = "This line does not give an ID and what became of it."
            fix = (
                f"Write it as `- {name or document.kind.prefix + '-001'} — retired YYYY-MM-DD — the reason`."
            )
            yield rules.RETIRED_LINE.at(document.path, line, name, message, fix)
        if name and name in live:
            message = f"{name} is retired here, but is live on line {live[name]}."
            fix = "An ID is never used again: give the entry a new one, or delete whichever is wrong."
            yield rules.RETIRED.at(document.path, line, name, message, fix)
        elif name and seen.setdefault(name, line) != line:
            message = f"{name} is already retired on line {seen[name]}."
            yield rules.RETIRED.at(document.path, line, name, message, "Keep one line.")


def _heading(document: Document, block: Block, entry: Entry) -> Iterator[Finding]:
    kind, found = document.kind, _HEADING.match(document.lines[block.start].lstrip())
    fix = f"Write it as `### {kind.prefix}-001 — title`, with a number of three digits or more."
    if not found:
        yield rules.HEADING.on(entry, "This entry's heading is not in the format's shape.", fix)
    elif found[1] != kind.prefix:
        message = f"{entry.id} is in a {kind.name} file, whose IDs start with {kind.prefix}-."
        yield rules.HEADING.on(entry, message, "Move it to the file of its kind, or give it a new ID.")
    elif not entry.title:
        yield rules.HEADING.on(entry, f"{entry.id} has no title.", fix)
    if (length := width(entry.title)) > LONGEST_TITLE:
        message = f"The title of {entry.name} has {length} characters."
        yield rules.TITLE_LENGTH.on(entry, message, f"Keep {LONGEST_TITLE}, and move the rest to the body.")


def _meta(document: Document, block: Block, entry: Entry) -> Iterator[Finding]:
    kind, meta = document.kind, block.meta
    fix = f"Put `> _YYYY-MM-DD · area · {kind.opened}_` under the heading."
    if not meta or not meta.area or not meta.status:
        yield rules.META.on(entry, f"{entry.name} has no line of date, area and status.", fix)
        return
    at_meta = entry._replace(line=meta.place + 1)
    if not _DATE.fullmatch(meta.date):
        yield rules.META.on(at_meta, f"{entry.name} is dated {quote(meta.date)}.", "Write it as YYYY-MM-DD.")
    if meta.status not in kind.statuses:
        message = f"{quote(meta.status)} is not a status that a {kind.name} has."
        yield rules.STATUS.on(at_meta, message, suggestion(meta.status, kind.statuses))
    elif block.section != meta.status.title():
        where = f"under {quote(block.section)}" if block.section else "in no section"
        message = f"{entry.name} is {meta.status}, but is {where}."
        yield rules.SECTION.on(entry, message, f"Move it under `## {meta.status.title()}`.")
