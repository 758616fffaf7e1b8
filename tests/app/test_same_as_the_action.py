"""The App takes over what the Action wrote, and serves every format."""

import pytest

from tests.action_runs import check, propose, push, states
from tests.app.service import verdict
from tests.formats.samples import RESEARCHES, TODO, entry, memory, opted_in, plan, research, task
from tests.ledgers import CONFIG, DONE, ledger, row

QUESTION = "- OQ-1 — Do consoles allow cloud slots?"
# The glob, the entry's ID, and its ledger while it is open and once it is done.
FORMATS = {
    "memory": (TODO, "T-001", memory(Open=entry("T-001")), memory(Done=entry("T-001", "done"))),
    "plan": ("docs/plans/*", "1", plan(task(1)), plan(task(1, status="completed"))),
    "research": (f"{RESEARCHES}/*", "OQ-1", research(QUESTION), research(f"{QUESTION} Answered: yes.")),
}


def pushed(service, repo, files):
    repo.commit(files)
    service.deliver("push", repo.push_event())


def test_the_actions_issues_dashboard_and_comment_are_taken_over(service, github, repo, installation):
    push(repo, {"UNFORGET.md": ledger(row("A1"), row("A2")), CONFIG: "mirror: {dashboard: true}\n"})
    pull = propose(repo)
    assert check(pull).code == 1
    (comment,), (*_, board) = pull.comments, repo.issues
    assert {one.author for one in (comment, *repo.issues)} == {"github-actions[bot]"}

    github.reset_requests()
    service.deliver("installation", {"action": "created", "installation": {"id": installation.id}})
    assert verdict(repo, pull.head_sha) == "failure"
    assert [write.path for write in github.writes if "/issues" in write.path] == []

    pushed(service, repo, {"UNFORGET.md": ledger(row("A1", status=DONE), row("A2", status=DONE))})
    assert states(repo) == ["A1 completed", "A2 completed", "Release dashboard open"]
    assert (pull.comments, "no longer applies" in comment.body) == ([comment], True)
    assert "Ready to ship" in board.body


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_gated_and_mirrored_once_opted_in(service, repo, name):
    glob, entry_id, unfinished, finished = FORMATS[name]
    pushed(service, repo, unfinished)
    pull = propose(repo)
    service.deliver("pull_request", pull.event())
    assert (verdict(repo, pull.head_sha), repo.issues) == ("success", [])

    pushed(service, repo, opted_in(glob))
    assert (verdict(repo, pull.head_sha), states(repo)) == ("failure", [f"{entry_id} open"])
    assert f"#{repo.issues[0].number}" in pull.comments[0].body

    pushed(service, repo, finished)
    assert (verdict(repo, pull.head_sha), states(repo)) == ("success", [f"{entry_id} completed"])


@pytest.mark.parametrize("name", FORMATS)
def test_closing_a_formats_issue_is_answered_once(service, repo, name, caplog):
    glob, _, unfinished, _ = FORMATS[name]
    pushed(service, repo, unfinished | opted_in(glob))
    (issue,) = repo.issues
    issue.close("writer")
    service.deliver("issues", issue.event("closed", "writer"))
    assert len(issue.comments) == 1
    assert not [record for record in caplog.records if hasattr(record, "failures")]
