"""One issue for each blocker, through changes to the ledger and to the issues."""

import re

import cmarkgfm
import pytest

from shipledger.markers import Marker
from shipledger.render.issue import marker_line
from tests.action_runs import action, check, marker_of, propose, push, states
from tests.ledgers import CONFIG, DONE, HEADER, NEXT, OWED, TITLE, WITHDRAWN, archive, ledger, row

ONE = ledger(row("A1"))
RESOLVED = ledger(row("A1", status=DONE))
DEMOTED = ledger(row("A1", NEXT), A1="Demoted because the printer ships in 2.2.")


@pytest.fixture
def issue(repo):
    push(repo, ONE)
    return repo.issues[0]


def test_what_an_issue_shows(repo):
    detail = "Seen on till 4. **Verify-still-open:** `ls till.py` — expect: there. Spawned-from: A2"
    push(repo, ledger(row("A1"), row("A2", NEXT), A1=detail, A2="Spawns: A1"))
    [issue] = repo.issues
    assert issue.title == "A1: Receipt A1 prints twice"
    assert (issue.labels, issue.milestone["title"]) == (["shipledger", "urgency:high", "status:open"], "2.1")
    link = f"{repo.html_url}/blob/{repo.sha()}/UNFORGET.md?plain=1#L11"
    for part in "🟡 HIGH", "Seen on till 4.", "`ls till.py`", "Spawned-from: A2", link:
        assert part in issue.body


def test_repeated_events_and_unrelated_edits_write_nothing(github, repo, issue):
    for files in None, None, {"till.py": ""}, ledger(row("A2", NEXT), row("A1")), ONE.replace("\n", "\r\n"):
        assert (push(repo, files).code, github.writes) == (0, [])
    issue.edit(body=issue.body.replace("\n", "\r\n"))
    assert (push(repo).code, github.writes) == (0, [])


def test_a_merge_and_its_push_make_one_issue(repo):
    pull = propose(repo, ONE)
    pull.merge()
    for _ in range(2):
        action(repo, "pull_request", pull.event("closed"))
        push(repo)
    assert states(repo) == ["A1 open"]


def test_a_late_event_syncs_the_present_ledger(repo):
    repo.commit({"UNFORGET.md": ONE})
    late = repo.push_event()
    push(repo, RESOLVED)
    action(repo, "push", late)
    assert repo.issues == []


def test_identity_survives_rewording_sections_presets_and_moves(repo, issue):
    issue.edit(assignees=["writer"])
    reworded = ledger(row("A1", title="Two receipts"))
    compact = f"""{TITLE}## 3. Audit findings

| # | Finding | Urgency | Risk: Fix | Risk: No Fix | ROI | Blast Radius | Fix Effort | Status |
|---|---|---|---|---|---|---|---|---|
| A1 | **🔴 THIS · Two slips** | 🟡 HIGH | ⚪ Low | ⚪ Low | 🟢 Good | ⚪ 1 file | Small | `@status:open` |
"""
    for files in (
        reworded,
        reworded.replace("## 3.", f"## 1. Paused plans\n\n{HEADER}\n## 3."),
        reworded.replace("3. Audit findings", "2. Session spillover"),
        compact,
        {"UNFORGET.md": None, "docs/UNFORGET.md": ledger(row("A1", title="A copy too many"))},
    ):
        assert (push(repo, files).code, states(repo)) == (0, ["A1 open"])
    assert (issue.title, marker_of(issue).ledger) == ("A1: A copy too many", "docs/UNFORGET.md")
    assert (issue.assignees, issue.milestone["title"]) == (["writer"], "2.1")


def test_a_file_that_moves_while_its_rows_change_keeps_every_issue(repo):
    push(repo, ledger(row("A1"), row("A2"), row("A3"), row("A4", NEXT)))
    push(repo, ledger(row("A1"), row("A2"), row("A3", status=DONE), row("A4", NEXT)))
    rows = row("A1", status=DONE, title="X"), row("A2", title="Y"), row("A3", title="Z"), row("A4", NEXT)
    pull = propose(repo, {"UNFORGET.md": None, "docs/UNFORGET.md": ledger(*rows)})
    assert "open an issue" not in check(pull).log
    pull.merge()
    push(repo)
    assert states(repo) == ["A1 completed", "A2 open", "A3 open"]


