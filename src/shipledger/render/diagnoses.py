"""What doctor finds, and what init leaves to do, as text for a terminal."""

from collections.abc import Iterator, Sequence

from click import style

from shipledger.model import Verdict
from shipledger.phrases import count
from shipledger.policy.diagnosis import Diagnosis, Outcome, verdict
from shipledger.render.terminal import COLOURS, safe

_COLOURS = {Outcome.OK: "green", Outcome.MISS: "red", Outcome.UNKNOWN: "yellow"}
_WIDTH = max(map(len, Outcome))


def report(found: Sequence[Diagnosis]) -> Iterator[str]:
    for one in found:
        outcome = style(one.outcome.rjust(_WIDTH), fg=_COLOURS.get(one.outcome, "blue"), bold=True)
        yield f"{outcome}  {safe(one.text)}"
        if one.fix:
            yield f"{' ' * _WIDTH}  {style('fix:', fg='cyan')} {safe(one.fix)}"
    yield style(f"\n{_headline(found)}", fg=COLOURS[verdict(found)], bold=True)


def _headline(found: Sequence[Diagnosis]) -> str:
    outcomes = [one.outcome for one in found]
    if verdict(found) is Verdict.FAIL:
        return f"Not fully protected: {count(outcomes.count(Outcome.MISS), 'thing')} to fix"
    if verdict(found) is Verdict.UNKNOWN:
        return "Could not tell: the files are in order, but GitHub did not answer everything"
    if Outcome.SKIPPED in outcomes:
        return "The files are in order. Whether GitHub requires the check is not known."
    return "Protected: the gate is in place, and GitHub requires it"


def steps(left: Sequence[Diagnosis]) -> Iterator[str]:
    yield style("\nLeft to do", bold=True)
    for number, one in enumerate(left, 1):
        first, *rest = filter(None, (one.text, one.fix))
        yield f"  {number}. {safe(first)}"
        yield from (f"     {safe(line)}" for line in rest)
