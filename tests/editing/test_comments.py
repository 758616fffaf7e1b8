"""`/ledger` commands, closed issues and overrides, through the Action."""

import pytest

from shipledger.flows.comment_commands import answer as run_command
from shipledger.flows.connect import connect
from tests.action_runs import action, check, propose, push, states
from tests.ledgers import DONE, NEXT, OWED, archive, ids, ledger, row, snapshot

A1, A2, A3 = row("A1"), row("A2"), row("A3", NEXT)
BASE = ledger(A1, A2, A3)


@pytest.fixture
def issue(repo):
    """The mirrored issue of A1."""
    push(repo, BASE)
    return repo.issues[0]


def deliver(comment, **inputs):
    step = action(comment.issue.repo, "issue_comment", comment.event(), **inputs)
    assert step.code == 0, step.log


def say(place, text, by="writer", **inputs):
    """Comment, run the Action, and return its answer."""
    comment = place.comment(by, text)
    deliver(comment, **inputs)
    return "".join(one.body for one in place.comments[place.comments.index(comment) + 1 :])


def close(issue, by="writer", reason="completed", token=None):
    issue.close(by, reason)
    assert action(issue.repo, "issues", issue.event("closed"), token).code == 0


def bot_pulls(repo):
    return [pull for pull in repo.pulls if pull.branch.startswith("shipledger/") and pull.state == "open"]


def text_on(pull):
    text = pull.repo.read("UNFORGET.md", pull.head_sha)
    return text if isinstance(text, str) else text.decode()


def rows_on(pull):
    return {entry.id: f"{entry.target} {entry.status}" for entry in snapshot(text_on(pull)).entries}


def test_from_a_new_row_to_a_release(repo):
    push(repo, ledger(A3))
    report = propose(repo, ledger(A3, A1))
    assert check(report).code == 0
    report.merge()
    push(repo)
    (issue,) = repo.issues
    assert check(propose(repo, branch="release/2.1")).code == 1

    fix = propose(repo, body=f"Fixes #{issue.number}")
    assert check(fix).code == 0
    fix.merge()
    assert action(repo, "issues", issue.event("closed")).code == 0
    (rolling,) = bot_pulls(repo)
    assert rows_on(rolling)["A1"] == "THIS done-unverified"
    assert action(repo, "push", mode="gate").code == 1

    assert f"#{rolling.number}" in say(issue, "/ledger verify device on the kiosk")
    assert check(rolling).code == 0
    rolling.merge()
    push(repo)
    assert states(repo) == ["A1 completed"]
    repo.tag("v2.1")
    assert action(repo, "push", at="tags/v2.1").code == 0


@pytest.mark.parametrize(
    ("command", "changed", "words"),
    [
        ("/ledger close patched the driver", {"A1": "THIS done-unverified"}, "patched the driver (writer)"),
        ("Thanks!\r\n\r\n/Ledger verify user", {"A1": "THIS done-verified"}, "`@verified:user`"),
        (
            "/ledger verify A2 code: it is a constant",
            {"A2": "THIS done-verified"},
            "sufficient: it is a constant",
        ),
        ("/ledger demote this is minor", {"A1": "NEXT open"}, ": this is minor"),
        ("/ledger demote to later printing is off", {"A1": "LATER open"}, ": printing is off"),
        ('/ledger demote A2 --to SOMEDAY --reason "no printer"', {"A2": "SOMEDAY open"}, ": no printer"),
        ("/ledger demote later builds are fine", {"A1": "NEXT open"}, ": later builds are fine"),
        ("/ledger close pass --verified user to it", {"A1": "THIS done-unverified"}, "--verified user to it"),
        (
            "/ledger close A2 --verified user --note seen",
            {"A2": "THIS done-verified"},
            "`@verified:user` seen",
        ),
        ("/ledger withdraw v2 drops it", {"A1": "THIS withdrawn"}, "v2 drops it"),
        ("/ledger withdraw by design", {"A1": "THIS withdrawn"}, "by design"),
        ("/ledger add This scale | drifts", {"S1": "SOMEDAY open"}, "| This scale \\| drifts |"),
        ("/ledger add THIS Scale drifts --section audit", {"A4": "THIS open"}, "| Scale drifts |"),
        ("/ledger close\n/ledger close A2", dict.fromkeys(["A1", "A2"], "THIS done-unverified"), OWED),
    ],
)
def test_an_edit_on_an_issue_goes_to_a_pull_request(repo, issue, command, changed, words):
    main = repo.sha()
    answer = say(issue, command)
    (pull,) = bot_pulls(repo)
    assert rows_on(pull) == {"A1": "THIS open", "A2": "THIS open", "A3": "NEXT open"} | changed
    assert words in text_on(pull)
    assert (repo.sha(), f"Proposed in #{pull.number}" in answer, check(pull).code) == (main, True, 0)


