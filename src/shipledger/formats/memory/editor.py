"""Adds, closes, reopens and retires entries, and repairs what can be derived."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

from shipledger.errors import CouldNotTell, Refused, Unreadable
from shipledger.formats.base import Workspace
from shipledger.formats.lines import Splice, lines_of, one_line, shown, spliced
from shipledger.formats.memory import index
from shipledger.formats.memory.document import Block, Document
from shipledger.formats.memory.files import KINDS, RESERVED_AREAS, RETIRED, Kind, package_of, path_of
from shipledger.formats.memory.lint import LONGEST_TITLE
from shipledger.formats.memory.reader import is_past, read
from shipledger.formats.memory.sites import Site
from shipledger.formats.memory.targets import Targets
from shipledger.formats.memory.together import folders
from shipledger.formats.memory.wrapping import width, wrap
from shipledger.model import Edit, Edited, Ledger
from shipledger.numbering import next_id
from shipledger.phrases import count, listed, quote, suggestion
from shipledger.source import with_texts


class Editor:
    def __init__(self, ledger: Ledger, workspace: Workspace, today: date) -> None:
        self._document: Document = ledger.document
        self._workspace, self._today = workspace, today
        self._ledger_paths = {one.path for one in workspace.ledgers}

    @cached_property
    def _targets(self) -> Targets:
        targets = Targets(self._workspace)
        for finding in targets.unreadable:
            raise CouldNotTell(f"{finding.path}: {finding.message} Its IDs count too, so repair it first.")
        return targets

    def apply(self, edit: Edit) -> Edited:
        actions = {"add": self._add, "close": self._close, "reopen": self._reopen, "retire": self._retire}
        return actions[edit.action](edit) if edit.action in actions else self._fix()

    def _add(self, edit: Edit) -> Edited:
        title, name = one_line(edit.text), edit.values.get("kind", "").lower() or self._usual_kind()
        if name not in KINDS:
            raise CouldNotTell(f"{quote(name)} is not a kind of entry. {suggestion(name, KINDS)}")
        if not 0 < width(title) <= LONGEST_TITLE:
            raise Refused(f"A title has 1 to {LONGEST_TITLE} characters. Put the rest in the body.")
        kind = KINDS[name]
        area, document = self._destination(kind, edit.values.get("area", "").strip().strip("/"))
        first = f"{kind.prefix}-000"
        new_id = next_id(f"{kind.prefix}-", (first, *self._targets.live, *self._targets.retired))
        body = edit.values.get("body", "")
        if kind.name == "faq" and not re.search(r"(?m)^Asked:", body):
            body = f'Asked: {self._today} — "{title}"\n\n{body}'
        lines = [f"### {new_id} — {title}", "", f"> _{self._today} · {area} · {kind.opened}_", *_prose(body)]
        return _done(_filed(document, kind.opened.title(), lines), new_id, f"Add {new_id}: {title}")

    def _usual_kind(self) -> str:
        """That of the file that the user named. If they named none, work comes before a record."""
        documents = [
            one.document for one in self._workspace.ledgers if one.document and self._workspace.whole
        ]
        kinds = {document.kind.name for document in (self._document, *documents)}
        return next(name for name in KINDS if name in kinds)

    def _destination(self, kind: Kind, area: str) -> tuple[str, Document]:
        source, here = self._workspace.source, self._document
        if not area or area == here.package or (area in RESERVED_AREAS and not self._workspace.whole):
            area = area or here.package or RESERVED_AREAS[0]
            path = f"{here.path[: here.path.rfind('/') + 1]}{kind.name}.md"
        elif area in RESERVED_AREAS or area in folders(source):
            path = path_of("" if area in RESERVED_AREAS else area, kind)
        else:
            reserved = listed(RESERVED_AREAS, "or")
            raise Refused(f"{quote(area)} is not an area. Use {reserved}, or a package's folder.")
        for known, ledger in self._targets.ledgers.items():
            if known.lower() == path.lower():
                return area, ledger.document
        if source.exists(path):
            raise Refused(f"{path} exists, and is not a memory file. Move it out of the way first.")
        package = here.package if package_of(path) == package_of(here.path) else package_of(path)
        title = f"{kind.title} — {package}" if package else kind.title
        return area, Document(path, f"# {title}\r\n" if "\r\n" in here.text else f"# {title}\n")

    def _block(self, name: str) -> Block:
        document = self._document
        blocks = [block for block in document.blocks if block.id == name.upper()]
        if document.unclosed:
            raise Refused(f"{document.path}:{document.unclosed} opens a fence or comment. Close it first.")
        if len(blocks) > 1:
            raise Refused(f"Two entries are numbered {name}. Renumber one first.")
        if not blocks and any(fate.id == name.upper() for fate in document.fates):
            raise Refused(f"{name} is retired, and an ID is never used again. Add a new entry.")
        if not blocks:
            raise CouldNotTell(f"{document.path} has no entry {quote(name)}.")
        return blocks[0]

    def _close(self, edit: Edit) -> Edited:
        block, status, note = self._block(edit.id), self._document.kind.closed, edit.text.strip()
        if by := edit.values.get("by", "").upper():
            heir = self._targets.entry(by)
            if not heir or is_past(heir) or by == block.id:
                raise Refused(
                    f"{quote(by)} is not another current entry, so it cannot take over from {block.id}."
                )
            note = f"{status.title()} by {by}{': ' if note else '.'}{note}"
        closed = _done(self._moved(block, status, note), block.id, f"Close {block.id} as {status}")
        return self._with_citations(closed) if status == "superseded" else closed

    def _with_citations(self, closed: Edited) -> Edited:
        """Citing a decision that has a successor is an error, so its citations move on with the same edit."""
        ledger = read(self._document.path, closed.files)
        after = Workspace([ledger], with_texts(self._workspace.source, closed.files))
        editor = Editor(ledger, after, self._today)
        heir = editor._targets.heir(closed.id)
        sites = [site for site in editor._outdated() if editor._targets.heir(site.target) == heir]
        more = f", and cite {heir} in its place in {count(len({site.path for site in sites}), 'file')}"
        files = {**closed.files, **dict(editor._followed(sites))}
        return Edited(files, closed.summary + more * bool(sites), closed.id)

    def _reopen(self, edit: Edit) -> Edited:
        block = self._block(edit.id)
        return _done(
            self._moved(block, self._document.kind.opened, edit.text), block.id, f"Reopen {block.id}"
        )

    def _moved(self, block: Block, status: str, note: str) -> Document:
        if not block.meta:
            raise Refused(f"{block.id} has no line of date, area and status. Add that first.")
        if block.meta.status == status and block.section == status.title():
            raise Refused(f"{block.id} is already {status}.")
        lines = self._document.lines[block.start : _trimmed(self._document, block.stop)]
        place = block.meta.place - block.start
        lines[place] = re.sub(r"(·[\s_*`]*)[^·]*?([\s_*`]*)$", rf"\g<1>{status}\2", lines[place])
        return _filed(_without(self._document, block), status.title(), [*lines, *_prose(note)])

    def _retire(self, edit: Edit) -> Edited:
        block = self._block(edit.id)
        if not (reason := one_line(edit.text)):
            raise Refused(f"Give the reason for retiring {block.id}: it is all that will be left of it.")
        document = self._document
        for place in document.strays:
            if block.start < place < block.stop:
                raise Refused(
                    f"Retiring {block.id} would also delete {quote(document.lines[place])}, on line "
                    f"{place + 1}. Move that away, or make it a `####` heading if it belongs to the entry."
                )
        if footer := re.search(
            r"(?m)^(?:-{3,}|\*{3,}|_{3,})[ \t]*\n\s*+(?!\[[^\]]*\]:)(.+)",
            "\n".join(document.shown[block.body]),
        ):
            raise Refused(
                f"Retiring {block.id} would also delete {quote(footer[1])}, below the rule that follows it. "
                "Move that away, or remove the rule if it belongs to the entry."
            )
        lines = wrap(f"- {block.id} — retired {self._today} — {reason}")
        left = _without(document, block, _shared_links(document, block))
        return _done(_filed(left, RETIRED, lines), block.id, f"Retire {block.id}")

    def _fix(self) -> Edited:
        path, done = self._document.path, []
        sites = [site for site in self._outdated() if self._is_here(site.target)]
        if files := dict(self._followed(sites)):
            names = sorted({site.target for site in sites if site.path in files})
            done.append(f"cite the successor of {listed(names)}")
        document = Document(path, files[path]) if path in files else self._document
        if (text := index.refreshed(document)) != document.text:
            files[path] = text
            done.append("regenerate the index")
        summary = ", and ".join(done) or "nothing to fix"
        return Edited(files, summary[0].upper() + summary[1:])

    def _is_here(self, name: str) -> bool:
        """Each ledger has a turn. One that the configuration leaves out has none, so any may act for it."""
        entry = self._targets.entry(name)
        is_left_out = self._workspace.whole and entry and entry.path not in self._ledger_paths
        return bool(entry and (entry.path == self._document.path or is_left_out))

    def _outdated(self) -> Iterator[Site]:
        """The citations of entries that have a successor."""
        targets = self._targets
        for site in targets.sites if targets.has_heirs else ():
            is_clear = targets.heir(site.target) and len(targets.live.get(site.target, ())) < 2
            if is_clear and not targets.is_history(site):
                ledger = targets.ledgers.get(site.path)
                if not ledger or not any(site.line - 1 in part for part in ledger.document.manual):
                    yield site

    def _followed(self, sites: Sequence[Site]) -> Iterator[tuple[str, str]]:
        lines: dict[str, dict[int, str]] = {}
        for site in reversed(sites):
            line = lines.setdefault(site.path, {}).get(site.line, site.text)
            heir = self._targets.heir(site.target)
            lines[site.path][site.line] = line[: site.column] + heir + line[site.column + len(site.target) :]
        for path, changed in lines.items():
            try:
                text = self._workspace.source.text(path)
            except Unreadable:
                continue  # Writing it as UTF-8 would damage it. Lint goes on reporting the citation.
            is_memory = path in self._targets.ledgers
            splices = (
                Splice(at - 1, at, wrap(line) if is_memory else [line]) for at, line in changed.items()
            )
            text = spliced(text, *splices)
            yield path, index.refreshed(Document(path, text)) if is_memory else text


def _done(document: Document, name: str, summary: str) -> Edited:
    return Edited({document.path: index.refreshed(document)}, summary, name)


def _prose(text: str) -> list[str]:
    """A user's words as paragraphs of a body, where they can open no section, entry or index."""
    if not text.strip():
        return []
    typed = lines_of(text.strip())
    visible, unclosed = shown(typed, comments=False)
    if unclosed:
        raise Refused("The text opens a code fence that it never closes.")
    lines = [""]
    for line, seen in zip(typed, visible, strict=True):
        lines += wrap(re.sub(r"^(\s*)(?=#(?!\d)|<!--|<{7}|>{7})", r"\1\\", line.rstrip())) if seen else [line]
    return lines


