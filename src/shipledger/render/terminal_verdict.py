"""A judgement and the mirror's steps as text for a terminal or a log."""

from collections.abc import Iterator, Sequence

from click import style

from shipledger.phrases import count
from shipledger.policy.gate import Judgement
from shipledger.policy.mirror import Action, Plan, Step
from shipledger.render import wording
from shipledger.render.terminal import BAR, COLOURS, entries, findings, safe, words
from shipledger.snapshot import Snapshot


def _title(text: str) -> str:
    return style(text, bold=True)


def _list(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield _title(title)
        yield from (f"  {item}" for item in items)
        yield ""


def steps(plan: Plan) -> list[str]:
    return [safe(wording.step_phrase(step, step.marker.id)) for step in plan.steps]


def judgement(judged: Judgement, plan: Plan | None = None) -> Iterator[str]:
    """The verdict comes last, where the eye lands."""
    change, snapshot = judged.comparison, judged.snapshot
    if snapshot:
        if change:
            yield from _list("In this change", list(_changes(judged, snapshot)))
            yield from _list(
                "To note", [words(remark.text, 2000) + _places(remark.places) for remark in change.remarks]
            )
            yield from _list("Loosens the checks", [words(text, 300) for text in change.loosened])
            yield from findings(judged.old_errors, change.base)
        # The release gate has one question to answer, and warnings are not it.
        shown = judged.findings if change else judged.errors
        yield from findings(shown, snapshot)
        if others := len(judged.findings) - len(shown):
            yield f"{count(others, 'warning')} not shown: see `shipledger lint`.\n"
        yield from _list(
            "Blockers left" if change and change.advanced else "Blockers",
            list(entries(judged.blockers, snapshot)),
        )
        yield from _list("Ways forward", [safe(way) for way in wording.ways_forward(judged)])
        yield from _list("On merge, the mirror will", steps(plan) if plan else ())
    text = f"{wording.headline(judged)}: {judged.problem}" if judged.problem else wording.headline(judged)
    yield style(safe(text), fg=COLOURS[judged.verdict], bold=True)


def _changes(judged: Judgement, merged: Snapshot) -> Iterator[str]:
    for change in judged.comparison.changes if judged.comparison else ():
        phrase = words(wording.change_phrase(change, merged))
        yield f"{safe(change.entry.name)} {phrase}: {words(change.title, 240)}"
        if said := wording.quoted_words(change):
            yield f"{BAR} {words(said, 300)}"


def _places(places: Sequence[tuple[str, int]]) -> str:
    return "".join(f"\n  {BAR} {safe(path)}:{line}" for path, line in places)


def progress(step: Step, number: int, total: int) -> str:
    made = f": #{step.issue.number}" if step.action is Action.CREATE and step.issue else ""
    return f"[{number}/{total}] {safe(wording.step_phrase(step, step.marker.id))}{made}"
