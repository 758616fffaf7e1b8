"""Check runs, and the workflow jobs that stand for them when the Action is in use."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from shipledger.github.repository import Repository

NAME = "shipledger"
_ANNOTATIONS_A_REQUEST = 50


class CheckRun(NamedTuple):
    conclusion: str  # success, failure or neutral
    title: str
    summary: str
    annotations: Sequence[dict[str, Any]] = ()
    actions: Sequence[dict[str, str]] = ()


class Job(NamedTuple):
    id: int
    is_running: bool
    passed: bool


def publish(repository: Repository, commit: str, run: CheckRun, fingerprint: str, app_slug: str) -> bool:
    """Post a finished check, unless our latest has this fingerprint. Returns whether it wrote.

    An update appends annotations, so a changed result is a new run and no write is ever repeated.
    The fingerprint goes on last, so a run that lacks some annotations is posted anew.
    """
    found = repository.client.items(
        f"{repository.path}/commits/{commit}/check-runs", "check_runs", check_name=NAME
    )
    ours = [one for one in found if (one.get("app") or {}).get("slug", app_slug) == app_slug]
    if ours and max(ours, key=lambda one: int(one["id"])).get("external_id") == fingerprint:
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
            fields |= {"name": NAME, "head_sha": commit, "status": "completed", "conclusion": run.conclusion}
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
    for run in sorted(of_pulls, key=lambda run: (NAME in f"{run.get('name')}{run.get('path')}", run["id"]))[
        ::-1
    ]:
        for job in repository.client.items(f"{path}/{run['id']}/jobs", "jobs"):
            if job["name"].rpartition(" / ")[2] == NAME:
                return Job(
                    job["id"],
                    run.get("status", "completed") != "completed",
                    job.get("conclusion") == "success",
                )
    return None


def run_again(repository: Repository, job: Job) -> None:
    repository.write("POST", f"/actions/jobs/{job.id}/rerun", {})
