"""Coordinates for the board's two drawings: the burn-down, and the lines beside a chain."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from shipledger.policy.chains import Link

_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 372, 14, 110
# The height of a chain's row, as in page.css.
_ROW = 32
_TRACK, _WIDEST_RAILS = 14, 100


class Mark(NamedTuple):
    x: float
    y: float
    time: datetime
    blockers: int


class Chart(NamedTuple):
    marks: Sequence[Mark]
    peak: int
    line: str
    area: str


class Rails(NamedTuple):
    width: float
    height: int
    lines: str
    stops: Sequence[tuple[float, float, Link]]


def day(time: datetime) -> str:
    return f"{time.day} {time:%b %Y}"


def chart(history: Sequence[tuple[datetime, int]]) -> Chart | None:
    if len(history) < 2:
        return None
    # Commits' clocks can disagree, and the line must not run backwards.
    seconds = list(accumulate((time.timestamp() for time, _ in history), max))
    span, peak = seconds[-1] - seconds[0], max(1, *(blockers for _, blockers in history))
    marks = []
    for place, (time, blockers) in enumerate(history):
        across = (seconds[place] - seconds[0]) / span if span else place / (len(history) - 1)
        x, y = _LEFT + across * (_RIGHT - _LEFT), _BOTTOM - blockers / peak * (_BOTTOM - _TOP)
        marks.append(Mark(round(x, 1), round(y, 1), time, blockers))
    line = f"M{marks[0].x} {marks[0].y}" + "".join(f"H{mark.x}V{mark.y}" for mark in marks[1:])
    return Chart(marks, peak, line, f"{line}V{_BOTTOM}H{_LEFT}Z")


def rails(chain: Sequence[Link]) -> Rails:
    tracks = max(link.track for link in chain)
    step = min(_TRACK, _WIDEST_RAILS / max(tracks, 1))
    stops = [
        (round(7 + link.track * step, 1), (place + 0.5) * _ROW, link) for place, link in enumerate(chain)
    ]
    lines = "".join(
        f"M{stops[parent][0]} {stops[parent][1]}V{y - _ROW / 2}Q{stops[parent][0]} {y} {x} {y}"
        for x, y, link in stops
        for parent in link.after
    )
    return Rails(round(14 + tracks * step), len(chain) * _ROW, lines, stops)
