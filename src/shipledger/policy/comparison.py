"""A change as it would merge, beside the base: its edits, the findings it brings, what it loosens."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from shipledger.formats import FORMATS, RULES
from shipledger.model import Entry, Finding, Remark
from shipledger.phrases import listed
from shipledger.policy.changes import Change, changes, lost_blockers, moves_forward, reused_ids
from shipledger.policy.pairing import Pairing, pair
from shipledger.policy.replay import replay, with_entries
from shipledger.snapshot import Snapshot, rate

_MEASURE = re.compile(r"line \d+|\d+ (?:characters|columns)")
_STRICTNESS = {"off": 0, "note": 0, "warning": 1, "release": 1, "error": 2, "all": 2}


class Versions(NamedTuple):
    base: Snapshot  # Under the configuration that judges the change.
    landed: Snapshot  # The base with the change's files laid on it, under the configuration it leaves.
    fork: Snapshot  # Where the change began and ended. These are `base` and `landed` themselves,
    head: Snapshot  # unless the base has since touched a file that the change touches too.
    changed: Collection[str]
    only_ledgers: bool
    as_text: Snapshot | None = None  # In that case, what a clean merge of the lines gives.


class Comparison(NamedTuple):
    base: Snapshot
    merged: Snapshot
    changes: Sequence[Change]
    findings: Sequence[Finding]
    old_errors: Sequence[Finding]
    blockers: Sequence[Entry]
    unreadable: Sequence[Finding]
    remarks: Sequence[Remark]
    loosened: Sequence[str]
    advanced: Sequence[Entry]
    only_ledgers: bool
    changed: Collection[str]


def compare(versions: Versions) -> Comparison:
    base, landed, fork, head = versions[:4]
    if fork is base:
        pairing, merged = pair(base, landed), landed
    else:
        pairing = replay(base, fork, head, landed)
        merged = with_entries(landed, pairing.pairs)
    made = changes(pairing, base, merged)
    unreadable = landed.unreadable
    if unreadable:
        # Half-read text proves little, but a blocker that no longer shows at all is gone for certain.
        gone = [
            one
            for one in pairing.pairs
            if one.before and not one.after and one.before.ledger in landed.ledgers
            if landed.ledgers[one.before.ledger].files and not base.ledgers[one.before.ledger].unreadable
        ]
        findings, made = [*unreadable, *lost_blockers(pairing._replace(pairs=gone), (), base, merged)], []
    else:
        findings = [
            *_minus(head.unrated_findings, fork.unrated_findings, head, fork),
            *lost_blockers(pairing, made, base, merged),
            *reused_ids(pairing, base, merged),
        ]
        findings += _errors_of_merging(base, versions.as_text, findings)
    remarks: list[Remark] = []
    for format_ in FORMATS.values():
        before, after = fork.workspace(format_), head.workspace(format_)
        if not unreadable and (before.ledgers or after.ledgers):
            findings += format_.lint_change(before, after)
            remarks += format_.remark(before, after, versions.changed)
    fixed = _minus(fork.unrated_findings, head.unrated_findings, fork, head)
    standing = rate(_minus(base.unrated_findings, fixed, base, fork), base.config)
    # The stricter of the two configurations counts, as the tag would meet the new one.
    as_before = merged.under(base.config, base.settings)
    return Comparison(
        base=base,
        merged=merged,
        changes=made,
        findings=rate(findings, base.config),
        old_errors=[finding for finding in standing if finding.is_error],
        blockers=[entry for entry in merged.entries if merged.blocks(entry) or as_before.blocks(entry)],
        unreadable=unreadable,
        remarks=remarks,
        loosened=list(_loosened(base, landed, pairing.moves)),
        advanced=[change.entry for change in made if moves_forward(change, base)],
        only_ledgers=versions.only_ledgers,
        changed=versions.changed,
    )


def _errors_of_merging(base: Snapshot, as_text: Snapshot | None, found: Sequence[Finding]) -> list[Finding]:
    """Two sound edits can add up to a fault, as when one comments out a table that the other adds to."""
    errors = new_errors(base, as_text, pair(base, as_text)) if as_text else []
    reported = {finding.id for finding in found if finding.is_error}
    return [
        error._replace(message=f"Once merged with the base: {error.message}")
        for error in errors
        if error.id not in reported
    ]


def new_errors(before: Snapshot, after: Snapshot, pairing: Pairing) -> list[Finding]:
    """The errors that a pull request with just this change would fail on."""
    findings = [
        *_minus(after.unrated_findings, before.unrated_findings, after, before),
        *lost_blockers(pairing, changes(pairing, before, after), before, after),
        *reused_ids(pairing, before, after),
    ]
    return [finding for finding in rate(findings, before.config) if finding.is_error]


def _minus(
    findings: Iterable[Finding], others: Iterable[Finding], one: Snapshot, other: Snapshot
) -> list[Finding]:
    """The findings that `others` lacks. One that moved, to another line or with its file, is the same."""
    if findings is others:
        return []
    stays: dict[str, bool] = {}

    def key(finding: Finding) -> Hashable:
        path = finding.path
        if path not in stays:
            stays[path] = one.source.exists(path) and other.source.exists(path)
        return finding.rule, finding.id, stays[path] and path, _MEASURE.sub("", finding.message)

    known = Counter(map(key, others))
    left = []
    for finding in findings:
        known[name := key(finding)] -= 1
        if known[name] < 0:
            left.append(finding)
    return left


def _loosened(base: Snapshot, landed: Snapshot, moved: Collection[str]) -> Iterator[str]:
    old, new = base.config, landed.config
    if _STRICTNESS[new.pull_requests] < _STRICTNESS[old.pull_requests]:
        yield f"`gate.pull_requests` goes from `{old.pull_requests}` to `{new.pull_requests}`"
    for key, was, now in (
        ("gate.targets", old.gate_targets, new.gate_targets),
        ("gate.release.branches", old.release_branches, new.release_branches),
        ("gate.release.labels", old.release_labels, new.release_labels),
        ("mirror.targets", old.mirror_targets, new.mirror_targets),
    ):
        if dropped := [f"`{value}`" for value in was if value not in now]:
            yield f"`{key}` loses {listed(dropped)}"
    if old.mirror_enabled and not new.mirror_enabled:
        yield "the mirror is switched off"
    for rule in dict.fromkeys([*old.rules, *new.rules]):
        was_level, level = (config.rules.get(rule, RULES[rule].severity) for config in (old, new))
        if _STRICTNESS[level] < _STRICTNESS[was_level]:
            yield f"the rule `{rule}` goes from `{was_level}` to `{level}`"
    for path in base.ledgers:
        if path in landed.ledgers:
            if base.settings[path].gate != landed.settings[path].gate and not landed.gates_as_much(
                base, path
            ):
                yield f"the gate counts less of `{path}`"
        elif path not in moved and base.gates(path):
            yield f"`{path}` is no longer read"