@pytest.mark.parametrize("is_new", [False, True])
def test_a_deleted_ledger_is_not_taken_for_an_unrelated_one(repo, issue, is_new):
    other = {"web/UNFORGET.md": ledger(row("A1", status=DONE, title="Else"))}
    if not is_new:
        push(repo, other)
    step = push(repo, other | {"UNFORGET.md": None})
    assert (states(repo), "vanished" in step.log) == (["A1 open"], True)


def test_a_ledger_that_was_finished_and_deleted_closes_its_issues(repo, issue):
    repo.commit({"UNFORGET.md": RESOLVED, "web/UNFORGET.md": ledger()})
    push(repo, {"UNFORGET.md": None})
    assert states(repo) == ["A1 completed"]


def test_equal_titles_and_equal_ids_are_separate_issues(repo):
    twins = ledger(row("A1", title="Same"), row("A2", title="Same"))
    push(repo, {"till/UNFORGET.md": twins, "web/UNFORGET.md": twins})
    push(repo, {"web/UNFORGET.md": ledger(row("A1", status=DONE, title="Same"), row("A2", title="Same"))})
    assert states(repo) == ["A1 open", "A2 open", "A1 completed", "A2 open"]


def test_a_row_keeps_its_issue_in_another_ledger_under_another_id(repo, issue):
    moved = ledger(row("A7", title="Receipt A1 prints twice"))
    push(repo, {"UNFORGET.md": ledger(), "web/UNFORGET.md": moved})
    assert states(repo) == ["A7 open"]


def test_a_row_keeps_its_issue_in_another_ledger_under_other_words(repo, issue):
    repo.commit({"UNFORGET.md": ledger(), "web/UNFORGET.md": ledger(row("A1", title="Two receipts"))})
    push(repo, ledger(row("A2", NEXT)))
    assert (states(repo), marker_of(issue).ledger) == (["A1 open"], "web/UNFORGET.md")


@pytest.mark.parametrize("left", [ledger(), None])
@pytest.mark.parametrize("is_closed", [False, True])
def test_a_later_blocker_in_another_ledger_does_not_inherit_by_its_id(github, repo, issue, left, is_closed):
    push(repo, {"UNFORGET.md": left, "web/UNFORGET.md": ledger()})
    if is_closed:
        issue.close()
    push(repo, {"web/UNFORGET.md": ledger(row("A1", title="The logo is blurred"))})
    assert [one.title for one in repo.issues] == ["A1: Receipt A1 prints twice", "A1: The logo is blurred"]
    push(repo)
    assert github.writes == []


def test_an_ambiguous_move_changes_nothing(github, repo, issue):
    step = push(repo, {"UNFORGET.md": ledger(), "till/UNFORGET.md": ONE, "web/UNFORGET.md": ONE})
    assert github.writes == []
    assert "not certain" in step.commands("warning")[0]


def test_another_ledgers_resolved_namesake_closes_nothing(repo, issue):
    push(repo, {"UNFORGET.md": ledger(), "web/UNFORGET.md": ledger(row("A1", status=DONE, title="Else"))})
    assert states(repo) == ["A1 open"]


@pytest.mark.parametrize(
    ("files", "state", "said"),
    [
        (RESOLVED, "completed", None),
        (
            {"UNFORGET.md": ledger(), "UNFORGET-archive.md": archive(row("A1", status=DONE))},
            "completed",
            None,
        ),
        (ledger(row("A1", status=f"{WITHDRAWN} the printer is gone")), "not_planned", "the printer is gone"),
        (DEMOTED, "not_planned", "the printer ships in 2.2"),
    ],
)
def test_closing_and_reopening(github, repo, issue, files, state, said):
    push(repo, files)
    assert states(repo) == [f"A1 {state}"]
    assert [said in comment.body for comment in issue.comments] == ([True] if said else [])
    assert (push(repo).code, github.writes) == (0, [])
    push(repo, ONE)
    assert states(repo) == ["A1 open"]


