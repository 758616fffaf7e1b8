"""Commands that close a release: archive and promote."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from shipledger.draft import Draft
from shipledger.errors import CouldNotTell, Refused
from shipledger.formats.unforget.files import archive_path
from shipledger.formats.unforget.ledger_draft import LedgerDraft
from shipledger.formats.unforget.lint_rows import RELEASE_FIELDS
from shipledger.formats.unforget.row_text import one_line
from shipledger.formats.unforget.rows import Row
from shipledger.model import Edit, Edited
from shipledger.phrases import count, listed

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
        if detail := row.detail:
            is_spaced = (
                not draft.lines[detail.line - 1].strip() and not draft.lines[detail.last_line + 1].strip()
            )
            draft.lines.delete(detail.line, detail.last_line + is_spaced)
    summary = f"Archive {listed([row.entry.id for row in rows])}{staying}"
    return Edited({**files, ledger.path: draft.text}, summary)


def _lacks_detail(draft: LedgerDraft, row: Row) -> bool:
    """An archived row with no block of its own is read with the ledger's, which is about to go."""
    first_line = draft.lines[row.detail.line] if row.detail else ""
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
    if details := [row.detail for row in rows if row.detail]:
        yield from ("", draft.detail_heading(""), "")
        yield from (draft.lines[line] for one in details for line in range(one.line, one.last_line + 1))


def promote(draft: LedgerDraft, edit: Edit) -> Edited:
    if draft.parsed.document.tables[0].layout.preset == "Continuous":
        return Edited({}, "Nothing to promote: a Continuous ledger has no releases")
    if not (release := one_line(edit.values.get("release", ""))):
        raise CouldNotTell("Name the release that the team now works toward.")
    fields = draft.parsed.document.fields
    last, toward = (fields.get(name, (0, ""))[1] for name in RELEASE_FIELDS)
    if last.startswith(draft.today) and (toward == release or (toward == "TBD" and release in last)):
        raise Refused(
            f"This ledger was already promoted for {release} today. Twice would move LATER to THIS."
        )
    moved = [row for row in draft.parsed.rows if row.entry.unresolved and row.entry.target in _PROMOTIONS]
    for row in moved:
        draft.put_target(row, _PROMOTIONS[row.entry.target])
    # The name in the header can only be the release that has just shipped.
    upcoming = "TBD" if release.lstrip("v") == draft.ledger.milestone.lstrip("v") else release
    _stamp(draft, (f"{draft.today} ({toward})" if toward not in ("", "TBD") else draft.today, upcoming))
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
        line, old = document.fields[name]
        head, _, tail = (
            draft.lines[line].rpartition(old) if old else (draft.lines[line].rstrip() + " ", "", "")
        )
        draft.lines[line] = head + value + tail
    present = [document.fields[name][0] for name in RELEASE_FIELDS if name in document.fields]
    titles = [heading.line for heading in document.headings[:1] if re.match(r"# ", heading.text)]
    if absent and present:
        draft.lines.insert_after(present[0], absent)
    elif absent:
        draft.insert_block(titles[0] if titles else document.version_line * bool(document.version), absent)
