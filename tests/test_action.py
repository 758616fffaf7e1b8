"""`shipledger action` on pull requests, merge groups, tags and releases."""

import json

import pytest

from tests.action_runs import READ_ONLY, action, check, propose, push, states
from tests.ledgers import CONFIG, DONE, NEXT, OWED, ledger, row

BLOCKED = ledger(row("A1"))
CLEAR = ledger(row("A1", NEXT))
RELEASE_BRANCH = "release-please--branches--main"


@pytest.fixture
def blocked(repo):
    assert push(repo, BLOCKED).code == 0
    return repo


@pytest.fixture
def clear(repo):
    repo.commit({"UNFORGET.md": CLEAR})
    return repo


def test_a_blocker_from_its_row_to_the_release(clear):
    adding = propose(clear, ledger(row("A1", NEXT), row("A2")))
    assert (check(adding).code, clear.issues) == (0, [])
    adding.merge()
    assert (push(clear).code, states(clear)) == (0, ["A2 open"])

    feature = propose(clear)
    assert check(feature).code == 1
    assert f"#{clear.issues[0].number}" in feature.comments[0].body

    fix = propose(clear, {"UNFORGET.md": ledger(row("A1", NEXT), row("A2", status=DONE)), "fix.py": ""})
    assert check(fix).code == 0
    fix.merge()
    assert (push(clear).code, states(clear)) == (0, ["A2 completed"])
    assert check(feature).code == 0
    [comment] = feature.comments
    assert "no longer applies" in comment.body


def test_outputs_annotations_and_summary(blocked):
    step = check(propose(blocked, {"UNFORGET.md": ledger(row("A1"), row("A2", "SOON"))}))
    blockers = json.loads(step.outputs.pop("blockers"))
    assert step.outputs == {"verdict": "fail", "blocker-count": "1", "error-count": "1", "warning-count": "0"}
    assert [(one["id"], one["line"]) for one in blockers] == [("A1", 11)]
    [annotation] = step.commands("error")
    assert annotation.startswith("::error file=UNFORGET.md,line=12,")
    assert "SOON" in step.summary


def test_ledger_text_starts_no_command_or_output(repo):
    title = "::stop-commands::x %0A::add-mask::y ##[error]z \u2028verdict=pass \x1b[2J"
    step = push(repo, ledger(row("A1", title=title)))
    assert (step.commands(""), "##[" in step.log) == ([], False)
    step = check(propose(repo))
    assert step.commands("") == step.commands("error file=")
    assert "##[" not in step.log and "\x1b" not in step.log
    assert json.loads(step.outputs["blockers"])[0]["id"] == "A1"
    assert (len(step.outputs), step.outputs["verdict"]) == (5, "fail")


def test_a_clean_unrelated_change_gets_a_verdict_and_no_comment(github, clear):
    step = check(propose(clear))
    assert (step.code, step.outputs["verdict"], github.writes) == (0, "pass", [])


@pytest.mark.parametrize("login", ["github-actions[bot]", "ledger-app[bot]", "maintainer"])
def test_one_comment_through_many_pushes_pages_and_quotes(github, blocked, login):
    token, pull = github.token(login), propose(blocked)
    for number in range(120):
        pull.comment("reader", f"Remark {number}")
    check(pull, token)
    ours = pull.comments[-1]
    pasted = [pull.comment("writer", text) for text in (ours.body, "> " + ours.body.replace("\n", "\n> "))]
    texts = [comment.body for comment in pasted]
    for number in range(5):
        pull.push({"till.py": str(number)})
        check(pull, token)
        assert github.writes == []
    pull.push({"UNFORGET.md": ledger(row("A1", status=OWED))})
    check(pull, token)
    assert (len(pull.comments), [comment.body for comment in pasted]) == (123, texts)
    assert "Passes" in ours.body


def test_a_comment_that_lands_despite_an_error_is_not_repeated(github, blocked):
    pull = propose(blocked)
    github.fail("POST", "/comments$", stored=True)
    assert [check(pull).code, check(pull).code, len(pull.comments)] == [1, 1, 1]


@pytest.mark.parametrize("options", [{"author": "outsider", "fork": True}, {"author": "dependabot[bot]"}])
@pytest.mark.parametrize(("files", "code"), [(None, 1), (ledger(row("A1", status=DONE)), 0)])
def test_a_read_only_token_still_gives_the_verdict(github, blocked, options, files, code):
    pull = propose(blocked, files, **options)
    step = check(pull, github.token(permissions=READ_ONLY))
    assert (step.code, len(step.commands("error")), step.commands("warning")) == (code, code, [])
    assert "A1" in step.summary
    assert pull.comments == []


def test_a_workflow_that_cannot_comment_is_told_why(github, blocked):
    step = check(propose(blocked), github.token(permissions=READ_ONLY))
    assert step.code == 1
    assert "pull-requests: write" in step.commands("warning")[0]


