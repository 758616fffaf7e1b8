"""Finds rows that have gone stale: by what the files now say, and by their age in git."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from shipledger.errors import CouldNotTell
from shipledger.model import Entry, Evidence
from shipledger.snapshot import Snapshot
from shipledger.sources.git import git, is_shallow

_BLAMED = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$|^author-time (\d+)$", re.M)


class Scan(NamedTuple):
    evidence: list[Evidence]
    ages: dict[Entry, int]  # Days since each open entry's line last changed.
    caveat: str


def scan(root: Path, snapshot: Snapshot, today: date) -> Scan:
    evidence = [one for format_ in snapshot.formats for one in format_.evidence(snapshot.workspace(format_))]
    limits = snapshot.stale_limits
    try:
        is_cut_short = is_shallow(root)
        changed = {path: dict(_changed_on(root, path)) for path in {entry.path for entry in limits}}
    except CouldNotTell:
        return Scan(evidence, {}, "Ages are not checked: the ledger has no git history here.")
    ages = {entry: (today - changed[entry.path].get(entry.line, today)).days for entry in limits}
    evidence += [
        Evidence(entry, "stale", f"unchanged for {ages[entry]} days, over its limit of {days}")
        for entry, days in limits.items()
        if ages[entry] > days
    ]
    caveat = "This clone is shallow, so rows may be older than shown." if is_cut_short else ""
    return Scan(sorted(evidence, key=lambda one: one.entry[:3]), ages, caveat)


def _changed_on(root: Path, path: str) -> Iterator[tuple[int, date]]:
    # Ignoring white space, so that realigning a table makes no row young again.
    blame = git(root, "blame", "--incremental", "--no-textconv", "-w", "--", path)
    dates: dict[bytes, date] = {}
    spans = []
    for commit, first, length, seconds in _BLAMED.findall(blame):
        if commit:
            spans.append((commit, int(first), int(length)))
        else:
            dates[spans[-1][0]] = date.fromtimestamp(int(seconds))
    return ((line, dates[commit]) for commit, first, length in spans for line in range(first, first + length))
