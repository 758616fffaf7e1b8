"""When the base moves, open pull requests whose verdict would change are checked again."""

import pytest

from tests.action_runs import READ_ONLY, action, propose, push, states
from tests.ledgers import CONFIG, DONE, NEXT, ledger, row

BLOCKED = ledger(row("A1"))


@pytest.fixture(autouse=True)
def clear(repo):
    repo.commit({"UNFORGET.md": ledger(row("A1", NEXT))})


def checked(repo, conclusion="success", **options):
    """The workflow run of a new pull request."""
    return repo.workflow_job(propose(repo, **options).head_sha, conclusion=conclusion).run


def test_a_new_blocker_reruns_only_what_it_now_stops(repo):
    stopped, exempt = checked(repo), checked(repo, body="Ledger: A1")
    assert push(repo, BLOCKED).code == 0
    assert (stopped.attempt, exempt.attempt) == (2, 1)


def test_clearing_the_blocker_reruns_what_it_stopped(repo):
    push(repo, BLOCKED)
    run = checked(repo, "failure")
    push(repo, ledger(row("A1", status=DONE)))
    assert run.attempt == 2


def test_a_job_that_fails_for_another_pull_request_runs_again_once_that_is_gone(repo):
    push(repo, BLOCKED)
    lenient = propose(repo, body="Ledger: A1")
    run = repo.workflow_job(lenient.head_sha, conclusion="failure").run
    repo.branch("copy", lenient.head_sha)
    strict = repo.open_pull_request(None, branch="copy")
    action(repo, "schedule")
    assert run.attempt == 1
    strict.close()
    action(repo, "schedule")
    assert run.attempt == 2


def test_only_our_job_is_run_again(repo):
    run = checked(repo)
    repo.workflow_job(run.head_sha, "build", run=run)
    other = repo.workflow_job(run.head_sha, "docs").run
    push(repo, BLOCKED)
    assert ([job.conclusion for job in run.jobs], other.attempt) == ([None, "success"], 1)


def test_an_unrelated_push_looks_at_no_pull_request(github, repo):
    checked(repo)
    push(repo, {"till.py": ""})
    assert not [request for request in github.requests if "/pulls" in request.path]


@pytest.mark.parametrize(
    "files",
    [
        {"UNFORGET.md": BLOCKED, CONFIG: "mirror: {enabled: false}\n"},
        {"UNFORGET.md": f"{BLOCKED}<<<<<<< HEAD\n=======\n>>>>>>> topic\n"},
        {"UNFORGET.md": None},
    ],
)
def test_green_does_not_stand_when_the_mirror_does_nothing(repo, files):
    run = checked(repo)
    push(repo, files)
    assert (run.attempt, repo.issues) == (2, [])


def test_checks_come_before_a_mirror_that_uses_up_the_rate_limit(github, repo):
    run = checked(repo)
    github.limits.secondary(retry_after=3000, method="POST", path="/issues$", skip=2)
    assert push(repo, ledger(*(row(f"A{number}") for number in range(1, 9)))).code == 1
    assert run.attempt == 2


def test_a_timed_run_makes_up_for_a_dropped_push(repo):
    run = checked(repo)
    repo.commit({"UNFORGET.md": BLOCKED})
    action(repo, "schedule")
    assert run.attempt == 2


def test_a_running_job_is_waited_for(github, repo):
    run = checked(repo, None)
    github.before("GET", "/actions/runs$", run.jobs[0].finish, skip=2)
    push(repo, BLOCKED)
    assert run.attempt == 2


def test_one_that_cannot_be_rerun_is_named_and_stops_no_other(github, repo):
    fresh, old, running = checked(repo), checked(repo), checked(repo, None)
    github.fail("POST", f"/jobs/{old.jobs[0].id}/rerun", 403, message="This run is over a month old")
    [warning] = push(repo, BLOCKED).commands("warning")
    assert (fresh.attempt, old.attempt, running.attempt) == (2, 1, 1)
    assert "#3 and #2" in warning


def test_without_the_permission_the_mirror_still_runs(github, repo):
    checked(repo)
    step = push(repo, BLOCKED, github.token(permissions=READ_ONLY | {"issues": "write", "actions": "read"}))
    assert (step.code, states(repo)) == (0, ["A1 open"])
    assert "actions: write" in step.commands("warning")[0]


@pytest.mark.parametrize("author", ["github-actions[bot]", "writer"])
def test_a_check_that_we_posted_is_renewed(repo, author):
    pull = propose(repo, author=author)
    action(repo, "workflow_dispatch", pull_request=pull.number)
    for files in BLOCKED, ledger(row("A1", status=DONE)), {"UNFORGET.md": None}:
        push(repo, files)
    assert [run.conclusion for run in repo.check_runs] == ["success", "failure", "success", "failure"]


def test_a_run_that_awaits_approval_gets_no_check_from_us(repo):
    propose(repo, author="outsider", fork=True)
    push(repo, BLOCKED)
    assert repo.check_runs == []


def test_green_does_not_stand_when_another_base_loses_its_ledger(repo):
    repo.branch("next")
    run = checked(repo, base="next")
    repo.commit({"UNFORGET.md": None}, "next")
    assert action(repo, "push", repo.push_event("next"), at="heads/next").code == 2
    assert run.attempt == 2
