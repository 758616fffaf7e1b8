"""Runs `shipledger action` and `shipledger sync` on the fake GitHub, as a runner or a person would."""

import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from shipledger import markers
from tests.ledgers import files_of, shipledger

READ_ONLY = dict.fromkeys(("contents", "issues", "pull_requests"), "read")


class Step(NamedTuple):
    code: int
    log: str
    summary: str
    outputs: dict

    def commands(self, name):
        return [line for line in self.log.splitlines() if line.lstrip().startswith(f"::{name}")]


def alone(environment):
    """The tests may themselves be running in a workflow."""
    return {name: None for name in os.environ if name.startswith(("GITHUB_", "INPUT_"))} | environment


def run_step(environment, event, payload, **inputs):
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder, name) for name in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        for name, file in files.items():
            file.write_text(json.dumps(payload) if name == "EVENT_PATH" else "")
        variables = {f"GITHUB_{name}": str(file) for name, file in files.items()}
        variables |= {f"INPUT_{name.upper()}": str(value) for name, value in inputs.items()}
        ran = shipledger("action", env=alone(variables | {"GITHUB_EVENT_NAME": event} | environment))
        outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text("utf-8").splitlines())
        return Step(ran.code, ran.out + ran.err, files["STEP_SUMMARY"].read_text("utf-8"), outputs)


def action(repo, event, payload=None, token=None, at=None, **inputs):
    """`at` is the event's ref, such as "tags/v1". The request log then holds this run alone."""
    at = at or f"heads/{repo.default_branch}"
    place = {"GITHUB_REF": f"refs/{at}", "GITHUB_SHA": repo.sha(at) or ""}
    repo.github.reset_requests()
    return run_step(repo.github.environment(repo, token) | place, event, payload or repo.event(), **inputs)


def check(pull, token=None):
    return action(pull.repo, "pull_request", pull.event(), token, f"pull/{pull.number}/head")


def push(repo, given=None, token=None):
    """Commit to the default branch, and run the Action for that push."""
    if given is not None:
        repo.commit(files_of(given))
    return action(repo, "push", repo.push_event(), token)


def sync(repo, *options, token=None):
    repo.github.reset_requests()
    return shipledger("sync", *options, env=alone(repo.github.environment(repo, token)))


def propose(repo, given=None, **options):
    """Open a pull request. With no files given, it changes only code."""
    return repo.open_pull_request(files_of(given or {"till.py": f"# {len(repo.numbered)}\n"}), **options)


def states(repo):
    """Each issue's ID and how it stands, oldest first: "A1 open", "A2 completed"."""
    return [
        f"{issue.title.partition(':')[0]} {'open' if issue.state == 'open' else issue.state_reason}"
        for issue in repo.issues
    ]


def marker_of(issue):
    return markers.read_marker(issue.body or "")