def test_a_huge_change_with_thousands_of_findings(blocked):
    rows = [row(f"A{number}", "SOON") for number in range(2, 2002)]
    files = {f"Assets/{number}.txt": str(number) for number in range(400)}
    pull = propose(blocked, files | {"UNFORGET.md": ledger(row("A1"), *rows)}, branch=RELEASE_BRANCH)
    step = check(pull)
    assert (step.code, step.outputs["error-count"]) == (1, "2000")
    assert "Receipt A1" in pull.comments[0].body
    assert "left out for size" in pull.comments[0].body


def test_two_branches_that_take_the_same_id(clear):
    first, second = (propose(clear, ledger(row("A1", NEXT), row("A2", title=title))) for title in "XY")
    assert check(second).code == 0
    first.merge()
    step = check(second)
    assert step.code == 1
    assert "A3" in step.commands("error")[0]


def test_only_a_release_answers_for_errors_on_the_base(repo):
    repo.commit({"UNFORGET.md": ledger(row("A1", NEXT), row("A1", NEXT, title="Another"))})
    assert [check(propose(repo)).code, check(propose(repo, branch=RELEASE_BRANCH)).code] == [0, 1]


def test_work_on_one_of_three_blockers_merges(repo):
    push(repo, ledger(row("A1"), row("A2"), row("A3")))
    one_step = {"UNFORGET.md": ledger(row("A1"), row("A2", status=OWED), row("A3")), "fix.py": ""}
    for pull in propose(repo, one_step), propose(repo, body="Fixes #2"), propose(repo, body="Ledger: A3"):
        assert check(pull).code == 0


def test_an_outsider_gains_nothing_by_a_name(github, blocked):
    pull = propose(blocked, author="outsider", fork=True, branch="hotfix/x", body="Ledger: A1")
    assert check(pull).code == check(pull, github.token(permissions=READ_ONLY)).code == 1


def test_a_change_cannot_switch_off_its_own_gate(blocked):
    assert check(propose(blocked, {CONFIG: "gate: {pull_requests: off}\n", "till.py": ""})).code == 1


def test_a_retargeted_change_is_judged_against_its_new_base(clear):
    clear.branch("stable")
    pull = propose(clear, base="stable")
    clear.commit({"UNFORGET.md": BLOCKED})
    assert check(pull).code == 0
    pull.edit(base="main")
    assert action(clear, "pull_request", pull.event("edited")).code == 1


def test_two_pull_requests_on_one_commit_share_the_stricter_verdict(blocked):
    lenient = propose(blocked, branch="shared", body="Ledger: A1")
    assert check(lenient).code == 0
    blocked.branch("copy", lenient.head_sha)
    strict = blocked.open_pull_request(None, branch="copy")
    step = check(lenient)
    assert (step.code, f"that of #{strict.number}" in step.summary) == (1, True)
    assert "Passes" in lenient.comments[0].body
    strict.close()
    assert check(lenient).code == 0


def test_a_pull_request_into_a_branch_with_no_ledger_holds_no_other(repo):
    repo.branch("docs")
    repo.commit({"UNFORGET.md": ledger()})
    repo.open_pull_request({"till.py": ""}, base="docs", branch="shared")
    assert check(repo.open_pull_request(None, branch="shared")).code == 0


def test_the_pushed_commit_is_judged_though_the_api_lags(blocked):
    pull = propose(blocked, ledger(row("A1", status=OWED)))
    before = pull.head_sha
    payload = {"before": before, "after": pull.push({"UNFORGET.md": ledger()})}
    payload |= pull.event("synchronize")
    pull.head_sha = before
    assert action(blocked, "pull_request", payload).code == 1


@pytest.mark.parametrize(("branch", "code"), [(RELEASE_BRANCH, 1), ("feature", 0)])
def test_a_merge_group_counts_a_blocker_that_is_queued_ahead(github, clear, branch, code):
    clear.commit({CONFIG: "gate: {pull_requests: release}\n"})
    pull = propose(clear, branch=branch)
    assert check(pull).code == 0
    queue = f"gh-readonly-queue/main/pr-{pull.number}-{clear.sha()}"
    base, head = clear.commit({"UNFORGET.md": BLOCKED}, queue), clear.commit({"till.py": ""}, queue)
    group = {"head_ref": f"refs/heads/{queue}", "base_sha": base, "head_sha": head}
    step = action(clear, "merge_group", {"merge_group": group}, at=f"heads/{queue}")
    assert (step.code, step.outputs["blocker-count"], github.writes) == (code, "1", [])


