"""What a `/ledger` command asks of the ledger."""

import re
from typing import NamedTuple

from shipledger.commands import Command
from shipledger.errors import CouldNotTell
from shipledger.formats import TARGETS
from shipledger.model import Edit, Entry
from shipledger.phrases import listed, quote
from shipledger.policy import lookup
from shipledger.policy.matching import Issue, linked_number
from shipledger.snapshot import Snapshot

EDITS = ("close", "verify", "demote", "withdraw", "reopen", "add", "track", "fix")
NAMES = (*EDITS, "show", "override", "help")

_ANY_TARGET = "|".join(sorted(TARGETS, key=len, reverse=True))
_LEADING_TARGET = re.compile(rf"(?:(?i:to) )?[^\w\s]* ?({_ANY_TARGET})\b[\s:,–—-]*")
_OPTION = re.compile(r"(?<!\S)--(section|target|to|urgency|effort|verified|kind|area|by)[ =](\S+)")
_TEXT_OPTION = re.compile(r"(?<!\S)--(?:reason|note)[ =]")


class Setting(NamedTuple):
    """Where a command was written."""

    author: str
    issue: Issue | None  # None on a pull request.
    repository: str


def addressed(snapshot: Snapshot, rest: str, setting: Setting) -> tuple[Entry, str]:
    """The entry that a command is about, and the rest of its text."""
    first, _, after = rest.partition(" ")
    if entry := lookup.exact(snapshot.entries, first):
        return entry, after.lstrip("-–—: ")
    marker = setting.issue and setting.issue.marker
    if marker and not lookup.looks_like_id(first):
        first = f"{marker.ledger}:{marker.id}"
        if entry := lookup.exact(snapshot.entries, first):
            return entry, rest
    if lookup.looks_like_id(first):
        raise CouldNotTell(
            f"The ledger has no {first}. If it is new on the base branch, update this one first."
        )
    choices = [f"{one.id} ({quote(one.title)})" for one in lookup.ranked(snapshot.entries, rest)]
    hint = f" Did you mean {listed(choices, 'or')}?" if choices else ""
    raise CouldNotTell(f"Put the entry's ID after the command.{hint}")


def edit_of(command: Command, snapshot: Snapshot, setting: Setting) -> tuple[Edit, str]:
    """The edit, and the ledger that it is for if the command says."""
    name = command.name
    values = {"author": setting.author}
    values |= {"target" if key == "to" else key: value for key, value in _OPTION.findall(command.rest)}
    rest = " ".join(_TEXT_OPTION.sub("", _OPTION.sub("", command.rest)).split())
    if name == "fix":
        return Edit("fix"), ""
    if name == "add":
        return Edit("add", "", _take_target(rest, values, any_case=False), values), ""
    if name == "track":
        issue = _trackable(snapshot, setting)
        values |= {"body": _take_target(rest, values, any_case=True), "issue": f"#{issue.number}"}
        return Edit("add", "", issue.title, values), ""
    entry, rest = addressed(snapshot, rest, setting)
    if name == "verify" and "verified" not in values:
        tier, _, rest = re.sub(r"(?i)^(?:on|by) ", "", rest).partition(" ")
        if not tier:
            raise CouldNotTell(
                "Say how it was checked: `/ledger verify device`, `user`, or `code` with a note."
            )
        values["verified"] = tier.rstrip(":,.")
    if name == "demote":
        # "this is minor" is a reason, not a Target.
        rest = _take_target(
            rest, values, any_case=bool(re.match(r"(?i)to |next |later |someday ", f"{rest} "))
        )
    return Edit("close" if name == "verify" else name, entry.id, _unquoted(rest), values), entry.ledger


def _take_target(text: str, values: dict[str, str], any_case: bool) -> str:
    found = _LEADING_TARGET.match(text.upper() if any_case and len(text.upper()) == len(text) else text)
    if not found or "target" in values:
        return _unquoted(text)
    values["target"] = found[1]
    return _unquoted(text[found.end() :])


def _unquoted(text: str) -> str:
    text = text.lstrip("-–—: ")
    return text[1:-1] if re.fullmatch(r'"[^"]*"|“[^“”]*”', text) else text


def _trackable(snapshot: Snapshot, setting: Setting) -> Issue:
    issue = setting.issue
    if not issue:
        raise CouldNotTell("`/ledger track` makes a row from an issue. On a pull request, use `/ledger add`.")
    linked = (
        one.id
        for one in snapshot.entries
        if one.issue and linked_number(one, setting.repository) == issue.number
    )
    if holder := issue.marker.id if issue.marker else next(linked, None):
        raise CouldNotTell(f"This issue is already tracked, as {holder}.")
    return issue