def test_an_unverified_fix_stays_open_and_says_so(repo, issue):
    push(repo, ledger(row("A1", status=OWED)))
    assert (issue.state, issue.labels) == ("open", ["shipledger", "urgency:high", "status:owes-check"])


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (f"{RESOLVED}<<<<<<< HEAD\n=======\n>>>>>>> topic\n", 2),
        ("", 2),
        (b"\xff\xfe\x00", 2),
        ({"UNFORGET.md": None}, 2),
        ({"UNFORGET.md": RESOLVED, CONFIG: "mirorr: {}\n"}, 2),
        (ledger(), 0),
        (ledger(row("A1", status="`@status:done-verified`")), 0),
        (ledger(row("A1", "SOON")), 0),
        (ledger(row("A1", status=DONE), row("A1", title="Another")), 0),
        ({"UNFORGET.md": ledger(), "UNFORGET-archive.md": archive(row("A1"))}, 0),
        ({CONFIG: "mirror: {targets: [NEXT]}\n"}, 0),
    ],
)
def test_doubt_closes_nothing_and_is_reported(repo, issue, files, code):
    step = push(repo, files)
    assert (step.code, states(repo)) == (code, ["A1 open"])
    if "done-verified`" not in str(files) or code:
        assert step.commands("error" if code else "warning")


LOGO = row("A1", NEXT, title="The logo is blurred")


def test_an_issue_follows_its_blocker_out_of_a_duplicate_id(repo, issue):
    push(repo, ledger(row("A1"), LOGO))
    push(repo, ledger(row("A2", title="Receipt A1 prints twice"), LOGO))
    assert states(repo) == ["A2 open"]


def test_an_old_namesake_in_the_archive_closes_nothing(repo):
    push(repo, {"UNFORGET.md": ONE, "UNFORGET-archive.md": archive(row("A1", status=DONE, title="Old logo"))})
    step = push(repo, ledger())
    assert (states(repo), "stays open" in step.commands("warning")[0]) == (["A1 open"], True)


def test_a_new_row_under_a_vanished_blockers_id_closes_nothing(github, repo, issue):
    repo.commit({"UNFORGET.md": ledger()})
    for newcomer in (LOGO, row("A1", NEXT, DONE, "The logo is blurred")):
        step = push(repo, ledger(newcomer))
        assert (github.writes, "stays open" in step.commands("warning")[0]) == ([], True)


def test_a_row_that_is_reworded_and_then_archived_closes_its_issue(repo, issue):
    done = row("A1", status=DONE, title="Paper jams")
    repo.commit({"UNFORGET.md": ledger(done)})
    push(repo, {"UNFORGET.md": ledger(), "UNFORGET-archive.md": archive(done)})
    assert states(repo) == ["A1 completed"]


def test_a_link_to_another_rows_issue_costs_a_blocker_none_of_its_own(repo, issue):
    push(repo, ledger(row("A1", status=DONE), row("A2"), A2="It is back. Tracked-in: #1"))
    assert states(repo) == ["A1 completed", "A2 open"]


def test_an_issue_that_rows_share_shows_the_blocker_and_outlasts_it(repo):
    theirs = repo.open_issue("Printing", "As I saw it.", "outsider")
    links = dict.fromkeys(("A1", "A2"), "Tracked-in: #1")
    push(repo, ledger(row("A1", NEXT), **links))
    push(repo, ledger(row("A1", NEXT), row("A2"), **links))
    assert "Receipt A2" in theirs.comments[0].body
    push(repo, ledger(row("A1", NEXT), row("A2", status=DONE), **links))
    assert (states(repo), "Receipt A1" in theirs.comments[0].body) == (["Printing open"], True)


def test_an_issue_that_another_bot_tracks_gets_no_second_comment(github, repo):
    repo.open_issue("Printing", "As I saw it.", "outsider")
    push(repo, ledger(row("A1"), A1="Tracked-in: #1"), github.token("ledger-app[bot]"))
    assert ("mirror.authors" in push(repo).commands("warning")[0], github.writes) == (True, [])


