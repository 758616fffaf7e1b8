"""Commands that close a release: archive and promote."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from shipledger.draft import Draft
from shipledger.errors import CouldNotTell, Refused
from shipledger.formats.lines import one_line
from shipledger.formats.unforget.cells import ID_PATTERN
from shipledger.formats.unforget.details import BULLET
from shipledger.formats.unforget.files import archive_path
from shipledger.formats.unforget.header import with_field
from shipledger.formats.unforget.ledger_draft import LedgerDraft
from shipledger.formats.unforget.lint_rows import RELEASE_FIELDS
from shipledger.formats.unforget.rows import Row
from shipledger.model import Edit, Edited
from shipledger.phrases import count, listed

_SHARED = re.compile(rf"(?:\*\*)?\s*(?:[,/&+]|and)\s*[*_`]*{ID_PATTERN}")
_STANDS_ALONE = re.compile(r"\[[^\]]+\]:|[-*+] ")  # A link's definition, or another bullet.
_PROMOTIONS = {"NEXT": "THIS", "LATER": "NEXT"}


def archive(draft: LedgerDraft, edit: Edit) -> Edited:
    ledger = draft.ledger
    faulty = {finding.id for finding in ledger.findings if finding.is_error}
    resolved = [row for row in draft.parsed.rows if not row.entry.unresolved and row.entry.id not in faulty]
    # The format never archives a row that has only a legacy word: nothing says how it was checked.
    rows = [row for row in resolved if "status" in row.status.tokens and row.table.has_header]
    legacy = sum("status" not in row.status.tokens for row in resolved)
    staying = f"; {count(legacy, 'row')} with no status token will stay" if legacy else ""
    if not rows:
        return Edited({}, f"Nothing to archive{staying}")
    # A run that was cut short may have archived some already.
    copied = {(entry.cells, entry.detail) for entry in ledger.archived}
    new = [
        row for row in rows if (row.entry.cells, row.entry.detail) not in copied or _lacks_detail(draft, row)
    ]
    files = {archive_path(ledger.path): _archive_text(draft, new, edit.action)} if new else {}
    for row in rows:
        draft.lines.delete(row.entry.line)
        if span := _own_lines(draft, row):
            is_spaced = not draft.lines[span[0] - 1].strip() and not draft.lines[span[-1] + 1].strip()
            draft.lines.delete(span[0], span[-1] + is_spaced)
    summary = f"Archive {listed([row.entry.id for row in rows])}{staying}"
    return Edited({**files, ledger.path: draft.text}, summary)


def _own_lines(draft: LedgerDraft, row: Row) -> range:
    """The lines of a detail block that are surely this row's alone. What is in doubt stays."""
    detail = row.detail
    if not detail or _SHARED.match(detail.text) or (draft.has_detail_sections and not detail.in_section):
        return range(0)
    following = [draft.lines[line] for line in range(detail.bullet_ends + 1, detail.last_line + 1)]
    is_enclosed = any(BULLET.match(draft.lines[detail.last_line + gap]) for gap in (1, 2))
    is_own = (is_enclosed or all(following)) and not any(map(_STANDS_ALONE.match, following))
    return range(detail.line, (detail.last_line if is_own else detail.bullet_ends) + 1)


def _lacks_detail(draft: LedgerDraft, row: Row) -> bool:
    """An archived row with no block of its own is read with the ledger's, which is about to go."""
    first_line = "".join(draft.lines[line] for line in _own_lines(draft, row)[:1])
    others = (text for path, text in draft.ledger.files.items() if path != draft.ledger.path)
    return not any(first_line in text for text in others)


def _archive_text(draft: LedgerDraft, rows: Sequence[Row], command: str) -> str:
    path, files = draft.ledger.path, draft.ledger.files
    title = f"# {posixpath.splitext(posixpath.basename(path))[0]} archive"
    lines = Draft(files.get(archive_path(path)) or title + ("\r\n" if "\r\n" in files[path] else "\n"))
    gap = [""] if lines[len(lines)].strip() else []
    lines.insert_after(len(lines), [*gap, f"## Archived {draft.today} ({command})", *_archived(draft, rows)])
    return lines.text


def _archived(draft: LedgerDraft, rows: Sequence[Row]) -> Iterator[str]:
    for header, group in groupby(rows, key=lambda row: row.table.line):
        yield from ("", draft.lines[header], draft.lines[header + 1])
        yield from (draft.lines[row.entry.line] for row in group)
    if details := [draft.lines[line] for row in rows for line in _own_lines(draft, row)]:
        yield from ("", draft.detail_heading(""), "", *details)


def promote(draft: LedgerDraft, edit: Edit) -> Edited:
    if draft.parsed.document.tables[0].layout.preset == "Continuous":
        return Edited({}, "Nothing to promote: a Continuous ledger has no releases")
    if not (release := one_line(edit.values.get("release", ""))):
        raise CouldNotTell("Name the release that the team now works toward.")
    fields = draft.parsed.document.fields
    last, toward = (fields.get(name, (0, ""))[1] for name in RELEASE_FIELDS)
    if last.startswith(draft.today) and toward in (release, "TBD"):
        raise Refused("This ledger was already promoted today. Twice would move LATER to THIS.")
    moved = [row for row in draft.parsed.rows if row.entry.unresolved and row.entry.target in _PROMOTIONS]
    for row in moved:
        draft.put_target(row, _PROMOTIONS[row.entry.target])
    # The name in the header can only be the release that has just shipped.
    upcoming = "TBD" if release.lstrip("v") == draft.ledger.milestone.lstrip("v") else release
    _stamp(draft, (f"{draft.today} ({toward})" if toward not in ("", "TBD") else draft.today, upcoming))
    if not re.fullmatch(r"\W*\S*(?: \(\S*\))?\W*", last):
        draft.lines.insert_after(fields[RELEASE_FIELDS[0]][0], [f"**Promoted before:** {last}"])
    archived = archive(draft, edit)
    moves = [
        f"{listed(ids)} to {target}"
        for target in _PROMOTIONS.values()
        if (ids := [row.entry.id for row in moved if _PROMOTIONS[row.entry.target] == target])
    ]
    summary = f"Promote {'; '.join(moves) or 'no rows'}. {archived.summary}. Now shipping toward {upcoming}"
    return Edited({**archived.files, draft.ledger.path: draft.text}, summary)


def _stamp(draft: LedgerDraft, values: Sequence[str]) -> None:
    document, absent = draft.parsed.document, []
    for name, value in zip(RELEASE_FIELDS, values, strict=True):
        if name not in document.fields:
            absent.append(f"**{name}:** {value}")
            continue
        line, _ = document.fields[name]
        draft.lines[line] = with_field(draft.lines[line], name, value)
    present = [document.fields[name][0] for name in RELEASE_FIELDS if name in document.fields]
    titles = [heading.line for heading in document.headings[:1] if re.match(r"# ", heading.text)]
    if absent and present:
        draft.lines.insert_after(present[0], absent)
    elif absent:
        draft.insert_block(titles[0] if titles else document.version_line * bool(document.version), absent)
