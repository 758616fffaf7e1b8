"""What each job costs in requests. GITHUB_TOKEN has 1,000 an hour."""

import pytest

from tests.action_runs import action, check, propose, push, sync
from tests.ledgers import CONFIG, NEXT, ledger, row

TEN = ledger(*(row(f"A{number}") for number in range(1, 11)))


@pytest.fixture(params=[0, 5000], ids=["new", "busy"])
def repo(github, request):
    repo = github.repository("acme/demo", {"till.py": "pass"})
    for number in range(request.param):
        repo.open_issue(f"Question {number}", author="reader")
    return repo


@pytest.mark.parametrize("text", [TEN, ledger(row("A1", NEXT))], ids=["blocked", "clear"])
def test_a_repeated_check(github, repo, text):
    push(repo, text)
    pull = propose(repo)
    check(pull)
    repo.commit({"other.py": ""})
    check(pull)
    assert len(github.requests) <= 6
    assert github.writes == []


def test_each_further_file_version_is_one_request(github, repo):
    push(repo, {"UNFORGET.md": TEN, "README.md": "# Till\n", CONFIG: "gate: {pull_requests: release}\n"})
    pull = propose(repo, TEN.replace("A10", "A11"))
    check(pull)
    check(pull)
    assert len(github.requests) <= 6 + 3


def test_a_sync_with_nothing_to_change(github, repo):
    push(repo, TEN)
    for run in lambda: push(repo, {"till.py": ""}), lambda: action(repo, "schedule"), lambda: sync(repo):
        assert run().code == 0
        assert len(github.requests) <= 6
        assert github.writes == []


@pytest.mark.parametrize("run", [push, sync])
def test_ten_new_blockers(github, repo, run):
    repo.commit({"UNFORGET.md": TEN})
    assert run(repo).code == 0
    assert len(github.requests) <= 22
    assert all(len(issue.labels) == 3 and issue.milestone for issue in repo.issues[-10:])


def test_a_sweep_of_old_issues_does_not_make_us_walk_the_rest(github, repo):
    for issue in repo.issues[:150]:
        issue.add_labels("stale")
    assert push(repo, TEN).code == 0
    assert len(github.requests) <= 26