@pytest.mark.parametrize(
    ("command", "by", "words"),
    [
        ("/ledger close", "reader", "needs write access"),
        ("/ledger withdraw because", "outsider", "needs write access"),
        ("/ledger verify", "writer", "Say how it was checked"),
        ("/ledger verify session-claimed", "writer", "not a tier"),
        ("/ledger withdraw", "writer", "why it will not be done"),
        ("/ledger close A99", "writer", "has no A99"),
        ("/ledger close A1 A2", "writer", "for one entry"),
        ("/ledger demote A2 covers this", "writer", "could demote A2"),
        ("/ledger close A2 fixed this too", "writer", "could close A2"),
        ("/ledger withdraw A2 covers this", "writer", "could withdraw A2"),
        ("/ledger clsoe", "writer", "Did you mean close?"),
        ("/ledger close\n/ledger reopen A3", "writer", "already open"),
        ("/ledger track", "writer", "already tracked, as A1"),
        ("/ledger override A1 because", "maintainer", "for one pull request"),
    ],
)
def test_a_refused_command_changes_nothing_and_says_why(github, issue, command, by, words):
    answer = say(issue, command, by)
    assert "Nothing was changed" in answer
    assert words in answer
    assert len(github.writes) == 1


@pytest.mark.parametrize(
    ("text", "by"),
    [
        *((text, "writer") for text in ("> /ledger close", "```\n/ledger close\n```", "    /ledger close")),
        *((text, "writer") for text in ("<!--\n/ledger close\n-->", "Try `/ledger close`", "/ledgers close")),
        ("/ledger close", "triage[bot]"),
    ],
)
def test_what_is_no_command(github, issue, text, by):
    assert (say(issue, text, by), github.writes) == ("", [])


def test_an_edited_comment_is_no_command(github, issue):
    comment = issue.comment("maintainer", "Looks fine")
    github.clock.advance(5)
    comment.edit("/ledger verify device")
    deliver(comment)
    assert github.writes == []


@pytest.mark.parametrize(
    ("created", "updated", "counts"),
    [
        ("00:00:07Z", "00:00:07Z", True),
        ("00:00:07.412Z", "00:00:07.413Z", True),
        ("00:00:07.999Z", "00:00:08.000Z", True),
        ("00:00:07Z", "00:00:08Z", False),
        ("00:00:07.412Z", "00:00:09.100Z", False),
    ],
)
def test_stamps_under_a_second_apart_are_no_edit(issue, created, updated, counts):
    comment = issue.comment("maintainer", "/ledger help")
    comment.created_at, comment.updated_at = f"2027-01-02T{created}", f"2027-01-02T{updated}"
    deliver(comment)
    assert (issue.comments[-1] is not comment) == counts


def test_a_commenters_name_is_no_reason(repo, issue):
    assert "Say why" in say(issue, "/ledger demote NEXT tbd")
    assert bot_pulls(repo) == []


def test_anyone_may_ask_for_help_or_a_row(issue):
    assert "/ledger override" in say(issue, "/ledger help", "outsider")
    assert "Receipt A2 prints twice · **blocks the release**" in say(issue, "/ledger show A2", "reader")


def test_words_on_a_pull_request_only_list_matches(repo, issue):
    repo.commit({"UNFORGET.md": ledger(A1, row("A2", title="Drawer sticks"))})
    pull = propose(repo)
    head = pull.head_sha
    assert "Did you mean A2" in say(pull, "/ledger close drawer")
    assert pull.head_sha == head


