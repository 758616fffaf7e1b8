import pytest

from tests.app.service import runs, verdict
from tests.ledgers import CONFIG, DONE, NEXT, ledger, row

CODE = {"a.py": "pass\n"}
BLOCKED = {"UNFORGET.md": ledger(row("A1"))}
CLEAR = {"UNFORGET.md": ledger(row("A1", status=DONE))}


def opened(service, repo, files=CODE, **options):
    pull = repo.open_pull_request(files, **options)
    service.deliver("pull_request", pull.event())
    return pull


def test_a_fork_gets_its_check_and_comment_and_cannot_edit_the_gate_away(service, repo):
    repo.commit(BLOCKED)
    files = CODE | {CONFIG: "gate: {pull_requests: off}\n"}
    pull = opened(service, repo, files, author="outsider", fork=True, branch="hotfix/x", body="Ledger: A1")
    [run], [comment] = runs(repo, pull.head_sha), pull.comments
    assert (run.status, run.conclusion, run.author) == ("completed", "failure", "shipledger[bot]")
    assert "A1" in comment.body


def test_a_clean_unrelated_change_gets_a_check_and_no_comment(service, repo):
    repo.commit({"UNFORGET.md": ledger(row("A1", NEXT), row("A1", NEXT, title="An old duplicate"))})
    pull = opened(service, repo)
    assert (verdict(repo, pull.head_sha), pull.comments) == ("success", [])


def test_a_step_towards_one_of_three_blockers_can_merge(service, repo):
    repo.commit({"UNFORGET.md": ledger(row("A1"), row("A2"), row("A3"))})
    pull = opened(service, repo, CODE | {"UNFORGET.md": ledger(row("A1", status=DONE), row("A2"), row("A3"))})
    assert verdict(repo, pull.head_sha) == "success"


@pytest.mark.parametrize(
    ("files", "conclusion"),
    [
        ({"notes.txt": ""}, "neutral"),
        ({CONFIG: "mirror: {enabled: true}\n"}, "failure"),
        (CLEAR | {CONFIG: "gaet: {}\n"}, "failure"),
        ({"UNFORGET.md": "# UNFORGET\n<<<<<<< ours\n"}, "failure"),
    ],
)
def test_only_having_no_ledger_is_neutral(service, repo, files, conclusion):
    repo.commit(files)
    pull = opened(service, repo)
    assert verdict(repo, pull.head_sha) == conclusion
    assert bool(pull.comments) == (conclusion == "failure")


def test_fifty_identical_events_write_once(service, github, repo):
    repo.commit(BLOCKED)
    pull = opened(service, repo)
    github.reset_requests()
    for _ in range(50):
        service.deliver("pull_request", pull.event("edited"))
    assert github.writes == []
    assert {request.status for request in github.requests[-5:]} == {304}


def test_five_pushes_keep_one_comment_and_leave_a_quote_of_it_alone(service, repo):
    repo.commit(BLOCKED)
    pull = repo.open_pull_request(CODE)
    for _ in range(101):
        pull.comment("reader", "Me too")
    service.deliver("pull_request", pull.event())
    quote = pull.comment("writer", pull.comments[-1].body)
    text = quote.body
    for number in range(5):
        pull.push(CLEAR if number == 4 else {"a.py": str(number)})
        service.deliver("pull_request", pull.event("synchronize"))
    [ours] = [comment for comment in pull.comments if comment.author == "shipledger[bot]"]
    assert ("Passes" in ours.body, quote.body) == (True, text)


def test_a_late_event_judges_the_present_head(service, repo):
    repo.commit(BLOCKED)
    pull = repo.open_pull_request(CODE)
    late = pull.event()
    pull.push(CLEAR)
    service.deliver("pull_request", late)
    assert [(run.head_sha, run.conclusion) for run in repo.check_runs] == [(pull.head_sha, "success")]


def test_a_label_a_description_and_a_new_base_each_change_the_verdict(service, repo):
    repo.commit(CLEAR)
    repo.branch("old")
    repo.commit(BLOCKED)
    pull = opened(service, repo, base="old")
    seen = [verdict(repo, pull.head_sha)]
    for action, change in [
        ("edited", lambda: pull.edit(base="main")),
        ("edited", lambda: pull.edit(body="Ledger: A1")),
        ("labeled", lambda: pull.add_labels("release")),
        ("unlabeled", lambda: pull.remove_label("release")),
    ]:
        change()
        service.deliver("pull_request", pull.event(action))
        seen.append(verdict(repo, pull.head_sha))
    assert seen == ["success", "failure", "success", "failure", "success"]


@pytest.mark.parametrize("author", ["github-actions[bot]", "shipledger[bot]"])
def test_a_bots_release_pull_request_is_checked(service, repo, author):
    repo.commit(BLOCKED)
    pull = opened(service, repo, branch="release-please--branches--main", author=author)
    assert "this release has 1 blocker" in runs(repo, pull.head_sha)[-1].output["title"]


