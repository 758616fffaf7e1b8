"""What a `/ledger` command asks of the ledger."""

import re
from typing import NamedTuple

from shipledger import markers
from shipledger.commands import Command
from shipledger.errors import CouldNotTell
from shipledger.formats import TARGETS
from shipledger.model import Edit, Entry
from shipledger.phrases import listed, quote
from shipledger.policy import lookup
from shipledger.policy.matching import Issue, linked_number
from shipledger.policy.pairing import archived_entries
from shipledger.snapshot import Snapshot

EDITS = ("close", "verify", "demote", "withdraw", "reopen", "add", "track", "fix")
NAMES = (*EDITS, "show", "override", "help")

_ANY_TARGET = "|".join(sorted(TARGETS, key=len, reverse=True))
_LEADING_TARGET = re.compile(rf"(?:(?i:to) )?[^\w\s]* ?({_ANY_TARGET})\b[\s:,]*")
_LONGEST = 5000
_OPTION = r"--(section|target|to|urgency|effort|verified|kind|area|by)[ =](\S+)"
# Before or after the text, and never in it: "pass --verified user to the tool" is prose.
_PARTS = re.compile(
    rf"(?P<before>(?:{_OPTION} ?)*+)(?:--(?:reason|note)[ =])?(?P<text>.*?)(?P<after>(?: {_OPTION})*+)"
)


class Setting(NamedTuple):
    """Where a command was written."""

    author: str
    issue: Issue | None  # None on a pull request.
    repository: str


def addressed(snapshot: Snapshot, rest: str, setting: Setting) -> tuple[Entry, str]:
    """The entry that a command is about, and the rest of its text."""
    first, _, after = rest.partition(" ")
    if entry := lookup.exact(snapshot.entries, first):
        return entry, after
    marker = setting.issue and setting.issue.marker
    # "v2 drops the feature" is a reason, while "a99" alone is a mistyped ID.
    is_id = lookup.looks_like_id(first) and not (after and first.islower())
    if marker and not is_id:
        first, is_id = f"{marker.ledger}:{marker.id}", True
        if entry := lookup.exact(snapshot.entries, first):
            return entry, rest
    if is_id and (archived := lookup.exact(list(archived_entries(snapshot)), first)):
        raise CouldNotTell(
            f"{archived.id} is archived, in {archived.path}. To take it up again, move it back."
        )
    if is_id:
        raise CouldNotTell(
            f"The ledger has no {first}. If it is new on the base branch, update this one first."
        )
    choices = [f"{one.id} ({quote(one.title)})" for one in lookup.ranked(snapshot.entries, rest)]
    hint = f" Did you mean {listed(choices, 'or')}?" if choices else ""
    raise CouldNotTell(f"Put the entry's ID after the command.{hint}")


def edit_of(command: Command, snapshot: Snapshot, setting: Setting) -> tuple[Edit, str]:
    """The edit, and the ledger that it is for if the command says."""
    name, values = command.name, {"author": setting.author}
    if name == "fix":
        return Edit("fix"), ""
    if name == "add":
        return Edit("add", "", _take_target(_take_options(command.rest, values), values), values), ""
    if name == "track":
        issue = _trackable(snapshot, setting)
        body = _take_target(_take_options(command.rest, values), values)
        return Edit("add", "", issue.title, values | {"body": body, "issue": f"#{issue.number}"}), ""
    entry, rest = addressed(snapshot, command.rest, setting)
    _require_one_entry(name, entry, rest, snapshot, setting)
    if name == "verify" and not rest.startswith("--"):
        tier, _, rest = re.sub(r"(?i)^(?:on|by) ", "", rest).partition(" ")
        values["verified"] = tier.rstrip(":,.")
    rest = _take_options(_take_target(rest, values) if name == "demote" else rest, values)
    if name == "verify" and not values.get("verified"):
        raise CouldNotTell("Say how it was checked: `/ledger verify device`, `user`, or `code` with a note.")
    return Edit("close" if name == "verify" else name, entry.id, _unquoted(rest), values), entry.ledger


def _require_one_entry(name: str, entry: Entry, rest: str, snapshot: Snapshot, setting: Setting) -> None:
    if rest and all(lookup.exact(snapshot.entries, word) for word in rest.split()):
        raise CouldNotTell("A command is for one entry. Put each on a line of its own.")
    marker = setting.issue and setting.issue.marker
    is_plain = (
        not rest
        or rest.startswith("--")
        or name == "verify"
        or (name == "demote" and _LEADING_TARGET.match(rest))
    )
    if marker and marker.id != entry.id and not is_plain:
        option = "--reason" if name in ("demote", "withdraw") else "--note"
        raise CouldNotTell(
            f"That could {name} {entry.id}, or be a {option[2:]} to {name} {marker.id}. "
            f"Write `/ledger {name} ID {option} text`."
        )


def _take_options(text: str, values: dict[str, str]) -> str:
    parts = _PARTS.fullmatch(text[:_LONGEST])
    if not parts or len(text) > _LONGEST:
        raise CouldNotTell(f"A command may be {_LONGEST:,} characters long at most.")
    options = re.findall(_OPTION, f"{parts['before']} {parts['after']}")
    values |= {"target" if key == "to" else key: value for key, value in options}
    return parts["text"]


def _take_target(text: str, values: dict[str, str]) -> str:
    """As "later builds are fine" is prose, lower case counts only alone, after "to" or before a colon."""
    is_meant = re.match(r"(?i)to |[\w ]{3,10}:|\w+$", text) and len(text.upper()) == len(text)
    found = _LEADING_TARGET.match(text.upper() if is_meant else text)
    if found and "target" not in values:
        values["target"], text = found[1], text[found.end() :]
    return _unquoted(text)


def _unquoted(text: str) -> str:
    text = re.sub(r"^[-–—:] ", "", text)
    return text[1:-1] if re.fullmatch(r'"[^"]*"|“[^“”]*”', text) else text


def _trackable(snapshot: Snapshot, setting: Setting) -> Issue:
    issue = setting.issue
    if not issue:
        raise CouldNotTell("`/ledger track` makes a row from an issue. On a pull request, use `/ledger add`.")
    if markers.has("dashboard", issue.body):
        raise CouldNotTell("This is the dashboard, which cannot be a row. Use `/ledger add`.")
    linked = (
        one.id
        for one in snapshot.entries
        if one.issue and linked_number(one, setting.repository) == issue.number
    )
    if holder := issue.marker.id if issue.marker else next(linked, None):
        raise CouldNotTell(f"This issue is already tracked, as {holder}.")
    return issue