@pytest.mark.parametrize("stored", [False, True])
def test_a_command_runs_once_whichever_request_fails(github, stored):
    for nth in range(1, 100):
        repo = github.repository(f"acme/r{nth}")
        push(repo, BASE)
        comment = repo.issues[0].comment("writer", "/ledger add Scale drifts")
        fault = github.fail_nth(nth, stored=stored)
        action(repo, "issue_comment", comment.event())
        github.heal()
        deliver(comment)
        (pull,) = bot_pulls(repo)
        assert (list(rows_on(pull)), len(repo.issues[0].comments)) == (["S1", "A1", "A2", "A3"], 2), nth
        if not fault.fired:
            break
    assert 10 < nth < 99


@pytest.mark.parametrize(
    ("method", "path"), [("POST", "/git/refs$"), ("POST", "/pulls$"), ("PATCH", "/git/refs/")]
)
def test_two_commands_at_once_both_survive(github, repo, issue, method, path):

    if method == "PATCH":
        say(issue, "/ledger close A2")
    other = issue.comment("maintainer", "/ledger add Theirs")
    repository = connect(github.environment(repo), repo.full_name)
    race = github.before(method, path, lambda: run_command(repository, issue.number, other.id))
    say(issue, "/ledger add Ours")
    (pull,) = bot_pulls(repo)
    assert race.fired
    assert {entry.title for entry in snapshot(text_on(pull)).entries if entry.id[0] == "S"} == {
        "Ours",
        "Theirs",
    }


def test_the_rolling_branch_keeps_peoples_commits_and_takes_in_the_default_branch(repo, issue):
    say(issue, "/ledger close A2")
    (pull,) = bot_pulls(repo)
    pull.push({"notes.txt": "mine"})
    repo.commit({"UNFORGET.md": ledger(A1, A2, row("A3"), row("A4")), "till.py": "new"})
    say(issue, "/ledger close A4")
    pull.merge()
    assert rows_on(pull) == {"A1": "THIS open", "A3": "THIS open"} | dict.fromkeys(
        ["A2", "A4"], "THIS done-unverified"
    )
    assert None not in (repo.read("notes.txt"), repo.read("till.py"))


def test_an_id_that_both_branches_add_is_reported(repo, issue):
    say(issue, "/ledger add Ours --section audit")
    repo.commit({"UNFORGET.md": ledger(A1, A2, A3, row("A4"))})
    assert "both add A4" in say(issue, "/ledger close")


def test_a_true_conflict_is_left_to_people(repo, issue):
    say(issue, "/ledger close A2")
    repo.commit({"UNFORGET.md": ledger(A1, row("A2", title="Reworded"), A3)})
    assert "conflicts with the default branch" in say(issue, "/ledger close")


@pytest.mark.parametrize("ending", ["squash", "close"])
def test_a_finished_pull_request_is_not_reused(repo, issue, ending):
    say(issue, "/ledger close A2")
    (first,) = bot_pulls(repo)
    first.merge(squash=True) if ending == "squash" else first.close()
    say(issue, "/ledger close")
    (second,) = bot_pulls(repo)
    assert second is not first
    assert rows_on(second)["A2"] == ("THIS done-unverified" if ending == "squash" else "THIS open")


def test_on_a_pull_request_the_edit_is_a_commit_to_its_branch(github, repo, issue):
    pull = propose(repo)
    assert "close and reopen" in say(pull, "/ledger close A1")
    assert (rows_on(pull)["A1"], bot_pulls(repo)) == ("THIS done-unverified", [])
    answer = say(pull, "/ledger close A2", app_token=github.token("release[bot]"))
    assert "close and reopen" not in answer
    assert {request.login for request in github.writes if "/git/" in request.path} == {"release[bot]"}


@pytest.mark.parametrize(
    "options", [{"fork": True, "author": "outsider"}, {"branch": "main", "base": "stable"}]
)
def test_a_fork_or_the_default_branch_is_never_committed_to(repo, issue, options):
    repo.branch("stable")
    pull = propose(repo, **options)
    head = pull.head_sha
    say(pull, "/ledger close A1")
    assert (pull.head_sha, len(bot_pulls(repo))) == (head, 1)


def test_a_tracked_issue_becomes_the_rows_mirror(repo, issue):
    report = repo.open_issue("Drawer | sticks @someone", "My own words.", "outsider")
    say(report, "/ledger track this")
    assert "already tracked, as U1" in say(report, "/ledger track")
    bot_pulls(repo)[0].merge()
    push(repo)
    assert (len(repo.issues), report.body, "shipledger" in report.labels) == (3, "My own words.", True)
    say(report, "/ledger verify user")
    bot_pulls(repo)[0].merge()
    push(repo)
    assert (report.state, report.state_reason, report.title) == (
        "closed",
        "completed",
        "Drawer | sticks @someone",
    )


