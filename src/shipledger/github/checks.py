"""Check runs, and the workflow jobs that stand for them when the Action is in use."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from shipledger.github.repository import Repository

NAME = "shipledger"
ACTIONS_APP = "github-actions"
_ANNOTATIONS_A_REQUEST = 50


class CheckRun(NamedTuple):
    conclusion: str  # success, failure or neutral
    title: str
    summary: str
    annotations: Sequence[dict[str, Any]] = ()
    actions: Sequence[dict[str, str]] = ()
    name: str = NAME


class Job(NamedTuple):
    id: int
    is_running: bool  # It, or another job of its workflow. Until all end, none can be run again.
    conclusion: str | None

    @property
    def passed(self) -> bool:
        return self.conclusion in ("success", "skipped")  # GitHub lets a skipped job merge.


def latest_fingerprint(repository: Repository, commit: str, app_slug: str, name: str = NAME) -> str | None:
    """That of our newest check on a commit, or None if there is no check."""
    path = f"{repository.path}/commits/{commit}/check-runs"
    found = repository.client.items(path, "check_runs", check_name=name)
    ours = [one for one in found if (one.get("app") or {}).get("slug", app_slug) == app_slug]
    return max(ours, key=lambda one: int(one["id"])).get("external_id") or "" if ours else None


def publish(repository: Repository, commit: str, run: CheckRun, fingerprint: str, app_slug: str) -> bool:
    """Post a finished check, unless our latest has this fingerprint. Returns whether it wrote.

    An update appends annotations, so a changed result is a new run and no write is ever repeated.
    The fingerprint goes on last, so a run that lacks some annotations is posted anew.
    """
    if latest_fingerprint(repository, commit, app_slug, run.name) == fingerprint:
        return False
    starts = range(0, len(run.annotations) or 1, _ANNOTATIONS_A_REQUEST)
    run_id = None
    for start in starts:
        batch = list(run.annotations[start : start + _ANNOTATIONS_A_REQUEST])
        fields: dict[str, Any] = {
            "output": {"title": run.title, "summary": run.summary, "annotations": batch}
        }
        if start == starts[-1]:
            fields["external_id"] = fingerprint
        if run_id is None:
            fields |= {
                "name": run.name,
                "head_sha": commit,
                "status": "completed",
                "conclusion": run.conclusion,
            }
            run_id = repository.write("POST", "/check-runs", fields | {"actions": list(run.actions)})["id"]
        else:
            repository.write("PATCH", f"/check-runs/{run_id}", fields)
    return True


def latest_job(repository: Repository, commit: str) -> Job | None:
    """The newest pull-request job named `shipledger` that has run, or is running, on a commit."""
    path = f"{repository.path}/actions/runs"
    runs = repository.client.items(path, "workflow_runs", head_sha=commit)
    of_pulls = [run for run in runs if run.get("event", "pull_request").startswith("pull_request")]
    # Ours is most likely in a workflow that is named after us, and each wrong guess costs a request.
    of_pulls.sort(key=lambda run: (NAME in f"{run.get('name')}{run.get('path')}", run["id"]), reverse=True)
    for run in of_pulls:
        for job in repository.client.items(f"{path}/{run['id']}/jobs", "jobs"):
            if job["name"].rpartition(" / ")[2] == NAME:
                is_running = run.get("status", "completed") != "completed"
                return Job(job["id"], is_running, job.get("conclusion"))
    return None


def run_again(repository: Repository, job: Job) -> None:
    repository.write("POST", f"/actions/jobs/{job.id}/rerun", {})
