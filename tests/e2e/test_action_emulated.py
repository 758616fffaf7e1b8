"""`shipledger action` against a GitHub that we did not write."""

import pytest

from tests.action_runs import READ_ONLY, run_step
from tests.ledgers import DONE, NEXT, ledger, row

pytestmark = pytest.mark.e2e


def action(emulator, event, payload, token, ref="refs/heads/main"):
    environment = {
        "GITHUB_API_URL": emulator.url,
        "GITHUB_SERVER_URL": emulator.url,
        "GITHUB_REPOSITORY": emulator.repository,
        "GITHUB_TOKEN": token,
        "GITHUB_REF": ref,
        "GITHUB_SHA": emulator.head(),
    }
    return run_step(environment, event, payload)


def check(emulator, pull, token):
    return action(emulator, "pull_request", {"pull_request": {"number": pull["number"]}}, token)


@pytest.mark.parametrize("is_app", [False, True])
def test_a_blocker_from_its_row_to_the_release(emulator, is_app):
    token = emulator.installation_token() if is_app else emulator.token
    emulator.commit(ledger(row("A1"), row("A2", NEXT)))
    for _ in range(2):
        step = action(emulator, "push", {}, token)
        assert (step.code, step.commands("")) == (0, [])
    [issue] = emulator.issues()
    assert (issue["title"], issue["milestone"]["title"]) == ("A1: Receipt A1 prints twice", "2.1")
    assert "urgency:high" in [label["name"] for label in issue["labels"]]

    feature = emulator.pull_request({"till.py": "pass\n"}, "feature")
    assert [check(emulator, feature, token).code for _ in range(2)] == [1, 1]
    [comment] = emulator.comments(feature["number"])
    assert f"#{issue['number']}" in comment["body"]
    assert action(emulator, "push", {}, token, "refs/tags/v1").code == 1

    fix = emulator.pull_request(ledger(row("A1", status=DONE), row("A2", NEXT)), "fix")
    assert check(emulator, fix, token).code == 0
    emulator.api("PUT", f"/pulls/{fix['number']}/merge", {})
    assert action(emulator, "push", {}, token).code == 0
    assert [(one["state"], one["state_reason"]) for one in emulator.issues()] == [("closed", "completed")]
    assert check(emulator, feature, token).code == 0
    assert ["no longer applies" in one["body"] for one in emulator.comments(feature["number"])] == [True]
    assert action(emulator, "push", {}, token, "refs/tags/v1").code == 0


def test_a_read_only_token_still_fails_a_removed_blocker(emulator):
    emulator.commit(ledger(row("A1")))
    pull = emulator.pull_request(ledger(), "tidy")
    step = check(emulator, pull, emulator.installation_token(READ_ONLY))
    assert (step.code, emulator.comments(pull["number"])) == (1, [])
    assert "blocker-removed" in step.commands("error")[0]


def test_a_command_on_a_pull_request_is_committed_and_answered_once(emulator):
    emulator.commit(ledger(row("A1")))
    number = emulator.pull_request({"till.py": "pass\n"}, "fix")["number"]
    comment = emulator.api("POST", f"/issues/{number}/comments", {"body": "/ledger verify A1 device"})
    payload = {"action": "created", "issue": {"number": number}, "comment": comment}
    token = emulator.installation_token()
    for _ in range(2):
        step = action(emulator, "issue_comment", payload, token)
        assert step.code == 0, step.log
    _, reply = emulator.comments(number)
    assert "Committed to this branch" in reply["body"]
    [change] = emulator.api("GET", f"/commits/{emulator.head('fix')}")["files"]
    assert "@verified:device" in change["patch"]