def test_closing_an_issue_proposes_done_unverified_once(repo, issue):
    close(issue)
    action(repo, "issues", issue.event("closed"))
    (pull,) = bot_pulls(repo)
    assert (rows_on(pull)["A1"], len(issue.comments)) == ("THIS done-unverified", 1)
    assert ids(snapshot(text_on(pull)).blockers) == ["A1", "A2"]


def test_a_later_close_is_proposed_anew(github, repo, issue):
    close(issue)
    bot_pulls(repo)[0].close()
    issue.reopen()
    github.clock.advance(60)
    close(issue)
    assert [rows_on(pull)["A1"] for pull in bot_pulls(repo)] == ["THIS done-unverified"]


def test_closing_as_not_planned_asks_for_a_reason_once(repo, issue):
    close(issue, reason="not_planned")
    action(repo, "issues", issue.event("closed"))
    assert (["/ledger withdraw <reason>" in one.body for one in issue.comments], repo.pulls) == ([True], [])


@pytest.mark.parametrize("by", ["reader", "stale[bot]"])
def test_a_close_without_write_access_proposes_nothing(github, issue, by):
    close(issue, by)
    assert github.writes == []


def test_the_bot_never_answers_its_own_close_under_a_personal_token(github, repo):
    token = github.token("maintainer")
    push(repo, BASE, token)
    copy = repo.open_issue(repo.issues[1].title, repo.issues[1].body, labels=["shipledger"])
    push(repo, ledger(row("A1", status=DONE), A2), token)
    for closed in (repo.issues[0], copy):
        assert (closed.state, closed.closed_by) == ("closed", "maintainer")
        assert action(repo, "issues", closed.event("closed"), token).code == 0
        assert github.writes == []


def test_an_override_lets_one_pull_request_past_the_blockers_that_it_names(repo, issue):
    pull, other = propose(repo), propose(repo)
    job = repo.workflow_job(pull.head_sha, conclusion="failure")
    assert "does not cover A2" in say(pull, "/ledger override A1 the shop is down", "maintainer")
    assert (check(pull).code, job.run.attempt) == (1, 1)
    say(pull, "/ledger override A1 A2 the shop is down", "maintainer")
    step = check(pull)
    assert (step.code, job.run.attempt, check(other).code) == (0, 2, 1)
    assert "`maintainer` let this past A1, A2 on 20" in step.summary
    assert "“the shop is down”" in step.summary
    assert action(repo, "push", mode="gate").code == 1
    repo.commit({"UNFORGET.md": ledger(A1, A2, row("A3"))})
    assert "It is void" in check(pull).summary
    assert check(pull).code == 1


@pytest.mark.parametrize(
    ("command", "by"),
    [
        ("A1 A2 urgent", "writer"),
        ("A1 A2 urgent", "reader"),
        ("A1 A2", "maintainer"),
        ("A1 A2 A3 urgent", "maintainer"),
    ],
)
def test_an_override_needs_a_maintainer_standing_blockers_and_a_reason(repo, issue, command, by):
    pull = propose(repo)
    assert "Nothing was changed" in say(pull, f"/ledger override {command}", by)
    assert check(pull).code == 1


@pytest.mark.parametrize("names", ["A1,A2", "A1, A2:", "a1 and A2"])
def test_an_override_takes_a_list_as_people_write_one(repo, issue, names):
    pull = propose(repo)
    assert "may pass A1 and A2: “v2 hotfix”" in say(pull, f"/ledger override {names} v2 hotfix", "maintainer")


def test_a_pull_request_takes_no_id_that_the_rolling_one_has(repo, issue):
    say(issue, "/ledger add Drawer sticks --section audit")
    pull = propose(repo)
    say(pull, "/ledger add Scale drifts --section audit")
    assert (list(rows_on(bot_pulls(repo)[0]))[-1], list(rows_on(pull))[-1]) == ("A4", "A5")


