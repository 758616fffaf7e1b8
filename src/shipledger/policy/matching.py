"""Which issue stands for which entry. Identity is the ledger and the ID, never the wording."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from shipledger.markers import Marker, digest
from shipledger.model import NOTHING, Entry, Ledger
from shipledger.phrases import listed
from shipledger.policy.pairing import archived_entries
from shipledger.snapshot import Snapshot


class Issue(NamedTuple):
    number: int
    title: str = ""
    body: str = ""
    is_open: bool = True
    labels: tuple[str, ...] = ()
    milestone: str = ""
    marker: Marker | None = None  # Only a trusted one. With no ledger, it is a guess from the title.
    comment: int = 0  # The comment that holds the marker, on an issue that a person opened.
    stranger: str = ""  # Another bot that seems to have mirrored it. Its word is neither taken nor ignored.
    author: str = ""
    is_displaced: bool = False  # The entry that now has the ID in its marker is another one.


class Matching(NamedTuple):
    issues: dict[Entry, Issue]
    duplicates: list[tuple[Issue, Issue]]  # Each with the issue that is kept.
    vanished: list[Issue]  # Open, and their entry is nowhere.
    held: set[Entry]  # Entries that must not get a new issue.
    doubts: list[str]


def linked_number(entry: Entry, repository: str) -> int | None:
    link = re.fullmatch(rf"(?i)(?:#|https?://\S*/{re.escape(repository)}/issues/)(\d{{1,12}})", entry.issue)
    return int(link[1]) if link else None


def successor(gone: Ledger, new: Iterable[Ledger]) -> str:
    """The path that a ledger has moved to: the one new ledger that has some of its entries."""
    had = {(entry.id, entry.title) for entry in gone.entries}
    heirs = [
        ledger.path
        for ledger in new
        if any((entry.id, entry.title) in had for entry in (*ledger.entries, *ledger.archived))
    ]
    return heirs[0] if len(heirs) == 1 else ""


def match(
    snapshot: Snapshot, issues: Iterable[Issue], repository: str = "", moves: Mapping[str, str] = NOTHING
) -> Matching:
    """`moves` holds the new path of each ledger that is known to have moved."""
    found = Matching({}, [], [], set(), [])
    by_number = {issue.number: issue for issue in sorted(issues)}
    rows: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in snapshot.entries:
        rows[entry.ledger, entry.id].append(entry)
    # A live row wins over its namesake in the archive, and the latest archived one over the rest.
    rows = {(entry.ledger, entry.id): [entry] for entry in archived_entries(snapshot)} | rows

    links = _links(snapshot, by_number, repository)
    kept: dict[tuple[str, str], Issue] = {}
    for issue in by_number.values():
        if issue.marker and issue.marker.ledger and not issue.marker.duplicate and not issue.is_displaced:
            moved = (moves.get(issue.marker.ledger, ""), issue.marker.id)
            first = kept.setdefault(moved if moved in rows else (issue.marker.ledger, issue.marker.id), issue)
            if first is not issue:
                found.duplicates.append((issue, first))
    for key, entries in rows.items():
        if len(entries) > 1 or not key[1]:
            _hold_misnumbered(found, snapshot, entries)
        elif key in kept:
            found.issues[entries[0]] = kept[key]
    orphans = [issue for key, issue in kept.items() if key not in rows]
    orphans += [
        issue
        for issue in by_number.values()
        if issue.is_displaced or (issue.marker and not issue.marker.ledger)
    ]
    _follow_moves(found, snapshot, rows, orphans)
    _follow_links(found, snapshot, links, by_number)
    for entry, issue in list(found.issues.items()):
        if issue.stranger:
            del found.issues[entry]
            found.held.add(entry)
            found.doubts.append(
                f"#{issue.number} mirrors {entry.id}, but {issue.stranger} wrote it. "
                "To take it over, list that bot under mirror.authors."
            )
    return found


def _hold_misnumbered(found: Matching, snapshot: Snapshot, entries: Sequence[Entry]) -> None:
    found.held.update(entries)
    if any(map(snapshot.mirrors, entries)):
        entry = entries[0]
        fault = (
            f"{entry.id} is the ID of {len(entries)} rows"
            if entry.id
            else f"The row on line {entry.line} has no ID"
        )
        found.doubts.append(f"{fault} in {entry.ledger}, so the mirror waits until that is put right.")


def _follow_moves(
    found: Matching, snapshot: Snapshot, rows: Mapping[tuple[str, str], list[Entry]], orphans: Sequence[Issue]
) -> None:
    if not orphans:
        return
    by_id: dict[str, list[Entry]] = defaultdict(list)
    by_title: dict[str, list[Entry]] = defaultdict(list)
    for entries in rows.values():
        for entry in entries:
            if entry not in found.issues:
                by_id[entry.id].append(entry)
                if snapshot.mirrors(entry):
                    by_title[digest(entry.title)].append(entry)

    exact: dict[Issue, list[Entry]] = {}
    loose: dict[Issue, list[Entry]] = {}
    for issue in orphans:
        marker = issue.marker
        assert marker
        namesakes = by_id[marker.id]
        if not marker.ledger:
            namesakes = [entry for entry in namesakes if snapshot.mirrors(entry) or issue.is_open]
        if same := [entry for entry in namesakes if digest(entry.title) == marker.title]:
            exact[issue] = same
        elif marker.blocking:
            # An ID alone is too weak to close an issue on, so only a blocker may match by it.
            titled = by_title[marker.title]
            renumbered = [entry for entry in titled if entry.ledger != marker.ledger]
            loose[issue] = (
                titled if issue.is_displaced else [*renumbered, *filter(snapshot.mirrors, namesakes)]
            )
    for options in (exact, loose):
        _settle(
            found,
            {issue: [e for e in entries if e not in found.issues] for issue, entries in options.items()},
        )


def _settle(found: Matching, options: Mapping[Issue, list[Entry]]) -> None:
    claims: dict[Entry, list[Issue]] = defaultdict(list)
    for issue, entries in options.items():
        for entry in entries:
            claims[entry].append(issue)
    for issue, entries in options.items():
        if len(entries) == 1 and len(claims[entries[0]]) == 1 and entries[0] not in found.held:
            found.issues[entries[0]] = issue
        elif entries:
            found.held.update(entries)
            places = listed([f"{entry.id} in {entry.ledger}" for entry in entries], "or")
            found.doubts.append(
                f"#{issue.number} may now be {places}. As that is not certain, nothing is opened or closed. "
                "Set the ledger and id in its hidden marker."
            )
        elif issue.is_open and not issue.stranger and issue.marker and issue.marker.ledger:
            found.vanished.append(issue)


def _links(snapshot: Snapshot, issues: Mapping[int, Issue], repository: str) -> dict[int, list[Entry]]:
    links: dict[int, list[Entry]] = defaultdict(list)
    for entry in snapshot.entries:
        number = linked_number(entry, repository) if entry.issue and snapshot.tracks(entry) else None
        if number and number in issues:
            links[number].append(entry)
    return links


def _follow_links(
    found: Matching, snapshot: Snapshot, links: Mapping[int, list[Entry]], issues: Mapping[int, Issue]
) -> None:
    """Several entries may link one issue. It passes from each to the next, and closes with the last."""
    holders = {issue.number: entry for entry, issue in found.issues.items()}

    def claim(entry: Entry) -> tuple[bool, bool]:
        return snapshot.mirrors(entry), entry.unresolved

    for number, entries in links.items():
        holder, issue = holders.get(number), issues[number]
        if issue.marker and not issue.comment:
            continue  # The mirror opened it for another entry, so the link is only a reference.
        waiting = [entry for entry in entries if entry not in found.issues and entry not in found.held]
        heir = max(waiting, key=claim, default=None)
        if heir and (not holder or claim(heir) > claim(holder)):
            if holder:
                del found.issues[holder]
            if issue in found.vanished:
                found.vanished.remove(issue)
            found.issues[heir] = issue
        found.held.update(waiting)