def test_a_release_that_started_no_workflow_gets_a_check(github, blocked):
    pull = propose(blocked, branch=RELEASE_BRANCH, author="github-actions[bot]")
    for _ in range(3):
        assert action(blocked, "push", blocked.push_event(), pull_request=pull.number).code == 1
    [run] = blocked.check_runs
    assert (run.name, run.head_sha, run.conclusion) == ("shipledger", pull.head_sha, "failure")
    assert (len(run.annotations), len(pull.comments), github.writes) == (1, 1, [])


def test_a_posted_check_takes_its_annotations_in_batches(repo):
    repo.commit({"UNFORGET.md": ledger(*(row(f"A{number}") for number in range(1, 121)))})
    action(repo, "workflow_dispatch", pull_request=propose(repo).number)
    assert [len(run.annotations) for run in repo.check_runs] == [120]


def test_a_posted_check_does_not_stay_green_when_the_ledger_goes(clear):
    pull = propose(clear, author="github-actions[bot]")
    assert action(clear, "workflow_dispatch", pull_request=pull.number).code == 0
    clear.commit({"UNFORGET.md": None})
    assert action(clear, "workflow_dispatch", pull_request=pull.number).code == 2
    assert clear.check_runs[-1].conclusion == "failure"


@pytest.mark.parametrize("annotated", [False, True])
def test_the_strict_gate_judges_the_tagged_commit(github, blocked, annotated):
    blocked.tag("v1", annotated=annotated)
    blocked.commit({"UNFORGET.md": ledger(row("A1", status=DONE)), CONFIG: "gate: {pull_requests: off}\n"})
    token = github.token(permissions={"contents": "read"})
    steps = [
        action(blocked, "push", blocked.push_event(tag="v1"), token, "tags/v1"),
        action(blocked, "release", {"release": {"tag_name": "v1"}}, token, "tags/v1"),
        action(blocked, "release", {"release": {"tag_name": "v1"}}, token, "tags/not-given"),
        action(blocked, "workflow_dispatch", None, token, "tags/v1"),
        action(blocked, "workflow_dispatch", None, token, mode="gate", ref="v1"),
        action(blocked, "workflow_dispatch", None, token, ref="v1"),
    ]
    assert [step.code for step in steps] == [1] * 6
    assert action(blocked, "workflow_dispatch", None, token, mode="gate").code == 0


def test_the_strict_gate_fails_on_errors(repo):
    repo.commit({"UNFORGET.md": ledger(row("A1", "SOON"))})
    assert action(repo, "push", repo.push_event(), mode="gate").code == 1


def test_a_push_to_another_branch_is_linted_and_not_mirrored(github, clear):
    clear.commit({"UNFORGET.md": BLOCKED}, "topic")
    assert action(clear, "push", clear.push_event("topic"), at="heads/topic").code == 0
    clear.commit({"UNFORGET.md": ledger(row("A1", "SOON"))}, "topic")
    assert action(clear, "push", clear.push_event("topic"), at="heads/topic").code == 1
    assert clear.issues == []


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
def test_timed_and_manual_runs_sync(repo, event):
    repo.commit({"UNFORGET.md": BLOCKED})
    step = action(repo, event, {"schedule": "23 5 * * *"})
    assert (step.code, step.outputs["blocker-count"], states(repo)) == (0, "1", ["A1 open"])


def test_every_request_and_link_is_under_the_configured_server(github, blocked):
    pull = propose(blocked)
    step = check(pull)
    assert github.url.endswith("/api/v3")
    assert all(request.url.startswith(github.url) for request in github.requests)
    for text in step.summary, pull.comments[0].body, blocked.issues[0].body:
        assert text.count("://") == text.count(blocked.html_url) > 0


def test_a_job_judges_the_commit_that_its_result_stands_on(blocked):
    pull = propose(blocked, ledger())
    late = pull.event()
    pull.push({"UNFORGET.md": ledger(row("A1", status=DONE))})
    assert check(pull).code == 0
    said = pull.comments[0].body
    assert action(blocked, "pull_request", late).code == 1
    assert pull.comments[0].body == said


def test_a_deleted_tag_does_not_let_a_publish_job_past_the_gate(blocked):
    deleted = blocked.event(deleted=True)
    assert action(blocked, "push", deleted, mode="gate").code == 1
    blocked.tag("v1")
    assert action(blocked, "push", deleted, at="tags/v1").code == 0


@pytest.mark.parametrize(
    ("event", "payload", "code"),
    [
        ("pull_request", {"pull_request": {"number": "one"}}, 2),
        ("merge_group", {"merge_group": {"head_ref": 1, "base_sha": 2, "head_sha": 3}}, 2),
        ("issue_comment", {"action": "created", "comment": {"body": 7}}, 0),
        ("issues", {"action": "closed", "issue": {"number": []}}, 2),
        ("push", {"before": 7, "repository": {"default_branch": {"name": "main"}}}, 0),
    ],
)
def test_a_field_of_the_wrong_type_counts_as_missing(clear, event, payload, code):
    assert action(clear, event, payload).code == code
