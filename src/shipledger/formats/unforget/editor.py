"""Routes an edit to the code that makes it."""

from datetime import date

from shipledger.formats.base import Workspace
from shipledger.formats.unforget import edit_preset, edit_release, edit_repair, edit_row
from shipledger.formats.unforget.ledger_draft import LedgerDraft
from shipledger.model import Edit, Edited, Ledger

_WHOLE_LEDGER = {
    "archive": edit_release.archive,
    "promote": edit_release.promote,
    "convert": edit_preset.convert,
}


def edit(ledger: Ledger, asked: Edit, workspace: Workspace, today: date) -> Edited:
    if asked.action == "fix":
        others = [other for other in workspace.ledgers if other is not ledger and not other.unreadable]
        return edit_repair.fix(ledger, others, today)
    draft = LedgerDraft(ledger, today)
    if asked.action in _WHOLE_LEDGER:
        return _WHOLE_LEDGER[asked.action](draft, asked)
    row_id, summary = (edit_row.add if asked.action == "add" else edit_row.change)(draft, asked)
    return Edited({ledger.path: draft.text}, summary, row_id)
