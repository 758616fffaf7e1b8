"""The App against a GitHub that we did not write, which signs and sends the webhooks itself."""

import json
import subprocess
import sys

import pytest

from tests.app.processes import Server, until
from tests.e2e.programs import free_port
from tests.ledgers import CONFIG, DONE, NEXT, ledger, row, shipledger, write

pytestmark = pytest.mark.e2e

BASE = ledger(row("A1"), row("A2", NEXT))


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def webhook_url(port):
    return f"http://127.0.0.1:{port}/webhook"


@pytest.fixture(autouse=True)
def server(emulator, port, tmp_path):
    environment = {
        "GITHUB_API_URL": emulator.url,
        "SHIPLEDGER_APP_ID": str(emulator.app_id),
        "SHIPLEDGER_PRIVATE_KEY": emulator.private_key,
        "SHIPLEDGER_WEBHOOK_SECRET": emulator.webhook_secret,
    }
    with Server(tmp_path / "app", environment, port=port) as started:
        yield started.start()


def latest_check(emulator, pull):
    found = emulator.api("GET", f"/commits/{pull['head']['sha']}/check-runs")["check_runs"]
    return max(found, key=lambda run: run["id"], default=None)


def test_a_push_opens_an_issue_and_another_closes_it(emulator):
    emulator.commit(BASE)
    [issue] = until(emulator.issues)
    assert (issue["title"][:2], issue["user"]["login"]) == ("A1", "shipledger[bot]")
    emulator.commit(ledger(row("A1", status=DONE), row("A2", NEXT)))
    until(lambda: emulator.issues()[0]["state"] == "closed")
    assert [issue["state_reason"] for issue in emulator.issues()] == ["completed"]


def test_a_pull_request_gets_a_check_and_a_comment(emulator):
    emulator.commit(BASE)
    until(emulator.issues)
    pull = emulator.pull_request({"a.py": "pass\n"}, "feature")
    [comment] = until(lambda: emulator.comments(pull["number"]))
    run = latest_check(emulator, pull)
    assert (run["name"], run["status"], run["conclusion"]) == ("shipledger", "completed", "failure")
    assert ("A1" in comment["body"], comment["user"]["login"]) == (True, "shipledger[bot]")


def test_a_command_on_an_issue_becomes_a_pull_request_that_is_checked(emulator):
    emulator.commit(BASE)
    [issue] = until(emulator.issues)
    emulator.api("POST", f"/issues/{issue['number']}/comments", {"body": "/ledger verify device"})
    [reply] = until(lambda: emulator.comments(issue["number"])[1:])
    [pull] = emulator.api("GET", "/pulls")
    assert f"#{pull['number']}" in reply["body"]
    assert until(lambda: latest_check(emulator, pull))["conclusion"] == "success"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"a.py": "pass\n"}, 1),
        ({"UNFORGET.md": ledger(row("A2", NEXT))}, 1),
        ({"UNFORGET.md": ledger(row("A1", status=DONE), row("A2", NEXT)), "a.py": "pass\n"}, 0),
    ],
)
def test_the_cli_the_action_and_the_app_agree(emulator, tmp_path, change, code):
    # The emulator cannot tell the Action who it is, so it is told whose issues to believe.
    files = {"UNFORGET.md": BASE, CONFIG: 'mirror: {authors: ["shipledger[bot]"]}\n'}
    emulator.commit(files)
    until(emulator.issues)
    pull = emulator.pull_request(change, "change")
    app = until(lambda: latest_check(emulator, pull))

    base, head = write(tmp_path / "base", files), write(tmp_path / "head", files | change)
    cli = shipledger("check", head, "--base", base)

    (tmp_path / "event.json").write_text(json.dumps({"pull_request": pull}))
    environment = {
        "GITHUB_API_URL": emulator.url,
        "GITHUB_TOKEN": emulator.installation_token(),
        "GITHUB_REPOSITORY": emulator.repository,
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }
    action = subprocess.run([sys.executable, "-m", "shipledger", "action"], env=environment)

    assert (cli.code, action.returncode, app["conclusion"]) == (code, code, ["success", "failure"][code])
    assert app["output"]["title"] in cli.out
    assert app["output"]["summary"].strip() == (tmp_path / "summary.md").read_text().strip()