def _trimmed(document: Document, stop: int) -> int:
    while stop and not document.lines[stop - 1].strip():
        stop -= 1
    return stop


def _shared_links(document: Document, block: Block) -> list[str]:
    """Link definitions gather at the end of a file or section, which puts them in its last entry."""
    others = "\n".join([*document.lines[: block.start], *document.lines[block.stop :]]).casefold()
    labels = ((line, re.match(r" {0,3}(\[[^\]]++\]):", line)) for line in document.shown[block.body])
    return [line for line, label in labels if label and label[1].casefold() in others]


def _without(document: Document, block: Block, kept: Sequence[str] = ()) -> Document:
    if kept:
        splice = Splice(block.start, _trimmed(document, block.stop), kept)
        return Document(document.path, spliced(document.text, splice), deepest=2)
    # The last entry of a file takes the blank line above it along, and any other the one below.
    start = _trimmed(document, block.start) if block.stop == len(document.lines) else block.start
    return Document(document.path, spliced(document.text, Splice(start, block.stop)), deepest=2)


def _filed(document: Document, section: str, lines: list[str]) -> Document:
    """With these lines at the end of a section, which is added in its place if the file lacks it."""
    order = document.kind.sections
    if parts := [part for part in document.sections if part.name == section]:
        stop = parts[-1].stop
    else:
        later = order[order.index(section) + 1 :]
        stop = next((part.start for part in document.sections if part.name in later), len(document.lines))
        lines = [f"## {section}", "", *lines]
    end = _trimmed(document, stop)
    extends_list = parts and section == RETIRED and document.fates
    gap_after = [""] if end == stop < len(document.lines) else []
    splice = Splice(end, end, [*([] if extends_list else [""]), *lines, *gap_after])
    return Document(document.path, spliced(document.text, splice))
