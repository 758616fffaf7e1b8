"""What a change may not do to a research: rewrite its logs, or drop or reuse an ID."""

import re
from collections.abc import Iterator, Sequence

from shipledger.formats.base import Workspace
from shipledger.formats.lines import lines_of
from shipledger.formats.research import rules
from shipledger.formats.research.files import LOG, named
from shipledger.formats.research.folder import Folder
from shipledger.formats.research.items import ID, Item
from shipledger.formats.research.requirements import words
from shipledger.model import Finding, Ledger
from shipledger.phrases import is_unrelated
from shipledger.rules import ID_REUSED

_APPEND = "Restore it, and add the correction at the end."
_CUT = re.compile(r"\[(?:…|\.\.\.)\]")
_GIVEN_UP = re.compile(r"(?i)withdr[ae]w|dropped|removed|demoted|superseded")


def lint(before: Workspace, after: Workspace) -> Iterator[Finding]:
    now = {ledger.path: ledger for ledger in after.ledgers}
    earlier = {ledger.path for ledger in before.ledgers}
    arrived = [ledger for ledger in after.ledgers if ledger.path not in earlier and ledger.document]
    for old in before.ledgers:
        new = now.get(old.path) or _moved(old, arrived)
        if old.unreadable or (new and new.files == old.files):
            continue
        if new:
            yield from _log(old, new)
        if old.document and new and new.document:
            yield from _sessions(old.document, new.document)
            yield from _ids(old.document, new.document)
        elif old.document and not after.source.exists(path := old.document.manifest.path):
            fix = "Keep it, with `Lifecycle: superseded`, or move it to the archive."
            yield rules.NO_MANIFEST.at(path, 1, "", "This research is deleted.", fix)._replace(on_base=True)


def _moved(old: Ledger, arrived: Sequence[Ledger]) -> Ledger | None:
    def names(folder: Folder) -> set[object]:
        return {folder.slug, (folder.manifest.title, folder.manifest.value("Created"))}

    return next((one for one in arrived if old.document and names(one.document) & names(old.document)), None)


def _log(old: Ledger, new: Ledger) -> Iterator[Finding]:
    was, now = named(old.files, LOG), named(new.files, LOG)
    if was and not now:
        yield rules.LOG.at(was, 1, "", f"{LOG} is deleted.", "Restore it.")._replace(on_base=True)
    elif was and (line := _rewritten(lines_of(old.files[was]), lines_of(new.files[now]))):
        yield rules.LOG.at(now, line, "", f"{LOG} is rewritten from here on.", _APPEND)


def _sessions(old: Folder, new: Folder) -> Iterator[Finding]:
    was, now = old.manifest, new.manifest
    if now.sessions is not None and (line := _rewritten(was.text(was.sessions), now.text(now.sessions))):
        message = "An earlier session is rewritten from here on."
        yield rules.LOG.at(now.path, now.sessions.start + line, "", message, _APPEND)


def _rewritten(old: Sequence[str], new: Sequence[str]) -> int:
    """The line from which `new` is not `old` with more added, or 0. Re-wrapping is no change.

    Nor is `[…]` in place of part of a line, with a line of explanation: that is how a secret is removed.
    """
    was = [(word, line) for line, text in enumerate(old) for word in words(text).split()]
    kept = 0
    may_explain = False
    for number, text in enumerate(new, 1):
        if kept == len(was):
            return 0
        first, *after_cuts = (words(part).split() for part in _CUT.split(text))
        whole = words(text).split()
        if [word for word, _ in was[kept : kept + len(whole)]] == whole[: len(was) - kept] and not (
            after_cuts and not _CUT.search(old[was[kept][1]])
        ):
            kept = min(kept + len(whole), len(was))
        elif after_cuts and _is_cut(old[was[kept][1]], first, after_cuts[-1]):
            line, may_explain = was[kept][1], True
            while kept < len(was) and was[kept][1] == line:
                kept += 1
        elif may_explain:
            may_explain = False
        else:
            return number
    return 0 if kept == len(was) else max(len(new), 1)


def _is_cut(line: str, start: list[str], end: list[str]) -> bool:
    whole = words(line).split()
    return whole[: len(start)] == start and whole[len(whole) - len(end) :] == end


def new_sessions(old: Folder, new: Folder) -> list[str]:
    """The lines that a change adds to the sessions, without their markup."""
    logged = {old.manifest.shown[place].strip() for place in old.manifest.sessions or ()}
    lines = (new.manifest.shown[place].strip() for place in new.manifest.sessions or ())
    return [line.lstrip("#- ") for line in lines if line and line not in logged]


def _ids(old: Folder, new: Folder) -> Iterator[Finding]:
    logged = old.manifest.text(old.manifest.sessions)
    explained = set(ID.findall("\n".join(new_sessions(old, new))))
    given_up = {name for line in logged if _GIVEN_UP.search(line) for name in ID.findall(line)}
    summarised = {item.id for item in new.summarised}
    # An item may leave the summary for the findings, if a new session says so.
    left = {item.id for item in old.summarised if item.prefix != "ADR"} - summarised - explained
    for name, was in old.items.items():
        if name not in new.items or (name in left and new.manifest.summary is not None):
            fix = "Put it back, marked superseded or withdrawn, and name what replaces it."
            yield rules.DROPPED.at(was.path, was.line, name, f"{name} is removed.", fix)._replace(
                on_base=True
            )
    for name, now in new.items.items():
        holder = old.items.get(name)
        if not holder and name in given_up:
            message, fix = (
                f"{name} was given up in an earlier session.",
                "Give this item the next free number.",
            )
        elif holder and _is_another(holder, now) and (name in summarised or now.prefix == "ADR"):
            if name in explained and not holder.fate:
                continue
            message = f"{name} now stands for something else."
            fix = "Keep the old item and renumber this one, or name the change in a new session."
        else:
            continue
        yield ID_REUSED.at(now.path, now.line, name, message, fix)


def _is_another(was: Item, now: Item) -> bool:
    return not now.fate and is_unrelated(was.text, now.text, ignored=("sourc", "state", "infer"))
