"""Reads a research folder into entries, and lints it."""

from collections.abc import Mapping

from shipledger.formats.lines import conflict, lines_of, linked_issue, shown
from shipledger.formats.research import artifacts, lint, requirements, rules
from shipledger.formats.research.files import INDEX, LOG, MANIFEST, is_named, named
from shipledger.formats.research.folder import Folder
from shipledger.formats.research.items import Item
from shipledger.model import Entry, Finding, Ledger, State
from shipledger.phrases import shorten

_LONGEST_TITLE = 160


def read(path: str, files: Mapping[str, str]) -> Ledger:
    conflicts = (
        conflict(file, shown(lines_of(text)).lines) for file, text in files.items() if "<<<<<<<" in text
    )
    ledger = Ledger(path, "research", files, unreadable=next(filter(None, conflicts), None))
    if is_named(path, INDEX):
        return ledger
    if not (manifest := named(files, MANIFEST)):
        return ledger._replace(findings=(_no_manifest(path, files),))
    folder = Folder(path, files, manifest)
    statuses = {adr.item: adr.status for adr in folder.adrs}
    entries = tuple(_entry(folder, item, statuses.get(item, "")) for item in folder.items.values())
    findings = (*lint.lint(folder), *requirements.lint(folder), *artifacts.lint(folder))
    return ledger._replace(entries=entries, findings=() if ledger.unreadable else findings, document=folder)


def _no_manifest(path: str, files: Mapping[str, str]) -> Finding:
    if log := named(files, LOG):
        message = f"This exploration is unfinished: it has a log, and no {MANIFEST} yet."
        return rules.UNFINISHED.at(log, 1, "", message, "Save it when it is ready.")
    message = f"This folder has no {MANIFEST}, so it is not read as a research."
    return rules.NO_MANIFEST.at(next(iter(files), path), 1, "", message, "Add one, or move the folder.")


def _entry(folder: Folder, item: Item, stated: str) -> Entry:
    fate, note = item.fate, ""
    if item.prefix != "OQ":
        status, state = stated or fate or "active", State.RECORD
    elif fate:
        status, state = fate, State.WITHDRAWN if fate == "withdrawn" else State.DONE
    elif folder.standing:
        status, state, note = folder.standing, State.WITHDRAWN, f"Its research is {folder.standing}."
    else:
        status, state = "open", State.OPEN
    return Entry(
        ledger=folder.path,
        path=item.path,
        line=item.line,
        id=item.id,
        title=shorten(item.text, _LONGEST_TITLE),
        status=status,
        state=state,
        note=note,
        detail=item.text if len(item.text) > _LONGEST_TITLE else "",
        columns=("Research",),
        cells=(folder.manifest.title or folder.slug,),
        issue=linked_issue(item.text),
    )
