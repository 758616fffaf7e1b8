"""The sample workflows grant what their work needs, and the example does what it says."""

from pathlib import Path

import pytest
import yaml

from tests.action_runs import action, check, propose, push, states
from tests.ledgers import NEXT, ledger, row, shipledger

ROOT = Path(__file__).parents[1]
SAMPLES = {
    file.stem: yaml.safe_load(file.read_text()) for file in (ROOT / "src/shipledger/workflows").glob("*.yml")
}


@pytest.fixture
def token(github, repo):
    repo.commit({"UNFORGET.md": ledger(row("A1", NEXT))})
    return lambda sample, job: github.token(permissions=SAMPLES[sample]["jobs"][job]["permissions"])


def test_the_samples_permissions_are_enough(github, repo, token):
    ordinary, release = propose(repo), propose(repo, author="github-actions[bot]", branch="release/2.1")
    run = repo.workflow_job(ordinary.head_sha).run
    steps = [
        action(repo, "push", None, token("shipledger-release-pr", "check"), pull_request=release.number),
        push(repo, ledger(row("A1")), token("shipledger-mirror", "mirror")),
        check(ordinary, token("shipledger", "shipledger")),
        action(repo, "push", None, token("shipledger-release", "gate"), mode="gate"),
    ]
    assert [(step.code, step.commands("warning")) for step in steps] == [(0, []), (0, []), (1, []), (1, [])]
    assert (states(repo), run.attempt) == (["A1 open"], 2)
    assert [one.conclusion for one in repo.check_runs if not one.run] == ["success", "failure"]

    command = repo.issues[0].comment("writer", "/ledger verify device")
    step = action(repo, "issue_comment", command.event(), token("shipledger-commands", "command"))
    assert (step.code, [request for request in github.requests if request.status == 403]) == (0, [])
    assert "done-verified" in repo.read("UNFORGET.md", repo.pulls[-1].head_sha)


def test_only_the_pull_request_job_can_satisfy_the_required_check():
    jobs = [(name, job.get("name", key)) for name, one in SAMPLES.items() for key, job in one["jobs"].items()]
    assert [name for name, job in jobs if job == "shipledger"] == ["shipledger"]


def test_the_required_check_always_reports():
    sample = SAMPLES["shipledger"]
    events = sample[True]  # YAML reads the key `on` as true.
    assert (list(events), list(events["pull_request"])) == (["pull_request", "merge_group"], ["types"])
    assert {"edited", "labeled"} < set(events["pull_request"]["types"])
    assert "if" not in sample["jobs"]["shipledger"]


def test_the_example():
    change = ROOT / "examples/change"
    ran = shipledger("check", change / "after", "--base", change / "before", "--format", "json")
    assert (ran.code, [finding["severity"] for finding in ran.json["findings"]]) == (0, ["warning"])
    assert [(step["action"], step["id"]) for step in ran.json["plan"]] == [
        ("create", "A2"),
        ("complete", "A1"),
    ]
