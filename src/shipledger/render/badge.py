"""The strict gate's verdict as an SVG badge. It holds counts and our own words, and no ledger text."""

from shipledger.model import Verdict
from shipledger.phrases import count
from shipledger.policy.gate import Judgement

_LABEL = "release"
# Each gives white text a contrast of at least 4.5 to 1.
_COLOURS = {Verdict.PASS: "#1a7f37", Verdict.FAIL: "#cf222e", Verdict.UNKNOWN: "#9a6700"}
_PADDING = 7


def badge(judgement: Judgement) -> str:
    message = _message(judgement)
    left, right = _width(_LABEL), _width(message)
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
<title>{_LABEL}: {message}</title>
<clipPath id="corners"><rect width="{left + right}" height="20" rx="3"/></clipPath>
<g clip-path="url(#corners)">
<rect width="{left}" height="20" fill="#555"/>
<rect x="{left}" width="{right}" height="20" fill="{_COLOURS[judgement.verdict]}"/>
</g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="{_PADDING}" y="14" textLength="{left - 2 * _PADDING}">{_LABEL}</text>
<text x="{left + _PADDING}" y="14" textLength="{right - 2 * _PADDING}">{message}</text>
</g>
</svg>
"""


def _message(judgement: Judgement) -> str:
    if judgement.verdict is Verdict.UNKNOWN:
        return "could not tell"
    if judgement.blockers:
        return count(len(judgement.blockers), "blocker")
    return count(len(judgement.errors), "error") if judgement.errors else "ready to ship"


def _width(text: str) -> int:
    """An estimate, which `textLength` then makes true in any font."""
    return round(sum(3.8 if letter in " filrt" else 6.6 for letter in text)) + 2 * _PADDING