def test_a_comment_does_not_outlive_the_ledger(service, repo):
    repo.commit(BLOCKED)
    pull = opened(service, repo)
    repo.commit({"UNFORGET.md": None})
    service.deliver("push", repo.push_event())
    [comment] = pull.comments
    assert (verdict(repo, pull.head_sha), "no longer applies" in comment.body) == ("neutral", True)


def test_two_pull_requests_on_one_commit_share_the_stricter_verdict(service, repo):
    repo.commit(CLEAR)
    repo.branch("old")
    repo.commit(BLOCKED)
    lenient = opened(service, repo, base="old", branch="shared")
    strict = opened(service, repo, None, branch="shared")
    service.deliver("pull_request", lenient.event("edited"))
    assert [run.conclusion for run in runs(repo, strict.head_sha)] == ["success", "failure"]
    assert "that of #2" in repo.check_runs[-1].output["summary"]
    strict.close()
    service.deliver("pull_request", strict.event("closed"))
    assert verdict(repo, lenient.head_sha) == "success"


def test_a_tag_on_a_pull_requests_head_does_not_replace_its_failure(service, repo):
    repo.commit(BLOCKED)
    pull = opened(service, repo, {"UNFORGET.md": ledger()})
    repo.tag("v1", pull.head_sha)
    service.deliver("push", repo.push_event(tag="v1"))
    assert {run.conclusion for run in runs(repo, pull.head_sha)} == {"failure"}


def test_annotations_go_fifty_a_request_and_are_never_doubled(service, github, repo):
    repo.commit(CLEAR)
    rows = [row("A1", status=DONE), *(row(f"A{number}", "SOON") for number in range(2, 122))]
    fault = github.fail("PATCH", "/check-runs/", stored=True)
    pull = opened(service, repo, {"UNFORGET.md": ledger(*rows)})
    service.deliver("pull_request", pull.event("edited"))
    lines = [note["start_line"] for note in repo.check_runs[-1].annotations]
    assert (fault.fired, len(lines), len(set(lines))) == (1, 120, 120)


def test_a_huge_change_with_two_thousand_findings_still_reports(service, repo):
    repo.commit(BLOCKED)
    rows = [row("A1"), *(row(f"A{number}", "SOON") for number in range(2, 2002))]
    files = {f"{number}.py": "" for number in range(400)} | {"UNFORGET.md": ledger(*rows)}
    pull = opened(service, repo, files)
    assert "2000 errors" in repo.check_runs[-1].output["title"]
    assert "left out for size" in pull.comments[0].body


def test_a_push_checks_again_only_if_a_ledger_changed(service, github, repo):
    repo.commit({"UNFORGET.md": ledger()})
    pull = opened(service, repo)
    seen = []
    for files in (BLOCKED, CLEAR):
        repo.commit(files)
        service.deliver("push", repo.push_event())
        seen.append(verdict(repo, pull.head_sha))
    assert seen == ["failure", "success"]
    service.ran.clear()
    repo.commit({"b.py": ""})
    service.deliver("push", repo.push_event())
    assert sorted(job.kind for job in service.ran) == ["recheck", "sync"]


def test_a_push_to_another_base_checks_its_pull_requests_and_mirrors_nothing(service, repo):
    repo.commit(CLEAR)
    repo.branch("next")
    pull = opened(service, repo, base="next")
    repo.commit(BLOCKED, "next")
    service.deliver("push", repo.push_event("next"))
    assert (verdict(repo, pull.head_sha), repo.issues) == ("failure", [])


def test_the_second_pull_request_to_take_an_id_fails_when_the_first_merges(service, repo):
    repo.commit({"UNFORGET.md": ledger()})
    first, second = (
        opened(service, repo, {"UNFORGET.md": ledger(row("A12", title=t))}) for t in ("Fonts", "VAT")
    )
    assert verdict(repo, second.head_sha) == "success"
    first.merge()
    service.deliver("push", repo.push_event())
    assert (verdict(repo, second.head_sha), "A13" in second.comments[0].body) == ("failure", True)


def test_a_merge_group_meets_the_blocker_queued_ahead_of_it_also_when_run_again(service, repo):
    repo.commit(CLEAR | {CONFIG: "gate: {pull_requests: release}\n"})
    pull = opened(service, repo, labels=["release"])
    ahead = repo.commit({"UNFORGET.md": ledger(row("A1", status=DONE), row("A2"))}, "ahead")
    branch = f"gh-readonly-queue/main/pr-{pull.number}-{ahead}"
    repo.branch(branch, ahead)
    head = repo.commit(CODE, branch)
    group = {"head_ref": f"refs/heads/{branch}", "head_sha": head, "base_sha": ahead}
    service.deliver("merge_group", repo.event(action="checks_requested", merge_group=group))
    suite = {"head_sha": head, "head_branch": branch}
    service.deliver("check_suite", repo.event(action="rerequested", check_suite=suite))
    assert verdict(repo, pull.head_sha) == "success"
    assert [run.output["title"] for run in runs(repo, head)] == ["Fails: this release has 1 blocker"] * 2


