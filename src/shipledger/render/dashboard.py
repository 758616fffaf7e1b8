"""The release dashboard: one issue that says whether the release can ship."""

from collections.abc import Mapping

from shipledger import markers
from shipledger.model import Entry, State, Verdict
from shipledger.policy.gate import strict
from shipledger.policy.mirror import Plan
from shipledger.render import wording
from shipledger.render.comment import Section, entry_item, findings_section, fit
from shipledger.render.inert import inline
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot

KIND = "dashboard"
TITLE = "Release dashboard"
_LARGEST = 45_000  # Leaves room for what people add.


def region(snapshot: Snapshot, plan: Plan, stale: Mapping[Entry, int], links: Links) -> str:
    judgement, numbers = strict(snapshot), plan.numbers
    mirrored = plan.matching.issues if plan.matching else {}
    closed = [entry for entry in snapshot.blockers if entry in mirrored and not mirrored[entry].is_open]
    owed = [entry for entry in snapshot.entries if entry.state is State.OWED]

    def section(
        title: str, entries: list[Entry], rank: int, notes: Mapping[Entry, str] | None = None
    ) -> Section:
        items = (
            entry_item(entry, snapshot, numbers, links) + (notes or {}).get(entry, "") for entry in entries
        )
        return Section(title, items, len(entries), rank)

    opening = [f"## {wording.SIGNS[judgement.verdict]} {inline(wording.headline(judgement))}"]
    if releases := sorted({ledger.milestone for ledger in snapshot.ledgers.values()} - {""}):
        opening.append(f"Shipping toward {inline(', '.join(releases))}.")
    ages = {entry: f" · unchanged for over {days} days" for entry, days in stale.items()}
    sections = [
        section("Blockers", snapshot.blockers, 1),
        findings_section("Errors", judgement.errors, links, 2),
        section("Issue closed, but the row still blocks", closed, 3),
        section("Fixed, and owing a check", owed, 4),
        section("Stale", list(stale), 5, ages),
    ]
    return _framed(fit(opening, sections, _LARGEST))


def untold(problem: str) -> str:
    return _framed(f"## {wording.SIGNS[Verdict.UNKNOWN]} Could not tell\n\n{inline(problem)}")


def _framed(text: str) -> str:
    footer = "<sub>Kept up to date from the ledger. Close this issue to stop that.</sub>"
    return f"{markers.write(KIND)}\n{text}\n\n{footer}\n{markers.END}"