def test_an_archived_row_is_called_that(repo, issue):
    repo.commit({"UNFORGET.md": ledger(A2), "UNFORGET-archive.md": archive(row("A1", status=DONE))})
    assert "A1 is archived" in say(issue, "/ledger reopen")


def test_an_override_never_excuses_an_error(repo, issue):
    pull = propose(repo, ledger(A1, A2, row("A3", "SOON")))
    say(pull, "/ledger override A1 A2 urgent", "maintainer")
    assert check(pull).code == 1


@pytest.mark.parametrize("tampering", ["forged", "edited", "deleted"])
def test_an_override_rests_on_the_maintainers_own_comment(github, repo, issue, tampering):
    pull = propose(repo)
    reply = say(pull, "/ledger override A1 A2 urgent", "maintainer")
    asked = pull.comments[0]
    github.clock.advance(5)
    asked.edit("/ledger override A1 A2 other words") if tampering == "edited" else asked.delete()
    if tampering == "forged":
        own = pull.comment("writer", "/ledger override A1 A2 urgent")
        pull.comment("writer", reply.replace(str(asked.id), str(own.id)))
    assert check(pull).code == 1


@pytest.mark.parametrize("undoing", ["edit", "delete", "delete the reply"])
def test_undoing_an_override_runs_the_green_check_again(github, repo, issue, undoing):
    pull = propose(repo)
    say(pull, "/ledger override A1 A2 urgent", "maintainer")
    run = repo.workflow_job(pull.head_sha).run
    comment = pull.comments[undoing == "delete the reply"]
    github.clock.advance(5)
    if undoing == "edit":
        changes = {"changes": {"body": {"from": comment.body}}}
        comment.edit("Never mind")
        event = comment.event("edited") | changes
    else:
        comment.delete()
        event = comment.event("deleted")
    assert (action(repo, "issue_comment", event).code, run.attempt) == (0, 2)


def test_an_override_that_the_token_cannot_confirm_still_gives_the_verdict(github, repo, issue):
    pull = propose(repo, fork=True, author="outsider")
    say(pull, "/ledger override A1 A2 urgent", "maintainer")
    github.fail("GET", "/permission$", 403, times=None, message="Must have push access")
    step = check(pull)
    assert (step.code, "override" in step.commands("warning")[0]) == (1, True)


def test_a_command_is_answered_on_a_pull_request_that_is_no_issue(github, repo, issue):
    pull = propose(repo)
    github.fail("GET", f"/issues/{pull.number}$", 404, times=None)
    assert "Committed to this branch" in say(pull, "/ledger close A1")


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("is_rolling", [False, True])
def test_an_edit_outlasts_a_merge_that_comes_just_before_it(github, repo, issue, is_rolling, is_deleted):
    if is_rolling:
        say(issue, "/ledger close A2")
    first = bot_pulls(repo)[0] if is_rolling else propose(repo)

    def merge():
        first.merge()
        if is_deleted:
            del repo.refs[f"heads/{first.branch}"]

    github.before("PATCH", "/git/refs/", merge)
    answer = say(issue if is_rolling else first, "/ledger close A1")
    (second,) = bot_pulls(repo)
    assert (rows_on(second)["A1"], f"#{second.number}" in answer) == ("THIS done-unverified", True)
    assert (f"heads/{first.branch}" in repo.refs) != is_deleted


def test_a_command_whose_reply_was_lost_is_not_repeated_after_its_merge(github, repo, issue):
    comment = issue.comment("writer", "/ledger add Scale drifts")
    github.fail("POST", "/comments$")
    assert action(repo, "issue_comment", comment.event()).code == 2
    bot_pulls(repo)[0].merge()
    deliver(comment)
    assert (bot_pulls(repo), "S1" in issue.comments[-1].body) == ([], True)


@pytest.mark.parametrize("message", ["Protected branch update failed", "Repository rule violations found"])
def test_a_protected_branch_is_tried_once(github, repo, issue, message):
    fault = github.fail("PATCH", "/git/refs/", 422, times=None, message=message)
    assert message in say(propose(repo), "/ledger close A1")
    assert fault.fired == 1


@pytest.mark.parametrize("reason", ["completed", "not_planned"])
def test_a_close_that_was_answered_gets_no_reminder_too(repo, issue, reason):
    close(issue, reason=reason)
    push(repo)
    assert (len(issue.comments), "does not open the gate" in issue.body) == (1, True)