def test_a_replaced_body_costs_no_issue_under_a_personal_token(github, repo):
    token = github.token("maintainer")
    push(repo, ONE, token)
    repo.issues[0].edit(body="My own account of it.")
    push(repo, token=token)
    assert states(repo) == ["A1 open"]


def test_inline_code_above_the_marker_is_no_fence(repo, issue):
    issue.edit(title="Mine", body=f"```lp -d till```\n{issue.body}\n```\nlog\n```")
    push(repo)
    assert states(repo) == ["Mine open"]


def test_an_issue_that_was_closed_by_hand_shows_that_a_check_is_owed(repo, issue):
    issue.close()
    push(repo)
    push(repo, ledger(row("A1", status=OWED)))
    assert (issue.state, issue.labels[-1], len(issue.comments)) == ("closed", "status:owes-check", 1)


def test_what_people_add_stays(repo, issue):
    theirs = {"number": 9, "title": "Hotfix"}
    issue.edit(title="Printing, again", body=f"Above.\r\n\r\n{issue.body}\r\n\r\nBelow.", milestone=theirs)
    issue.add_labels("printer")
    issue.remove_label("urgency:high")
    push(repo, ledger(row("A1", status=OWED, title="Two receipts")).replace("toward:** 2.1", "toward:** 2.2"))
    assert (issue.title, issue.milestone) == ("Printing, again", theirs)
    assert issue.labels == ["shipledger", "printer", "status:owes-check"]
    assert re.fullmatch(r"(?s)Above\.\r\n.*Two receipts.*\r\nBelow\.", issue.body)


def test_an_edit_that_the_lists_have_yet_to_show_is_kept(github, repo, issue):
    github.lag()
    issue.edit(body=f"{issue.body}\n\nJust added.")
    push(repo, RESOLVED)
    assert (issue.state, issue.body.endswith("Just added.")) == ("closed", True)


def test_our_milestone_follows_the_header(repo, issue):
    push(repo, ONE.replace("toward:** 2.1", "toward:** 2.2"))
    assert issue.milestone["title"] == "2.2"


@pytest.mark.parametrize(("files", "state"), [(ONE, "open"), (RESOLVED, "completed")])
def test_a_body_that_was_replaced_whole_costs_no_issue(github, repo, issue, files, state):
    issue.edit(body="My own account of it.")
    push(repo, files)
    assert states(repo) == [f"A1 {state}"]
    assert (marker_of(issue).ledger, issue.body.endswith("My own account of it.")) == ("UNFORGET.md", True)
    assert (push(repo).code, github.writes) == (0, [])


def test_closing_by_hand_is_answered_once_and_opens_no_gate(github, repo, issue):
    issue.close()
    push(repo)
    step = push(repo, ledger(row("A1", title="Two receipts")))
    assert (issue.state, github.writes) == ("closed", [])
    assert ["does not open the gate" in comment.body for comment in issue.comments] == [True]
    assert "still blocks" in step.commands("warning")[0]
    assert check(propose(repo)).code == 1


def test_reopening_by_hand_is_not_fought(repo, issue):
    push(repo, RESOLVED)
    issue.reopen()
    push(repo, ledger(row("A1", status=DONE, title="Two receipts")))
    assert issue.state == "open"


@pytest.mark.parametrize("author", ["outsider", "reader"])
def test_a_marker_from_someone_without_write_access_counts_for_nothing(github, repo, author):
    other = github.repository("acme/other")
    push(other, ONE)
    forged = repo.open_issue("Mine", other.issues[0].body, author, ["shipledger"])
    forged.comment(author, forged.body)
    push(repo, ONE)
    push(repo, RESOLVED)
    assert states(repo) == ["Mine open", "A1 completed"]


def test_a_colleagues_copy_of_an_issue_is_left_alone(github, repo, issue):
    repo.open_issue("Follow-up", issue.body, "writer", issue.labels)
    assert (push(repo).code, github.writes) == (0, [])


