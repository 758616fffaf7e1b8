"""INDEX.md, as cards or as a table: where it differs from the folders, and how it should read."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from urllib.parse import quote, unquote

from shipledger.errors import Refused
from shipledger.formats.base import Workspace
from shipledger.formats.lines import Splice, lines_of, one_line, spliced
from shipledger.formats.research import rules
from shipledger.formats.research.files import INDEX, MANIFEST, is_archived, is_named, named
from shipledger.formats.research.manifest import Manifest, field
from shipledger.model import Edited, Finding, Ledger
from shipledger.phrases import listed

LONGEST_SUMMARY = 250  # In the table.

_TABLE_MARKER = "unikit:research-index:2"
_NEW = "# Researches Index\n\n> Generated from the folders beside this file. Edits here are overwritten.\n"
_COLUMNS = ("Updated", "Archived", "Status", "Lifecycle", "Summary", "Target")
_CARD = ("Created", "Updated", "Archived", "Status", "Lifecycle", "Mode", "Summary", "Path", "Target")
_HEADER = re.compile(r"(?m)^\| *Research *\|")
_ABSENT = "—"

Record = dict[str, str]


def _records(workspace: Workspace, root: str) -> list[Record] | None:
    """From every folder, even those that the configuration leaves out. None if one cannot be read."""
    known = {one.document.manifest.path: one.document.manifest for one in workspace.ledgers if one.document}
    paths = sorted(
        path for path in workspace.source.paths if path.rsplit("/", 2)[0] == root and is_named(path, MANIFEST)
    )
    for path, data in workspace.source.scan([path for path in paths if path not in known]):
        known[path] = Manifest(path, data.decode(errors="replace"))
    broken = (one for one in workspace.ledgers if one.unreadable and posixpath.dirname(one.path) == root)
    if any(broken) or any(path not in known for path in paths):
        return None
    return sorted((_record(known[path]) for path in paths), key=_age, reverse=True)


def _age(record: Record) -> tuple[str, str, str]:
    return record["Archived"], record["Updated"], record["Created"]


def _record(manifest: Manifest) -> Record:
    slug = manifest.path.split("/")[-2]
    return {key: manifest.value(key) for key in _CARD} | {
        "Title": manifest.title or slug,
        "Lifecycle": manifest.lifecycle,
        "Mode": "ultra" if manifest.is_ultra else "standard",
        "Archived": manifest.value("Archived") if is_archived(manifest.path) else "",
        "Summary": manifest.topic,
        "Path": slug,
    }


class _Cards:
    def __init__(self, lines: Sequence[str]) -> None:
        self.records: list[Record] = []
        self.spans: list[range] = []
        for place, line in enumerate(lines):
            if line.startswith("### "):
                self._read(lines, place)

    def _read(self, lines: Sequence[str], start: int) -> None:
        """A heading with none of a card's fields is somebody's own text."""
        record, key, stop = {"Title": one_line(lines[start][4:])}, "Title", start + 1
        for place in range(start + 1, len(lines)):
            line = lines[place]
            if line[:2] in ("- ", "* ") and (found := field(line)):
                key, value = found
                record[key] = value.strip("`/") if key == "Path" else value
            elif not line.strip():
                key = ""
                continue
            elif key and line[0] == " ":
                record[key] += f" {one_line(line)}"
            else:
                break
            stop = place + 1
        if not record.keys().isdisjoint(_CARD):
            while start and lines[start - 1].strip() in ("", "---"):
                start -= 1
            self.records.append(record)
            self.spans.append(range(start, stop))

    @staticmethod
    def agrees(stated: Record, record: Record) -> bool:
        return all(stated.get(key, "") in (value, value or _ABSENT) for key, value in record.items())

    @staticmethod
    def render(records: Sequence[Record]) -> Iterator[str]:
        for record in records:
            yield from ("", "---", "", f"### {record['Title']}")
            values = record | {"Path": f"`{record['Path']}/`"}
            yield from (f"- **{key}**: {values[key]}" for key in _CARD if values[key])


class _Table:
    def __init__(self, lines: Sequence[str], is_archive: bool) -> None:
        self._columns = [name for name in _COLUMNS if is_archive or name != "Archived"]
        first = next((place for place in range(len(lines)) if _is_header(lines, place)), len(lines))
        rows = list(takewhile(lambda place: lines[place].startswith("|"), range(first, len(lines))))
        self.spans = [range(first, rows[-1] + 1)] if rows else []
        self._gap = [] if rows else [""]
        self.records = [self._read(lines[place]) for place in rows[2:]]

    def _read(self, line: str) -> Record:
        first, *cells = (cell.strip() for cell in re.findall(r"\|((?:\\.|[^\\|])*+)", line))
        title, _, link = first.removeprefix("[").rpartition("](")
        texts = zip(("Title", *self._columns), (title, *cells), strict=False)
        record = {key: one_line(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)) for key, text in texts}
        return record | {"Path": posixpath.basename(posixpath.dirname(unquote(link.strip("<>)"))))}

    def _cells(self, record: Record) -> Record:
        summary = record["Summary"]
        if len(summary) > LONGEST_SUMMARY:
            record = record | {"Summary": f"{summary[:LONGEST_SUMMARY]}…"}
        return {key: record[key] or _ABSENT for key in ("Title", *self._columns)}

    def agrees(self, stated: Record, record: Record) -> bool:
        cells, summary = self._cells(record), stated.get("Summary", "")
        # Writers differ by a character or a space in where they cut.
        is_cut = summary.endswith("…") and abs(len(summary) - LONGEST_SUMMARY) <= 2
        if is_cut and record["Summary"].startswith(summary[:-1]):
            cells["Summary"] = summary
        return all(stated.get(key) == value for key, value in cells.items())

    def render(self, records: Sequence[Record]) -> Iterator[str]:
        yield from self._gap
        yield f"| Research | {' | '.join(self._columns)} |"
        yield "|---" * (len(self._columns) + 1) + "|"
        for record in records:
            title, *cells = (
                re.sub(r"[\\|\[\]*_`<]", r"\\\g<0>", text) for text in self._cells(record).values()
            )
            yield f"| [{title}]({quote(record['Path'])}/{MANIFEST}) | {' | '.join(cells)} |"


def _is_header(lines: Sequence[str], place: int) -> bool:
    """By its first word or, if that is translated, by the manifest that its first row links to."""
    first_row = "".join(lines[place + 2 : place + 3])
    is_linked = first_row.startswith("|") and f"/{MANIFEST}" in first_row
    return lines[place].startswith("|") and (is_linked or bool(_HEADER.match(lines[place])))


def _form(path: str, text: str) -> _Cards | _Table:
    lines = lines_of(text)
    is_table = _TABLE_MARKER in text or _HEADER.search(text)
    return _Table(lines, is_archived(path)) if is_table else _Cards(lines)


def _drift(form: _Cards | _Table, records: Sequence[Record]) -> str:
    stated = {record.get("Path", ""): record for record in form.records}
    wanted = {record["Path"]: record for record in records}
    groups = {
        "lacks": [slug for slug in wanted if slug not in stated],
        "has no folder for": [slug for slug in stated if slug not in wanted],
        "is out of date for": [
            slug for slug in wanted if slug in stated and not form.agrees(stated[slug], wanted[slug])
        ],
    }
    problems = [
        f"{verb} {listed([f'`{slug}`' for slug in slugs])}" for verb, slugs in groups.items() if slugs
    ]
    if problems:
        return ", and ".join(problems)
    # Any order will do among researches of the same age.
    is_ordered = [_age(wanted[record["Path"]]) for record in form.records] == list(map(_age, records))
    return "" if is_ordered else "does not list each research once, newest first"


def lint(workspace: Workspace) -> Iterator[Finding]:
    for ledger in workspace.ledgers:
        if not is_named(ledger.path, INDEX):
            continue
        records = _records(workspace, posixpath.dirname(ledger.path))
        if records is not None and (drift := _drift(_form(ledger.path, ledger.files[ledger.path]), records)):
            yield rules.INDEX.at(ledger.path, 1, "", f"The index {drift}.", "Run `shipledger fix`.")
    roots = {posixpath.dirname(one.path): one for one in reversed(workspace.ledgers) if one.document}
    for root, ledger in roots.items() if workspace.whole else ():
        if not named(workspace.source.folder(root), INDEX):
            message = f"There is no {INDEX} beside the research folders."
            yield rules.INDEX.at(ledger.document.manifest.path, 1, "", message, "Run `shipledger fix`.")


def fix(ledger: Ledger, workspace: Workspace) -> Edited:
    root, source = posixpath.dirname(ledger.path), workspace.source
    path = named(source.folder(root), INDEX) or f"{root}/{INDEX}"
    has_own_turn = path != ledger.path and any(one.path == path for one in workspace.ledgers)
    if has_own_turn or not root.endswith("/researches"):
        return Edited({}, "Nothing to fix")
    if (records := _records(workspace, root)) is None:
        raise Refused(f"A research in {root} cannot be read, so its index would be incomplete.")
    text = source.text(path) if source.exists(path) else _NEW
    form = _form(path, text)
    if not _drift(form, records):
        return Edited({}, "Nothing to fix")
    end = len(lines_of(text.rstrip()))
    first, *others = form.spans or [range(end, end)]
    rendered = Splice(first.start, first.stop, list(form.render(records)))
    dropped = (Splice(span.start, span.stop) for span in others)
    return Edited({path: spliced(text, rendered, *dropped)}, f"Render {path} again")
