import pytest
from shipledger_app import mirroring, upkeep
from shipledger_app.jobs import Job, Kind
from shipledger_app.mirroring import MIRROR_CHECK

from tests.app.service import runs, verdict
from tests.ledgers import DONE, ledger, row


def push(service, repo, *rows, files=None, seconds=24 * 3600):
    repo.commit(files or {"UNFORGET.md": ledger(*rows)})
    service.deliver("push", repo.push_event(), seconds)


def states(repo):
    return [issue.state for issue in repo.issues]


def test_a_merge_with_its_events_repeated_opens_one_issue(service, repo):
    repo.commit({"UNFORGET.md": ledger()})
    pull = repo.open_pull_request({"UNFORGET.md": ledger(row("A1"))})
    service.deliver("pull_request", pull.event())
    assert repo.issues == []
    pull.merge()
    for _ in range(2):
        service.post("pull_request", pull.event("closed"))
        service.post("push", repo.push_event())
    service.drain()
    assert states(repo) == ["open"]


def test_an_issue_survives_rewording_and_a_move_and_keeps_what_people_added(service, repo):
    push(service, repo, row("A1", title="Ping @someone"), row("A2", title="Ping @someone"))
    first, _ = repo.issues
    assert "@someone" not in first.title + first.body
    first.edit(body=f"My notes\n\n{first.body}", assignees=["writer"])
    moved = ledger(row("A1", title="Fonts are blurred"), row("A2", title="Ping @someone"))
    push(service, repo, files={"UNFORGET.md": None, "docs/UNFORGET.md": moved})
    assert states(repo) == ["open", "open"]
    assert ("Fonts" in first.title, "My notes" in first.body, first.assignees) == (True, True, ["writer"])


def test_an_issue_that_was_stored_before_a_502_is_not_made_again(service, github, repo):
    github.lag()
    fault = github.fail("POST", "/issues$", stored=True)
    push(service, repo, row("A1"))
    assert (fault.fired, states(repo)) == (1, ["open"])


def test_a_failed_listing_is_not_an_empty_one(service, github, repo):
    push(service, repo, row("A1"))
    github.fail("GET", "/issues$", times=7)
    push(service, repo, row("A1"), row("A2"))
    assert states(repo) == ["open", "open"]


def test_an_unreadable_ledger_closes_nothing_and_shows_apart_from_the_gate(service, repo):
    push(service, repo, row("A1"))
    push(service, repo, files={"UNFORGET.md": f"<<<<<<< ours\n{ledger()}=======\n>>>>>>> theirs\n"})
    [run] = repo.check_runs
    assert (states(repo), run.name, run.conclusion) == (["open"], MIRROR_CHECK, "failure")
    assert "UNFORGET.md:1" in run.output["summary"]


def test_with_issues_off_the_gate_works_and_the_mirror_recovers(service, repo):
    repo.has_issues = False
    push(service, repo, row("A1"))
    pull = repo.open_pull_request({"a.py": ""})
    service.deliver("pull_request", pull.event())
    assert "1 blocker" in runs(repo, pull.head_sha)[0].output["title"]
    [failed] = runs(repo, repo.sha(), MIRROR_CHECK)
    assert "Issues are switched off" in failed.output["summary"]
    repo.has_issues = True
    service.deliver("check_run", failed.event())
    assert (states(repo), verdict(repo, repo.sha(), MIRROR_CHECK)) == (["open"], "success")


def test_two_hundred_rows_are_paced_and_outlast_a_rate_limit(service, github, repo):
    github.limits.content()
    github.limits.secondary(retry_after=90, skip=50, method="POST", path="/issues$")
    push(service, repo, *(row(f"A{number}") for number in range(1, 201)), seconds=600)
    assert 50 < len(repo.issues) < 200
    assert [job.delay for job in service.jobs] == [mirroring.PAUSE_SECONDS]
    service.drain()
    assert len({issue.title for issue in repo.issues}) == len(repo.issues) == 200
    assert repo.check_runs == []


def test_a_late_push_does_not_mirror_a_former_default_branch(service, repo):
    repo.commit({"UNFORGET.md": ledger(row("A1"))}, "trunk")
    repo.commit({"UNFORGET.md": ledger(row("A1", status=DONE))})
    late = repo.push_event()
    repo.default_branch = "trunk"
    service.deliver("repository", repo.event(action="edited", changes={"default_branch": {"from": "main"}}))
    service.deliver("push", late)
    assert states(repo) == ["open"]


def test_an_issue_closed_by_a_stale_bot_is_told_once_that_its_row_still_blocks(service, repo):
    push(service, repo, row("A1"))
    [issue] = repo.issues
    issue.close("stale[bot]")
    for _ in range(2):
        service.deliver("issues", issue.event("closed", "stale[bot]"))
    [notice] = issue.comments
    assert ("does not open the gate" in notice.body, issue.state, repo.pulls) == (True, "closed", [])


@pytest.mark.parametrize("event", ["installation", "installation_repositories", "start"])
def test_what_happened_unseen_is_made_up_for(service, github, repo, installation, event):
    repo.commit({"UNFORGET.md": ledger(row("A1"))})
    pull = repo.open_pull_request({"a.py": ""})
    bare, empty = github.repository("acme/bare"), github.repository("acme/empty", {})
    installation.repositories += [bare, empty]
    added = [{"id": one.id, "full_name": one.full_name} for one in installation.repositories]
    if event == "start":
        service.submit(*upkeep.AT_START)
    else:
        action = "created" if event == "installation" else "added"
        service.post(
            event, {"action": action, "installation": installation.json(), "repositories_added": added}
        )
    service.drain()
    assert (states(repo), verdict(repo, pull.head_sha)) == (["open"], "failure")
    assert not [job for job in service.ran if job.failures]
    assert {request.repo for request in github.writes} == {repo, None}


def test_a_large_organisation_is_gone_through_over_time(service, github, installation):
    installation.repositories += [github.repository(f"acme/r{number}") for number in range(99)]
    installation.repositories += [github.repository("acme/old")]
    installation.repositories[-1].archived = True
    service.runner.run(Job(Kind.INSTALLATION, installation.id))
    assert len(service.jobs) == 200
    assert all(job.in_background for job in service.jobs)
    assert max(job.delay for job in service.jobs) > 600


def test_only_deliveries_that_never_got_through_are_asked_for_again(service, github, repo):
    def logged(*codes, event="push"):
        first = github.app.delivery(event, repo.push_event(), codes[0])
        for code in codes[1:]:
            github.app.delivery(event, first.payload, code, first.guid)
        return first.guid

    github.clock.advance(-4 * 24 * 3600)
    logged(503)
    github.clock.advance(4 * 24 * 3600)
    wanted = [logged(0), logged(503, 502), logged(401)]
    for codes in [(503, 202), (400,), (503,) * 5, *[(202,)] * 120]:
        logged(*codes)
    logged(503, event="star")
    for _ in range(2):
        service.runner.run(upkeep.AT_START[0])
    assert [delivery.guid for delivery in github.app.redeliveries] == wanted