@pytest.mark.parametrize("login", ["github-actions[bot]", "maintainer"])
def test_of_duplicates_the_lowest_number_is_kept(github, repo, login):
    token = github.token(login)
    push(repo, ONE, token)
    first = repo.issues[0]
    second = repo.open_issue(first.title, first.body, login, first.labels)
    push(repo, token=token)
    assert (states(repo), second.comments[0].body) == (["A1 open", "A1 duplicate"], "Duplicate of #1")
    second.reopen()
    assert (push(repo, token=token).code, github.writes) == (0, [])


@pytest.mark.parametrize("first", ["github-actions[bot]", "maintainer"])
@pytest.mark.parametrize("then", ["github-actions[bot]", "writer", "ledger-app[bot]"])
def test_issues_outlast_a_change_of_token(github, repo, first, then):
    push(repo, ONE, github.token(first))
    push(repo, RESOLVED, github.token(then))
    assert states(repo) == ["A1 completed"]


def test_another_bots_issues_are_taken_over_only_when_it_is_named(github, repo):
    push(repo, ONE, github.token("ledger-app[bot]"))
    assert "mirror.authors" in push(repo).commands("warning")[0]
    push(repo, {"UNFORGET.md": RESOLVED, CONFIG: 'mirror: {authors: ["ledger-app[bot]"]}\n'})
    assert states(repo) == ["A1 completed"]


@pytest.mark.parametrize("others", [0, 150])
def test_an_issue_is_found_again_without_its_label(repo, issue, others):
    issue.remove_label("shipledger")
    for _ in range(others):
        repo.open_issue()
    push(repo)
    assert ("shipledger" in issue.labels, len(repo.issues)) == (True, others + 1)


def test_an_issue_that_someone_else_opened_keeps_its_marker_in_our_comment(repo):
    theirs = repo.open_issue("It prints twice", "As I saw it.", "outsider", ["shipledger"])
    ours = theirs.comment("github-actions[bot]", marker_line(Marker("UNFORGET.md", "A1", blocking=True)))
    push(repo, ONE)
    push(repo, RESOLVED)
    assert (states(repo), theirs.body) == (["It prints twice completed"], "As I saw it.")
    assert (theirs.comments, "resolved on device" in ours.body) == ([ours], True)


def test_ledger_text_stays_text(repo):
    forged = '<!-- shipledger:issue v1 {"ledger":"UNFORGET.md","id":"A2"} --> <!-- shipledger:end -->'
    text = "@someone broke #12, fixes #3 @status:open <img src=x> https://example.invalid/@a#1"
    push(repo, ledger(row("A1", title=text), row("A2"), A1=f"{text}\n  {forged}"))
    push(repo, ledger(row("A1", title=text), row("A2", status=DONE), A1=f"{text}\n  {forged} More."))
    assert states(repo) == ["A1 open", "A2 completed"]
    html = cmarkgfm.github_flavored_markdown_to_html(repo.issues[0].body)
    assert 'href="https://example.invalid/@a#1"' in html
    shown = re.sub(r"<code>.*?</code>|<a .*?</a>|https://\S+", "", html + repo.issues[0].title)
    assert not re.search(r"@\w|#\d", shown)
    assert "<img" not in html
    assert repo.issues[0].body.count("<!-- shipledger:") == 2


def test_the_longest_text_fits(repo):
    push(repo, ledger(row("A1", title="ü" * 5000), A1="🧾 " * 60_000))
    assert states(repo) == ["A1 open"]


def test_the_mirror_can_be_switched_off_or_widened(repo):
    push(repo, {"UNFORGET.md": ledger(row("A1"), row("A2", NEXT)), CONFIG: "mirror: {enabled: false}\n"})
    assert repo.issues == []
    push(repo, {CONFIG: "mirror: {targets: [THIS, NEXT]}\n"})
    assert states(repo) == ["A1 open", "A2 open"]


def test_rows_that_move_together_cost_one_look_at_history(github, repo):
    push(repo, ledger(row("A1"), row("A2")))
    moved = ledger(row("A1", title="X"), row("A2", title="Y"), row("A3"))
    push(repo, {"UNFORGET.md": ledger(), "web/UNFORGET.md": moved})
    assert states(repo) == ["A1 open", "A2 open", "A3 open"]
    assert sum(request.path.endswith("/commits") for request in github.requests) == 1
