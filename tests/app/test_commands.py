import pytest

from tests.app.service import verdict
from tests.ledgers import CONFIG, OWED, ledger, row


def say(service, where, author, text):
    comment = where.comment(author, text)
    for _ in range(2):
        service.deliver("issue_comment", comment.event())
    return comment


def merge(service, pull):
    service.deliver("pull_request", pull.event())
    assert verdict(pull.repo, pull.head_sha) == "success"
    pull.merge()
    service.deliver("pull_request", pull.event("closed"))
    service.deliver("push", pull.repo.push_event())


def release(service, repo, name):
    repo.tag(name)
    service.deliver("push", repo.push_event(tag=name))
    return verdict(repo, repo.sha())


def test_a_blocker_from_its_row_to_the_release(service, repo):
    repo.commit({"UNFORGET.md": ledger(), CONFIG: "mirror: {dashboard: true}\n"})
    merge(service, repo.open_pull_request({"UNFORGET.md": ledger(row("A1"))}))
    issue, dashboard = repo.issues
    assert ("A1" in issue.title, f"#{issue.number}" in dashboard.body) == (True, True)
    assert release(service, repo, "v1") == "failure"

    merge(service, repo.open_pull_request({"receipt.py": "pass"}, body=f"Fixes #{issue.number}"))
    service.deliver("issues", issue.event("closed", "maintainer"))
    rolling = repo.pulls[-1]
    assert rolling.author == "shipledger[bot]"
    assert OWED in repo.read("UNFORGET.md", rolling.head_sha)
    assert release(service, repo, "v2") == "failure"

    issue.reopen()
    service.deliver("issues", issue.event("reopened", "maintainer"))
    say(service, issue, "writer", "/ledger verify device")
    assert repo.pulls[-1] is rolling
    merge(service, rolling)
    assert "@verified:device" in repo.read("UNFORGET.md")
    assert (issue.state, issue.state_reason, issue.closed_by) == ("closed", "completed", "shipledger[bot]")
    assert release(service, repo, "v3") == "success"
    assert len(repo.issues) == 2
    assert f"#{issue.number}" not in dashboard.body


@pytest.fixture
def blocked(service, repo):
    repo.commit({"UNFORGET.md": ledger(row("A1"))})
    pull = repo.open_pull_request({"a.py": ""})
    service.deliver("pull_request", pull.event())
    return pull


def test_a_readers_command_changes_nothing_and_says_why_once(service, repo, blocked):
    refs = dict(repo.refs)
    say(service, blocked, "reader", "/ledger close A1")
    _, _, reply = blocked.comments
    assert ("write access" in reply.body, repo.refs) == (True, refs)


def test_a_command_outlasts_a_failure_and_our_own_commit_is_checked(service, github, repo, blocked):
    before = blocked.head_sha
    github.fail("POST", "/comments$", stored=True)
    say(service, blocked, "writer", "/ledger close A1")
    assert (repo.store.commits[blocked.head_sha].parents[0], len(blocked.comments)) == (before, 3)
    service.deliver("pull_request", blocked.event("synchronize", github.app.login))
    assert verdict(repo, blocked.head_sha) == "success"


@pytest.mark.parametrize(
    ("author", "text"), [("writer", "/ledger override A1 urgent"), ("maintainer", "/ledger override A1")]
)
def test_an_override_needs_a_maintainer_and_a_reason(service, repo, blocked, author, text):
    say(service, blocked, author, text)
    assert verdict(repo, blocked.head_sha) == "failure"


@pytest.mark.parametrize("undoing", ["edit", "delete", "delete the reply", "new blocker"])
def test_an_override_lasts_until_it_is_undone(service, repo, blocked, undoing):
    comment = say(service, blocked, "maintainer", "/ledger override A1 the tills are down")
    assert verdict(repo, blocked.head_sha) == "success"
    assert "the tills are down" in repo.check_runs[-1].output["summary"]
    if undoing == "edit":
        changes = {"changes": {"body": {"from": comment.body}}}
        comment.edit("Never mind")
        service.deliver("issue_comment", comment.event("edited") | changes)
    elif undoing == "new blocker":
        repo.commit({"UNFORGET.md": ledger(row("A1"), row("A2"))})
        service.deliver("push", repo.push_event())
    else:
        gone = comment if undoing == "delete" else blocked.comments[-1]
        gone.delete()
        service.deliver("issue_comment", gone.event("deleted") | {"sender": {"login": "maintainer"}})
    assert verdict(repo, blocked.head_sha) == "failure"
