"""A judgement as markdown: the pull request's comment, the step summary and the check's summary."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shipledger import markers
from shipledger.model import Entry, Finding, Remark, Severity, Verdict
from shipledger.phrases import count
from shipledger.policy.changes import Change
from shipledger.policy.gate import Judgement, Override, Why
from shipledger.policy.mirror import Plan
from shipledger.render import wording
from shipledger.render.graph import mermaid
from shipledger.render.inert import code, inline
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot

KIND = "comment"
LARGEST = 60_000  # Bytes. GitHub takes 65,535.
SHOWN = 7  # Of a long list. The rest is folded.
NOTHING_TO_SAY = "### ✅ Passes\n\nWhat this comment said no longer applies: there is nothing to report."
NO_LEDGER = "### No ledger\n\nWhat this comment said no longer applies: the base branch has no ledger."

_SIGNS = {Severity.ERROR: "❌", Severity.WARNING: "⚠️", Severity.NOTE: "ℹ️"}


class Section(NamedTuple):
    title: str
    items: Iterator[str]  # Rendered only as far as there is room.
    total: int
    rank: int  # The lowest is the last to be cut.


def has_news(judgement: Judgement, plan: Plan) -> bool:
    change = judgement.comparison
    if judgement.verdict is not Verdict.PASS or judgement.findings or plan.steps or not change:
        return True
    lists_blockers = judgement.why not in (Why.CLEAR, Why.GATE_OFF)
    return bool(lists_blockers or change.changes or change.remarks or change.loosened)


def comment(judgement: Judgement, plan: Plan, links: Links) -> str:
    text = summary(judgement, plan, links) if has_news(judgement, plan) else NOTHING_TO_SAY
    return f"{markers.write(KIND)}\n{text}"


def summary(judgement: Judgement, plan: Plan, links: Links) -> str:
    parts = [f"### {wording.SIGNS[judgement.verdict]} {inline(wording.headline(judgement))}"]
    if judgement.problem:
        parts.append(inline(judgement.problem))
    if judgement.comparison and judgement.comparison.loosened:
        loosened = inline("; ".join(judgement.comparison.loosened))
        parts.append(f"> [!WARNING]\n> This change loosens the checks once it merges: {loosened}.")
    return fit(parts, list(_sections(judgement, plan, links)))


def fit(opening: list[str], sections: Sequence[Section], largest: int = LARGEST) -> str:
    sections = [section for section in sections if section.total]
    room = largest - len("".join(opening).encode()) - 200 * len(sections)
    kept: dict[int, list[str]] = {}
    for place in sorted(range(len(sections)), key=lambda place: sections[place].rank):
        kept[place] = []
        # Each section still to come keeps enough to show its first lines.
        reserve = 1500 * (len(sections) - len(kept))
        for item in sections[place].items:
            if len(item.encode()) >= room - reserve:
                break
            kept[place].append(item)
            room -= len(item.encode()) + 1
    return "\n\n".join(
        [*opening, *(_section(section, kept[place]) for place, section in enumerate(sections))]
    )


def _section(section: Section, items: list[str]) -> str:
    if left_out := section.total - len(items):
        items = [*items, f"- … and {left_out} more, left out for size."]
    # An item of several lines quotes a reason or a claim, and is never folded away.
    quoting = max((place for place, item in enumerate(items, 1) if "\n" in item), default=0)
    shown = max(SHOWN, quoting) if len(items) > SHOWN + 3 else len(items)
    text = "\n".join([f"**{section.title}**\n", *items[:shown]])
    if folded := "\n".join(items[shown:]):
        text += f"\n\n<details><summary>{section.total - shown} more</summary>\n\n{folded}\n\n</details>"
    return text


def _sections(judgement: Judgement, plan: Plan, links: Links) -> Iterator[Section]:
    change, snapshot = judgement.comparison, judgement.snapshot
    if not snapshot:
        return
    overrides = [_override(one, judgement) for one in judgement.standing.overrides]
    yield Section("Override", iter(overrides), len(overrides), 0)
    ways = [f"- {inline(way)}" for way in wording.ways_forward(judgement)]
    yield Section("Ways forward", iter(ways), len(ways), 0)
    others = [finding for finding in judgement.findings if not finding.is_error]
    yield findings_section("New errors" if change else "Errors", judgement.errors, links, 2)
    yield findings_section("Errors already on the base branch", judgement.old_errors, links, 2, at_base=True)
    if change:
        made = change.changes
        yield Section("In this change", (_change(one, snapshot, links) for one in made), len(made), 3)
        yield Section(
            "To note", (_remark(remark, links) for remark in change.remarks), len(change.remarks), 5
        )
    yield findings_section("New warnings" if change else "Warnings", others, links, 6)
    blockers, numbers = judgement.blockers, plan.numbers
    rows = (entry_item(entry, snapshot, numbers, links) for entry in blockers)
    yield Section("Blockers left" if change and change.advanced else "Blockers", rows, len(blockers), 1)
    steps = (f"- {wording.step_phrase(step, inline(step.marker.id))}" for step in plan.steps)
    yield Section("On merge, the mirror will", steps, len(plan.steps), 4)


def _override(override: Override, judgement: Judgement) -> str:
    ids = inline(", ".join(entry_id for _, entry_id in override.blockers))
    reason = inline(override.reason, 500)
    text = f"- {code(override.by)} let this past {ids} on {inline(override.at)}: “{reason}”"
    return text if judgement.why is Why.OVERRIDDEN else f"{text} It is void while other blockers stand."


def findings_section(
    title: str, findings: Sequence[Finding], links: Links, rank: int, at_base: bool = False
) -> Section:
    def item(finding: Finding) -> str:
        place = _place(finding.path, finding.line, links, at_base or finding.on_base)
        text = f"{inline(finding.message)} {inline(finding.fix)}"
        return f"- {_SIGNS[finding.severity]} {place} {text} (`{finding.rule}`)"

    return Section(title, map(item, findings), len(findings), rank)


def _place(path: str, line: int, links: Links, at_base: bool = False) -> str:
    return f"[{code(f'{path}:{line}')}]({links.line(path, line, at_base)})"


def _name(entry: Entry, snapshot: Snapshot, links: Links, at_base: bool = False) -> str:
    name = f"[**{inline(entry.name)}**]({links.line(entry.path, entry.line, at_base)})"
    return f"{name} in {code(entry.ledger)}" if len(snapshot.ledgers) > 1 else name


def entry_item(entry: Entry, snapshot: Snapshot, numbers: Mapping[Entry, int], links: Links) -> str:
    issue = f" · #{numbers[entry]}" if numbers.get(entry, 0) > 0 else ""
    status = "" if entry.status == "open" else f" · _{inline(wording.status(entry), 40)}_"
    return f"- {_name(entry, snapshot, links)} {inline(entry.title, 110)}{status}{issue}"


def _change(change: Change, merged: Snapshot, links: Links) -> str:
    entry, words = change.entry, wording.quoted_words(change)
    name = _name(entry, merged, links, at_base=change.entry is change.before)
    item = f"- {name} {inline(wording.change_phrase(change, merged))}: {inline(change.title)}"
    return f"{item}\n  > “{inline(words, 600)}”" if words else item


def _remark(remark: Remark, links: Links) -> str:
    places = [_place(path, line, links) for path, line in remark.places[:20]]
    if len(remark.places) > 20:
        places.append(f"and {count(len(remark.places) - 20, 'other place')}")
    item = " ".join(filter(None, (f"- {inline(remark.text)}", ", ".join(places))))
    return f"{item}\n\n{mermaid(remark.nodes, remark.edges)}\n" if remark.nodes else item