def test_a_rerun_finds_a_forks_pull_request_and_always_answers(service, repo):
    repo.commit(BLOCKED)
    pull = opened(service, repo, author="outsider", fork=True)
    service.deliver("check_run", repo.check_runs[-1].event())
    first, second = runs(repo, pull.head_sha)
    assert first.output == second.output


@pytest.mark.parametrize(("files", "conclusion"), [(BLOCKED, "failure"), (CLEAR, "success")])
def test_a_tag_gets_the_strict_gate_on_its_own_commit(service, repo, files, conclusion):
    commit = repo.commit(files)
    repo.tag("v1", annotated=True)
    repo.commit(CLEAR if files is BLOCKED else BLOCKED)
    service.deliver("push", repo.push_event(tag="v1"))
    service.deliver("release", repo.event(action="published", release={"tag_name": "v1"}))
    assert [(run.head_sha, run.conclusion) for run in repo.check_runs] == [(commit, conclusion)]


def deployment(repo, commit):
    run = repo.workflow_job(commit, "publish", None, "push").run
    callback = f"{repo.url}/actions/runs/{run.id}/deployment_protection_rule"
    fields = {"environment": "pypi", "deployment": {"sha": commit}, "deployment_callback_url": callback}
    return repo.event(action="requested", **fields)


@pytest.mark.parametrize(
    ("files", "state", "words"),
    [
        (CLEAR, "approved", "Ready to ship"),
        (BLOCKED, "rejected", "A1: Receipt"),
        (
            {"UNFORGET.md": ledger(*(row(f"A{n}", title="Long " * 40) for n in range(1, 40)))},
            "rejected",
            "39",
        ),
        ({"UNFORGET.md": ledger(row("A1", "SOON"))}, "rejected", "UNFORGET.md:11"),
        (CODE, "rejected", "No ledger"),
    ],
)
def test_a_deployment_needs_the_strict_gate(service, repo, files, state, words):
    payload = deployment(repo, repo.commit(files))
    repo.commit(CLEAR)
    service.deliver("deployment_protection_rule", payload)
    [review] = repo.deployment_reviews
    assert (review["environment_name"], review["state"]) == ("pypi", state)
    assert words in review["comment"]


def test_a_deployment_that_cannot_be_judged_is_rejected_once(service, github, repo):
    github.fail("GET", "/git/trees/", times=None)
    service.deliver("deployment_protection_rule", deployment(repo, repo.commit(CLEAR)))
    assert [review["state"] for review in repo.deployment_reviews] == ["rejected"]


def test_a_check_uses_one_token_for_one_repository_that_cannot_write_code(
    service, github, repo, installation
):
    installation.repositories.append(github.repository("acme/other"))
    repo.commit(BLOCKED)
    opened(service, repo)
    opened(service, repo, {"b.py": ""})
    [token] = github.tokens.values()
    assert token.repository_ids == {repo.id}
    assert {name for name, level in token.permissions.items() if level == "write"} == {
        "checks",
        "pull_requests",
    }


def test_the_gate_works_with_fewer_permissions_than_were_asked_for(service, repo, installation):
    installation.permissions = {
        "metadata": "read",
        "checks": "write",
        "contents": "read",
        "pull_requests": "read",
    }
    repo.commit(BLOCKED | {CONFIG: "gate: {pull_requests: release}\n"})
    pull = opened(service, repo)
    assert (verdict(repo, pull.head_sha), pull.comments) == ("success", [])


def test_an_event_from_before_a_rename_is_still_served(service, repo):
    repo.commit(BLOCKED)
    pull = repo.open_pull_request(CODE)
    payload = pull.event()
    repo.rename("acme/renamed")
    service.deliver("pull_request", payload)
    assert "1 blocker" in repo.check_runs[-1].output["title"]


def test_a_pull_request_that_leaves_a_shared_commit_takes_its_verdict_along(service, repo):
    repo.commit(BLOCKED)
    lenient = opened(service, repo, body="Ledger: A1")
    shared = lenient.head_sha
    repo.branch("copy", shared)
    strict = opened(service, repo, None, branch="copy")
    assert verdict(repo, shared) == "failure"
    strict.push({"b.py": ""})
    service.deliver("pull_request", strict.event("synchronize", before=shared))
    assert (verdict(repo, shared), verdict(repo, strict.head_sha)) == ("success", "failure")


def test_a_push_that_the_api_shows_late_still_gets_its_check(service, repo):
    repo.commit(BLOCKED)
    pull = opened(service, repo)
    event = pull.event("synchronize")
    event["pull_request"]["head"]["sha"] = "f" * 40
    service.deliver("pull_request", event, seconds=1)
    pull.push(CLEAR)
    service.drain()
    assert verdict(repo, pull.head_sha) == "success"
