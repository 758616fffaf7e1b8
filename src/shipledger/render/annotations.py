"""Findings and blockers as notes on lines: for a check run, or as workflow commands."""

from collections.abc import Iterator
from typing import NamedTuple

from shipledger.markdown import plain
from shipledger.model import Severity
from shipledger.phrases import shorten
from shipledger.policy.gate import Judgement, Why
from shipledger.render.inert import printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


class Annotation(NamedTuple):
    severity: Severity
    path: str
    line: int
    title: str
    message: str


def annotations(judgement: Judgement) -> Iterator[Annotation]:
    """What decides the verdict comes first, because GitHub shows only so many."""
    if judgement.why in (Why.BLOCKED, Why.RELEASE_BLOCKED):
        for entry in judgement.blockers:
            title = shorten(f"{entry.name} blocks the release", 200)
            yield Annotation(
                Severity.ERROR, entry.path, entry.line, title, shorten(plain(entry.title), 500) or title
            )
    for finding in sorted(
        [*judgement.findings, *judgement.old_errors], key=lambda finding: not finding.is_error
    ):
        message = shorten(f"{finding.message}\n{finding.fix}", 4000)
        yield Annotation(finding.severity, finding.path, finding.line, finding.rule, message)


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A").replace("##[", "##\u2060[")


def command(name: str, message: str, **properties: object) -> str:
    values = (_escaped(str(value)).replace(":", "%3A").replace(",", "%2C") for value in properties.values())
    listed = ",".join(f"{key}={value}" for key, value in zip(properties, values, strict=True))
    return f"::{name}{' ' if listed else ''}{listed}::{_escaped(message)}"


def commands(judgement: Judgement) -> Iterator[str]:
    for note in annotations(judgement):
        yield command(
            _COMMANDS[note.severity], note.message, file=note.path, line=note.line, title=note.title
        )
