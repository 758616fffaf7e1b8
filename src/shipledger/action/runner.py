"""Writes to the runner: the log, the step summary and the step's outputs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from shipledger.flows.pull_request import Checked
from shipledger.model import Finding, Severity, Verdict
from shipledger.render import annotations, data, inert, terminal_verdict, wording

# An output may hold 1 MB, counted in UTF-16.
_LARGEST_OUTPUT = 400_000


class Runner:
    def __init__(self, environment: Mapping[str, str], output_format: str) -> None:
        self._environment = environment
        self._is_json = output_format == "json"

    def log(self, line: str) -> None:
        click.echo(line, err=self._is_json)

    def warn(self, message: str) -> None:
        self.log(annotations.command("warning", message, title="shipledger"))

    def summarise(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def _append(self, variable: str, text: str) -> None:
        if path := self._environment.get(variable):
            with Path(path).open("a", encoding="utf-8", errors="replace") as file:
                file.write(f"{text}\n")

    def finish(
        self,
        verdict: Verdict,
        blockers: Sequence[data.Data] = (),
        findings: Sequence[Finding] = (),
        result: data.Data | None = None,
    ) -> Verdict:
        shown = list(blockers)
        while len(data.dumps(shown)) > _LARGEST_OUTPUT:
            shown = shown[: len(shown) // 2]
        outputs = {
            "verdict": verdict,
            "blocker-count": len(blockers),
            "error-count": sum(finding.is_error for finding in findings),
            "warning-count": sum(finding.severity is Severity.WARNING for finding in findings),
            "blockers": data.dumps(shown),  # One line, so it cannot start another output.
        }
        self._append("GITHUB_OUTPUT", "\n".join(f"{name}={value}" for name, value in outputs.items()))
        if self._is_json:
            click.echo(data.document(**{"verdict": verdict, **(result or {})}))
        return verdict

    def report(self, checked: Checked) -> Verdict:
        judgement, plan = checked.judgement, checked.plan
        for warning in filter(None, (checked.note, *checked.warnings)):
            self.warn(warning)
        if judgement.problem:
            return self.give_up(judgement.problem)
        for line in (*annotations.commands(judgement), *terminal_verdict.judgement(judgement, plan)):
            self.log(line)
        self.summarise(checked.summary)
        result = data.judgement(judgement, plan)
        return self.finish(judgement.verdict, result["blockers"], judgement.findings, result)

    def give_up(self, problem: str) -> Verdict:
        self.log(annotations.command("error", problem, title="shipledger could not tell"))
        self.summarise(f"### {wording.SIGNS[Verdict.UNKNOWN]} Could not tell\n\n{inert.inline(problem)}")
        return self.finish(Verdict.UNKNOWN, result={"error": problem})
