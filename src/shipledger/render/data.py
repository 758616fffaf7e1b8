"""Results as JSON. The keys are a public contract, so each is spelled out here."""

import json
from collections.abc import Iterable
from typing import Any

from shipledger.model import Entry, Finding
from shipledger.policy.gate import Judgement
from shipledger.policy.mirror import Plan, Step
from shipledger.snapshot import Snapshot

Data = dict[str, Any]


def dumps(value: Any) -> str:
    # A runner obeys "##[" anywhere in a job's log.
    return json.dumps(value).replace("##[", "##\\u005b")


def document(**keys: Any) -> str:
    return dumps({"schema": 1, **keys})


def entries(listed: Iterable[Entry], snapshot: Snapshot, blocking: bool = False) -> list[Data]:
    return [
        {
            "id": entry.id,
            "path": entry.path,
            "line": entry.line,
            "format": snapshot.ledgers[entry.ledger].format,
            "ledger": entry.ledger,
            "title": entry.title,
            "status": entry.status,
            "target": entry.target or None,
            "blocking": blocking or snapshot.blocks(entry),
        }
        for entry in listed
    ]


def findings(found: Iterable[Finding]) -> list[Data]:
    return [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.path,
            "line": finding.line,
            "id": finding.id or None,
            "message": finding.message,
            "fix": finding.fix,
        }
        for finding in found
    ]


def blockers(judged: Judgement) -> list[Data]:
    return entries(judged.blockers, judged.snapshot, blocking=True) if judged.snapshot else []


def step(planned: Step) -> Data:
    number = planned.issue.number if planned.issue and planned.issue.number > 0 else None
    return {
        "action": planned.action,
        "id": planned.marker.id,
        "ledger": planned.marker.ledger,
        "issue": number,
    }


def judgement(judged: Judgement, plan: Plan | None) -> Data:
    data: Data = {
        "verdict": judged.verdict,
        "reason": judged.why,
        "blockers": blockers(judged),
        "findings": findings(judged.findings),
    }
    if judged.problem:
        data["error"] = judged.problem
    if change := judged.comparison:
        data["old_errors"] = findings(judged.old_errors)
        data["changes"] = [
            {"id": made.entry.id, "ledger": made.entry.ledger, "kind": made.kind, "words": made.words}
            for made in change.changes
        ]
        data["remarks"] = [remark.text for remark in change.remarks]
        data["loosened"] = list(change.loosened)
        data["plan"] = [step(planned) for planned in plan.steps] if plan else []
    return data


def sync(
    snapshot: Snapshot, plan: Plan, done: Iterable[Step], remaining: int, failure: Exception | None
) -> Data:
    return {
        "blockers": entries(snapshot.blockers, snapshot),
        "plan": list(map(step, plan.steps)),
        "done": list(map(step, done)),
        "remaining": remaining,
        "doubts": list(plan.doubts),
    } | ({"error": str(failure)} if failure else {})
