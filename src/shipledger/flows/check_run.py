"""Posts a verdict as the `shipledger` check run of a commit."""

from itertools import islice

from shipledger.flows.pull_request import Checked
from shipledger.github import checks
from shipledger.github.repository import Repository
from shipledger.markers import digest
from shipledger.model import Severity, Verdict
from shipledger.render import inert, wording
from shipledger.render.annotations import annotations

MOST_ANNOTATIONS = 200

_LEVELS = {Severity.ERROR: "failure", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def check_run(checked: Checked) -> checks.CheckRun:
    judgement = checked.judgement
    notes = [
        {
            "path": note.path,
            "start_line": note.line,
            "end_line": note.line,
            "annotation_level": _LEVELS[note.severity],
            "title": note.title,
            "message": note.message,
        }
        for note in islice(annotations(judgement), MOST_ANNOTATIONS)
    ]
    # GitHub counts neutral as a pass, so what we cannot tell is a failure.
    conclusion = "success" if judgement.verdict is Verdict.PASS else "failure"
    title = inert.title(wording.headline(judgement), 250)
    return checks.CheckRun(conclusion, title, checked.summary, notes)


def publish(
    repository: Repository, commit: str, run: checks.CheckRun, app_slug: str = checks.ACTIONS_APP
) -> bool:
    return checks.publish(repository, commit, run, digest(run), app_slug)
