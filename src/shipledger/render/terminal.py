"""Findings and entries as text for a terminal or a log. Click drops the colour where there is no terminal."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache

from click import style

from shipledger.markdown import plain
from shipledger.model import Description, Entry, Finding, Severity, Verdict
from shipledger.patterns import regex
from shipledger.phrases import count, shorten
from shipledger.render.inert import printable
from shipledger.snapshot import Snapshot

COLOURS = {
    Severity.ERROR: "red",
    Severity.WARNING: "yellow",
    Severity.NOTE: "blue",
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.UNKNOWN: "yellow",
}
# A runner obeys these in a job's log.
_COMMAND = regex(r"^\s*:(?=:)|#(?=#\[)")


def safe(text: str) -> str:
    """One line that can neither drive a terminal nor command a runner."""
    if not text.isprintable():
        text = printable(text).replace("\n", " ")
    return _COMMAND.sub("\\g<0>\u2060", text) if "::" in text or "##[" in text else text


def words(text: str, limit: int = 100) -> str:
    return safe(shorten(plain(text), limit))


@cache
def _tag(severity: Severity, rule: str) -> str:
    return style(f"{severity}[{rule}]", fg=COLOURS[severity], bold=True)


BAR, _FIX = style("  │", dim=True), style("  fix:", fg="cyan")


def findings(found: Sequence[Finding], snapshot: Snapshot) -> Iterator[str]:
    for finding in found:
        place = f"{safe(finding.path)}:{finding.line}"
        yield f"{place}: {_tag(finding.severity, finding.rule)} {safe(finding.message)}"
        if row := snapshot.offending_text(finding):
            yield f"{BAR} {safe(shorten(row, 240))}"
        yield f"{_FIX} {safe(finding.fix)}\n"


def tally(found: Sequence[Finding], snapshot: Snapshot) -> str:
    errors = sum(finding.is_error for finding in found)
    warnings = sum(finding.severity is Severity.WARNING for finding in found)
    rows = f"{len(snapshot.entries)} {'entry' if len(snapshot.entries) == 1 else 'entries'}"
    text = (
        f"{count(errors, 'error')}, {count(warnings, 'warning')} in {count(len(snapshot.ledgers), 'ledger')}"
    )
    return style(f"{text} of {rows}", fg="red" if errors else "green", bold=True)


def entries(listed: Sequence[Entry], snapshot: Snapshot) -> Iterator[str]:
    """On a terminal, each on one line of it."""
    room = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    rows = [(safe(entry.id or "?"), safe(entry.target), safe(entry.status)) for entry in listed]
    widths = [min(max(map(len, column)), 24) for column in zip(*rows, strict=True)]
    ledger = None
    for entry, row in zip(listed, rows, strict=True):
        if entry.ledger != ledger and len(snapshot.ledgers) > 1:
            yield style(f"  {safe(entry.ledger)}", underline=True)
        ledger = entry.ledger
        mark = style("●", fg="red") if snapshot.blocks(entry) else " "
        cells = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield f"{mark} {cells}  {words(entry.title, max(room - len(cells) - 7, 30) if room else 200)}"


def entry(shown: Entry, description: Description, blocks: bool) -> Iterator[str]:
    yield style(f"{safe(shown.id)}  {words(shown.title, 2000)}", bold=True)
    yield f"{safe(shown.path)}:{shown.line}" + (style("  blocks the release", fg="red") if blocks else "")
    facts = description.facts or (("Status", shown.status),)
    width = max(len(name) for name, _ in facts)
    yield ""
    yield from (f"  {safe(name).ljust(width)}  {words(value, 2000)}" for name, value in facts)
    if shown.detail:
        yield ""
        yield from (f"{BAR} {safe(line.strip())}" for line in shown.detail.split("\n"))
