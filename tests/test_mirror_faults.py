"""The mirror when GitHub fails, lags or limits it, and `sync` on the command line."""

import json
from itertools import product
from pathlib import Path

import pytest

from tests.action_runs import alone, check, propose, push, states, sync
from tests.formats.samples import TODO, entry, memory, opted_in
from tests.ledgers import DONE, NEXT, commit, git, ledger, row, shipledger

ONE = ledger(row("A1"))


def blockers(count):
    return ledger(*(row(f"A{number}") for number in range(1, count + 1)))


@pytest.mark.parametrize("lags", [False, True])
@pytest.mark.parametrize("fault", [{"stored": True}, {"stored": True, "drop": True}, {}])
@pytest.mark.parametrize("path", ["/issues$", "/milestones$"])
def test_an_unclear_creation_makes_one_issue(github, repo, path, fault, lags):
    if lags:
        github.lag()
    failure = github.fail("POST", path, **fault)
    push(repo, ONE)
    assert push(repo).code == 0
    assert (failure.fired, states(repo), len(repo.milestones)) == (1, ["A1 open"], 1)


def test_an_unclear_creation_is_found_beyond_discussions(github, repo):
    for number in range(1, 6):
        repo.numbered[number] = discussion = repo.open_issue()
        discussion.delete()
    github.fail("GET", "/issues/[1-5]$", 404, times=None)
    github.lag()
    github.fail("POST", "/issues$", stored=True)
    assert (push(repo, ONE).code, states(repo)) == (0, ["A1 open"])


def test_a_lagging_list_makes_no_duplicates(github, repo):
    github.lag()
    push(repo, blockers(10))
    push(repo, blockers(11))
    assert len(repo.issues) == 11


@pytest.mark.parametrize(
    ("path", "status"),
    [*product(["/issues$", "/git/blobs/", "/git/trees/"], [302, 403, 404, 502]), ("/issues$", 200)],
)
def test_a_failed_read_is_not_an_empty_answer(github, repo, path, status):
    push(repo, ONE)
    github.fail("GET", path, status, times=None)
    assert (push(repo, ledger(row("A1", status=DONE), row("A2"))).code, github.writes) == (2, [])


def test_the_gate_works_while_issues_are_off(repo):
    repo.has_issues = False
    step = push(repo, ONE)
    assert step.code == 2
    assert "Issues are switched off" in step.commands("error")[0]
    assert [check(propose(repo)).code, check(propose(repo, body="Ledger: A1")).code] == [1, 0]
    for has_issues in True, False, True:
        repo.has_issues = has_issues
        push(repo)
    assert states(repo) == ["A1 open"]


@pytest.mark.parametrize("lags", [False, True])
@pytest.mark.parametrize("is_transferred", [False, True])
def test_a_deleted_or_transferred_issue_is_replaced_once(github, repo, is_transferred, lags):
    elsewhere = github.repository("acme/other")
    push(repo, ONE)
    if lags:
        github.lag()
    repo.issues[0].transfer(elsewhere) if is_transferred else repo.issues[0].delete()
    for _ in range(2):
        assert push(repo, ledger(row("A1", title="Two receipts"))).code == 0
    assert states(repo) == ["A1 open"]
    assert all("Two receipts" not in issue.body for issue in elsewhere.issues)


def test_a_large_first_run_is_paced_and_the_next_carries_on(github, repo):
    github.limits.content()
    step = push(repo, blockers(200))
    assert (step.code, github.limits.refused) == (0, 0)
    assert f"{200 - len(repo.issues)} remain" in step.summary
    push(repo)
    assert states(repo) == [f"A{number} open" for number in range(1, 201)]


@pytest.mark.parametrize(("seconds", "code", "made"), [(30, 0, 8), (3000, 1, 3)])
def test_a_short_limit_is_waited_out_and_a_long_one_reported(github, repo, seconds, code, made):
    repo.commit({"UNFORGET.md": blockers(8)})
    github.limits.secondary(seconds, skip=3, method="POST", path="/issues$")
    ran = sync(repo, "--format", "json")
    assert (ran.code, len(repo.issues), ran.json["remaining"]) == (code, made, 8 - made)
    github.clock.advance(seconds)
    assert (sync(repo).code, len(repo.issues)) == (0, 8)


