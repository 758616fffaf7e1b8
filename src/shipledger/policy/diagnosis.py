"""What doctor finds, and its judgement of the ledgers and their configuration."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from shipledger.formats import FORMATS
from shipledger.formats.starter import most_urgent_target
from shipledger.model import Entry, State, Verdict
from shipledger.phrases import count, listed, quote, suggestion
from shipledger.snapshot import Snapshot

# Leaving these out is the usual reason to have a `ledgers:` list.
_SAMPLE_FOLDERS = {"example", "examples", "fixtures", "test", "testdata", "tests"}


class Outcome(StrEnum):
    OK = "ok"
    MISS = "miss"
    NOTE = "note"  # Worth knowing, but no hole in the gate.
    UNKNOWN = "unknown"  # Asked, and not answered.
    SKIPPED = "skipped"


class Diagnosis(NamedTuple):
    outcome: Outcome
    topic: str
    text: str
    fix: str = ""


def or_else(found: Iterable[Diagnosis], topic: str, fine: str) -> list[Diagnosis]:
    """What was found, led by the good news if none of it is a miss."""
    found = list(found)
    is_fine = all(one.outcome is not Outcome.MISS for one in found)
    return [Diagnosis(Outcome.OK, topic, fine), *found] if is_fine else found


def verdict(found: Sequence[Diagnosis]) -> Verdict:
    outcomes = {one.outcome for one in found}
    if Outcome.MISS in outcomes:
        return Verdict.FAIL
    return Verdict.UNKNOWN if Outcome.UNKNOWN in outcomes else Verdict.PASS


def ledgers(snapshot: Snapshot, discovered: Iterable[str]) -> list[Diagnosis]:
    found = (
        f"Found {listed(list(snapshot.ledgers), most=4)}, with {count(len(snapshot.blockers), 'blocker')}."
    )
    return or_else(
        [*_faults(snapshot), *_left_out(snapshot, discovered), *_ungated(snapshot), *_unused_areas(snapshot)],
        "ledger",
        found,
    )


def _faults(snapshot: Snapshot) -> Iterator[Diagnosis]:
    for finding in snapshot.unreadable:
        yield Diagnosis(
            Outcome.MISS, "ledger", f"{finding.path}:{finding.line}: {finding.message}", finding.fix
        )
    errors = [one for one in snapshot.findings if one.is_error and one not in snapshot.unreadable]
    if errors:
        text = f"A release would fail on {count(len(errors), 'lint error')}."
        yield Diagnosis(Outcome.NOTE, "ledger", text, "Correct what `shipledger lint` reports.")


def _left_out(snapshot: Snapshot, discovered: Iterable[str]) -> Iterator[Diagnosis]:
    for path in discovered:
        if path not in snapshot.ledgers:
            text = f"{path} is a ledger, but the `ledgers:` list leaves it out, so nothing reads it."
            if _SAMPLE_FOLDERS.isdisjoint(path.lower().split("/")):
                quiet = "`gate: false` and `mirror: false` have it only linted"
                fix = f"Add it to `ledgers:` in {snapshot.config.path}. There, {quiet}."
                yield Diagnosis(Outcome.MISS, "left-out", text, fix)
            else:
                yield Diagnosis(Outcome.NOTE, "left-out", text)


def misnamed(entry: Entry) -> Diagnosis:
    """It may be a template or an old copy, so this is only a note."""
    text = f"{entry.path}:{entry.line} is an open {entry.target} row, but its file is not read as a ledger."
    return Diagnosis(Outcome.NOTE, "misnamed", text, "If it should block, list the file under `ledgers:`.")


def _unused_areas(snapshot: Snapshot) -> Iterator[Diagnosis]:
    """An area may simply have no entry yet, so this is only a note."""
    used = {entry.target.casefold() for entry in snapshot.entries} - {""}
    gates = (one.gate for one in snapshot.settings.values() if not FORMATS[one.format].targets)
    for area in dict.fromkeys(area for gate in gates if isinstance(gate, tuple) for area in gate):
        if used and area.casefold() not in used:
            text = f"No entry is in the gated area {quote(area)}."
            yield Diagnosis(Outcome.NOTE, "targets", text, suggestion(area, sorted(used)))


def _ungated(snapshot: Snapshot) -> Iterator[Diagnosis]:
    for path, ledger in snapshot.ledgers.items():
        target = most_urgent_target(ledger)
        urgent = Entry(path, path, 0, "", "", "", State.OPEN, target)
        if target and snapshot.gates(path) and not snapshot.blocks(urgent):
            key = (
                f"the `gate` of {path}"
                if isinstance(snapshot.settings[path].gate, tuple)
                else "`gate.targets`"
            )
            text = f"The {target} rows of {path} block nothing."
            yield Diagnosis(Outcome.MISS, "targets", text, f"Add {target} to {key} in the configuration.")
    if snapshot.ledgers and not any(map(snapshot.gates, snapshot.ledgers)):
        fix = (
            "Give one `gate: true` under `ledgers:` in the configuration, "
            "or start a ledger that gates with `shipledger init --preset standard`."
        )
        yield Diagnosis(Outcome.MISS, "targets", "None of the ledgers can block a release.", fix)
