"""A judgement as SARIF 2.1.0, for code scanning and editors."""

import re
from urllib.parse import quote

from shipledger import __version__
from shipledger.explanations import manual
from shipledger.formats import RULES
from shipledger.markdown import plain
from shipledger.model import Finding, Rule, Severity, Verdict
from shipledger.policy.gate import Judgement, Why
from shipledger.render.data import Data, dumps
from shipledger.render.inert import printable

# No lint rule, but a failed gate must not come with an empty list of results.
_BLOCKER = Rule("blocker", Severity.ERROR, "An unresolved entry blocks the release.")
_SETTLE = "Resolve it, or demote or withdraw it with a reason."


def log(judgement: Judgement) -> str:
    blockers = judgement.blockers if judgement.why in (Why.BLOCKED, Why.RELEASE_BLOCKED) else ()
    findings = [
        *(
            _BLOCKER.on(one, f"{one.name} blocks the release: “{plain(one.title)}”.", _SETTLE)
            for one in blockers
        ),
        *judgement.findings,
        *judgement.old_errors,
    ]
    rules = [_rule(RULES.get(name, _BLOCKER)) for name in sorted({finding.rule for finding in findings})]
    invocation: Data = {"executionSuccessful": judgement.verdict is not Verdict.UNKNOWN}
    run = {
        "tool": {"driver": {"name": "shipledger", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "properties": {"verdict": judgement.verdict},
    }
    if judgement.problem:
        # An empty list of results would say that all is well.
        invocation["toolExecutionNotifications"] = [{"level": "error", "message": _text(judgement.problem)}]
    else:
        run["results"] = list(map(_result, findings))
    return dumps(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )


def _rule(rule: Rule) -> Data:
    explained = manual()[rule.id].text if rule is not _BLOCKER else f"{rule.summary} {_SETTLE}"
    return {
        "id": rule.id,
        "shortDescription": _text(rule.summary),
        "fullDescription": _text(explained),
        "help": _text(explained),
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding) -> Data:
    place = {
        "artifactLocation": {"uri": quote(finding.path, errors="surrogateescape")},
        "region": {"startLine": max(finding.line, 1)},
    }
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _text(f"{finding.message} {finding.fix}"),
        "locations": [{"physicalLocation": place}],
    }


def _text(text: str) -> Data:
    """Even in plain text, SARIF reads `[words](address)` as a link and braces as placeholders."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": printable(text).replace("{", "{{").replace("}", "}}")}