def test_one_refused_write_does_not_hold_up_the_rest(github, repo):
    repo.commit({"UNFORGET.md": blockers(3)})
    github.fail("POST", "/issues$", 422)
    assert (sync(repo).code, states(repo)) == (1, ["A2 open", "A3 open"])


def test_a_readers_token_opens_nothing(github, repo):
    repo.commit({"UNFORGET.md": ONE})
    ran = sync(repo, token=github.token("reader"))
    assert (ran.code, github.writes) == (2, [])
    assert "reader has no write access" in ran.err


def test_a_dry_run_prints_the_plan_that_a_real_run_applies(github, repo):
    push(repo, ONE)
    repo.commit({"UNFORGET.md": ledger(row("A1", status=DONE), row("A2"))})
    assert "open an issue for A2" in sync(repo, "--dry-run").out
    plan = sync(repo, "--dry-run", "--format", "json").json["plan"]
    assert github.writes == []
    ran = sync(repo, "--format", "json")
    assert [(step["action"], step["id"]) for step in plan] == [("create", "A2"), ("complete", "A1")]
    assert (ran.json["plan"], [step["issue"] for step in ran.json["done"]]) == (plan, [2, 1])
    assert ran.err.startswith("[1/2] ")


@pytest.mark.parametrize("remote", ["git@example.invalid:acme/demo.git", "https://example.invalid/acme/demo"])
def test_the_repository_is_the_origin_and_the_ledger_is_githubs(github, repo, tmp_path, monkeypatch, remote):
    repo.commit({"UNFORGET.md": ONE})
    commit(tmp_path, blockers(3))
    git(tmp_path, "remote", "add", "origin", remote)
    monkeypatch.chdir(tmp_path)
    ran = shipledger("sync", env=alone(github.environment(repo) | {"GITHUB_REPOSITORY": None}))
    assert (ran.code, states(repo)) == (0, ["A1 open"])


@pytest.fixture
def written_by_v1(repo):
    """Issues as version 1 of the marker wrote them. Never regenerate this file: users have such issues."""
    saved = json.loads((Path(__file__).parent / "fixtures/markers-v1.json").read_text("utf-8"))
    repo.commit({"UNFORGET.md": saved["ledger"]})
    for one in saved["issues"]:
        issue = repo.open_issue(one["title"], one["body"], "github-actions[bot]", one["labels"])
        if one["state"] == "closed":
            issue.close(reason=one["state_reason"])
    return repo


def test_issues_from_version_1_need_no_write(github, written_by_v1):
    assert (sync(written_by_v1).code, github.writes) == (0, [])


def test_issues_from_version_1_keep_their_history(written_by_v1):
    push(written_by_v1, ledger(row("A1", status=DONE), row("A2"), row("A3"), row("A4"), row("A5", NEXT)))
    assert states(written_by_v1) == ["A1 completed", "A2 open", "A3 open", "A4 completed", "A1 duplicate"]


def test_issues_from_a_later_version_stop_the_mirror(github, written_by_v1):
    issue = written_by_v1.issues[0]
    issue.edit(body=issue.body.replace("issue v1", "issue v2"))
    ran = sync(written_by_v1)
    assert (ran.code, github.writes) == (2, [])
    assert "Upgrade" in ran.err


def test_a_locked_issue_holds_up_no_other(github, repo):
    push(repo, ledger(row("A1"), row("A2")))
    for issue in repo.issues:
        issue.close("stale[bot]")
    locked = "Unable to create comment because issue is locked."
    github.fail("POST", "/issues/1/comments$", 403, times=None, message=locked)
    assert push(repo).code == 0
    assert [len(issue.comments) for issue in repo.issues] == [0, 1]


def test_a_locked_issue_that_cannot_be_adopted_holds_up_no_other(github, repo):
    push(repo, memory(Open=entry("T-001")) | opted_in(TODO))
    theirs = repo.open_issue("Theirs: slow tables")
    github.fail("POST", "/issues/2/comments$", 403, times=None, message="This issue is locked")
    linked = entry("T-002", body=f"Planned in [#2]({theirs.html_url}).")
    step = push(repo, memory(Open=linked, Done=entry("T-001", "done")))
    assert (states(repo), "#2 is locked" in step.log) == (["T-001 completed", "Theirs open"], True)
