"""The verdict: on a pull request, and on a release."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from shipledger.config import Config
from shipledger.markdown import said
from shipledger.model import Entry, Finding, Verdict
from shipledger.patterns import regex
from shipledger.snapshot import Snapshot

if TYPE_CHECKING:
    from shipledger.policy.comparison import Comparison


class Why(StrEnum):
    PROBLEM = "problem"
    UNREADABLE = "unreadable"
    ERRORS = "errors"
    OLD_ERRORS = "old-errors"
    RELEASE_BLOCKED = "release-blocked"
    BLOCKED = "blocked"
    CLEAR = "clear"
    GATE_OFF = "gate-off"
    OVERRIDDEN = "overridden"
    ONLY_LEDGERS = "only-ledgers"
    ADVANCES = "advances"
    NAMES = "names"
    NOT_A_RELEASE = "not-a-release"


_FAILS = (Why.ERRORS, Why.OLD_ERRORS, Why.RELEASE_BLOCKED, Why.BLOCKED)


class Override(NamedTuple):
    """A maintainer's leave for one pull request to pass some blockers."""

    blockers: Collection[tuple[str, str]]  # Ledger and ID.
    by: str
    reason: str
    at: str


class Standing(NamedTuple):
    """What is known of a pull request apart from its files."""

    is_release: bool = False
    named: Sequence[Entry] = ()  # Blockers that it says it works on.
    may_name: bool = True  # Whether its author has write access.
    overrides: Sequence[Override] = ()


class Judgement(NamedTuple):
    why: Why
    snapshot: Snapshot | None = None
    blockers: Sequence[Entry] = ()
    findings: Sequence[Finding] = ()
    comparison: "Comparison | None" = None  # None for the strict gate.
    standing: Standing = Standing()
    problem: str = ""

    @property
    def verdict(self) -> Verdict:
        if self.why in (Why.PROBLEM, Why.UNREADABLE):
            return Verdict.UNKNOWN
        return Verdict.FAIL if self.why in _FAILS else Verdict.PASS

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]

    @property
    def old_errors(self) -> Sequence[Finding]:
        """Errors of the base that count against this change. Only a release has any."""
        change = self.comparison
        counts = change and self.standing.is_release and change.base.config.pull_requests != "off"
        return change.old_errors if change and counts else ()


def could_not_tell(problem: str) -> Judgement:
    return Judgement(Why.PROBLEM, problem=problem)


def lint(snapshot: Snapshot) -> Judgement:
    findings = snapshot.findings
    has_errors = any(finding.is_error for finding in findings)
    why = Why.UNREADABLE if snapshot.unreadable else Why.ERRORS if has_errors else Why.CLEAR
    return Judgement(why, snapshot, snapshot.blockers, findings)


def strict(snapshot: Snapshot) -> Judgement:
    linted = lint(snapshot)
    is_blocked = linted.blockers and linted.why is not Why.UNREADABLE
    return linted._replace(why=Why.RELEASE_BLOCKED) if is_blocked else linted


def judge(change: "Comparison", standing: Standing) -> Judgement:
    return Judgement(
        _why(change, standing), change.merged, change.blockers, change.findings, change, standing
    )


def _why(change: "Comparison", standing: Standing) -> Why:
    mode = change.base.config.pull_requests
    if any(finding.is_error and finding not in change.unreadable for finding in change.findings):
        return Why.ERRORS
    if change.unreadable:
        return Why.UNREADABLE
    if mode == "off":
        return Why.GATE_OFF if change.blockers else Why.CLEAR
    if standing.is_release and change.old_errors:
        return Why.OLD_ERRORS
    if not change.blockers:
        return Why.CLEAR
    if not standing.is_release:
        if change.advanced:
            return Why.ADVANCES
        if change.only_ledgers:
            return Why.ONLY_LEDGERS
        if standing.named and standing.may_name:
            return Why.NAMES
        if mode == "release":
            return Why.NOT_A_RELEASE
    excused = {key for override in standing.overrides for key in override.blockers}
    if all((entry.ledger, entry.id) in excused for entry in change.blockers):
        return Why.OVERRIDDEN
    return Why.RELEASE_BLOCKED if standing.is_release else Why.BLOCKED


def is_release(config: Config, head: str, into_default: bool, labels: Iterable[str]) -> bool:
    wanted = {label.casefold() for label in config.release_labels}
    by_branch = into_default and any(fnmatchcase(head, pattern) for pattern in config.release_branches)
    return by_branch or any(label.casefold() in wanted for label in labels)


_LEDGER_LINE = regex(r"(?im)^[ \t*_-]*Ledger[*_]*:(.*)")
_CLOSES = r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:(?:{0})?#|https?://\S*?/{0}/issues/)(\d{{1,12}})\b"


def named_blockers(
    description: str, blockers: Sequence[Entry], issues: Mapping[Entry, int], repository: str = ""
) -> list[Entry]:
    """The blockers that a description names, as `Ledger: A1` or as `Fixes #12`."""
    text = said(description)
    words = {
        word.upper() for line in _LEDGER_LINE.findall(text) for word in re.findall(r"\w+(?:[.-]\w+)*", line)
    }
    numbers = set(map(int, re.findall(_CLOSES.format(re.escape(repository)), text)))
    return [entry for entry in blockers if entry.id.upper() in words or issues.get(entry) in numbers]
