"""The release dashboard issue."""

import pytest

from tests.action_runs import push
from tests.ledgers import CONFIG, DONE, NEXT, OWED, ledger, row

ON = {CONFIG: "mirror: {dashboard: true}"}
BASE = ledger(row("A1"), row("A2"), row("A3", NEXT, OWED))


def boards(repo):
    return [issue for issue in repo.issues if issue.title == "Release dashboard"]


def section(board, title):
    return board.body.partition(f"**{title}**\n\n")[2].partition("\n\n")[0]


def test_it_is_opt_in(repo):
    push(repo, BASE)
    assert boards(repo) == []


def test_it_follows_the_ledger_and_keeps_peoples_text(github, repo):
    push(repo, ON | {"UNFORGET.md": BASE})
    (board,) = boards(repo)
    assert "Not ready to ship: 2 blockers" in board.body
    assert [line[-2:] for line in section(board, "Blockers").split("\n")] == ["#1", "#2"]
    assert "A3" in section(board, "Fixed, and owing a check")

    push(repo, {"till.py": "unrelated"})
    assert github.writes == []

    repo.issues[0].close()
    board.edit(body=f"Our notes.\n\n{board.body}\n\nMore.".replace("\n", "\r\n"))
    push(repo)
    assert "A1" in section(board, "Issue closed, but the row still blocks")

    push(repo, ledger(row("A1", status=DONE), row("A2", status=DONE)))
    assert boards(repo) == [board]
    assert "Ready to ship" in board.body
    assert (board.body[:10], board.body[-5:]) == ("Our notes.", "More.")


@pytest.mark.parametrize(
    "files",
    [{CONFIG: "mirror: {dashbaord: true}"}, {"UNFORGET.md": f"{BASE}<<<<<<< ours\n"}, {"UNFORGET.md": None}],
)
def test_it_does_not_stay_green_when_the_sync_cannot_tell(github, repo, files):
    sound = ON | {"UNFORGET.md": ledger()}
    push(repo, sound)
    assert push(repo, files).code == 2
    (board,) = repo.issues
    assert ("Could not tell" in board.body, "Ready to ship" in board.body) == (True, False)
    assert (push(repo).code, github.writes) == (2, [])
    push(repo, sound)
    assert "Ready to ship" in board.body


def test_one_whose_body_was_replaced_is_known_by_its_title(repo):
    push(repo, ON | {"UNFORGET.md": ledger()})
    repo.issues[0].edit(body="Our notes.")
    push(repo)
    (board,) = repo.issues
    assert ("Ready to ship" in board.body, board.body.endswith("Our notes.")) == (True, True)


def test_another_bots_is_left_alone(github, repo):
    push(repo, ON | {"UNFORGET.md": ledger()}, github.token("ledger-app[bot]"))
    assert (push(repo).code, github.writes) == (0, [])


def test_stale_rows(github):
    repo = github.repository("acme/old", files={})
    github.clock.advance(-45 * 86400)
    repo.commit({"UNFORGET.md": ledger(row("A1"), row("A2", NEXT))})
    github.clock.advance(45 * 86400)
    push(repo, ON | {"UNFORGET.md": ledger(row("A1"), row("A2", NEXT), row("A3"))})
    (stale,) = section(boards(repo)[0], "Stale").split("\n")
    assert ("A1" in stale, stale.endswith("over 30 days")) == (True, True)


def test_there_is_only_ever_one(github, repo):
    repo.commit(ON | {"UNFORGET.md": ledger()})
    github.lag()
    github.fail("POST", "/issues$", stored=True)
    assert push(repo).code == 1
    assert push(repo).code == 0
    github.catch_up()
    boards(repo)[0].close()
    push(repo, BASE)
    assert [(board.state, "A1" in board.body) for board in boards(repo)] == [("closed", False)]
