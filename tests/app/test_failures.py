import pytest
from shipledger_app.cache import Cache
from shipledger_app.runner import MOST_FAILURES

from shipledger.flows.pull_request import Conversation
from tests.app.service import verdict
from tests.ledgers import CONFIG, ledger, row


@pytest.fixture
def pull(repo):
    """It passes, with a comment."""
    repo.commit({"UNFORGET.md": ledger(row("A1")), CONFIG: "gate: {pull_requests: release}\n"})
    return repo.open_pull_request({"a.py": ""})


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("nth", range(1, 12))
def test_a_failure_of_any_one_request_loses_and_doubles_nothing(service, github, repo, pull, nth, stored):
    fault = github.fail_nth(nth, stored=stored)
    service.deliver("pull_request", pull.event())
    assert [run.conclusion for run in repo.check_runs] == ["success"]
    assert len(pull.comments) == 1
    assert fault.fired


@pytest.mark.parametrize("path", ["/pulls/1", "/compare/"])
def test_an_outage_backs_off_and_ends_in_a_failed_check_whose_button_works(service, github, repo, pull, path):
    github.fail("GET", path, times=None)
    service.deliver("pull_request", pull.event())
    delays = [job.delay for job in service.ran]
    assert (len(delays), delays) == (MOST_FAILURES, sorted(set(delays)))
    [run] = repo.check_runs
    assert (run.status, run.conclusion, run.actions[0]["label"]) == ("completed", "failure", "Run again")
    assert "502" in run.output["summary"]
    github.heal()
    service.deliver("check_run", run.event("requested_action", requested_action={"identifier": "rerun"}))
    assert verdict(repo, pull.head_sha) == "success"


def test_a_failure_shows_within_a_minute_and_heals_by_itself(service, github, repo, pull):
    github.fail("GET", "/compare/", times=None)
    service.deliver("pull_request", pull.event(), seconds=60)
    assert verdict(repo, pull.head_sha) == "failure"
    github.heal()
    service.drain()
    assert verdict(repo, pull.head_sha) == "success"


def test_an_internal_error_is_a_failure_that_keeps_its_text_to_the_log(service, repo, pull, monkeypatch):
    def check(*_):
        raise KeyError("on purpose")

    monkeypatch.setattr(Conversation, "check", check)
    service.deliver("pull_request", pull.event())
    [run] = repo.check_runs
    assert run.conclusion == "failure"
    assert "Internal error (KeyError)" in run.output["summary"]
    assert "on purpose" not in run.output["summary"]


def test_a_job_that_kills_workers_is_reported_and_not_run(service, github, repo, pull):
    service.post("pull_request", pull.event())
    service.runner.run(service.jobs[0]._replace(is_fatal=True))
    assert verdict(repo, pull.head_sha) == "failure"
    assert not [request for request in github.requests if "/compare/" in request.path]


@pytest.mark.parametrize("status", [403, 502])
def test_a_comment_that_cannot_be_posted_does_not_decide_the_verdict(service, github, repo, pull, status):
    github.fail("POST", "/comments", status, times=None)
    service.deliver("pull_request", pull.event())
    assert [run.conclusion for run in repo.check_runs] == ["success"]


def test_a_rate_limit_is_waited_out_in_the_queue_by_the_whole_installation(service, github, repo, pull):
    other = repo.open_pull_request({"b.py": ""})
    github.limits.secondary(retry_after=300, path="/compare/")
    service.deliver("pull_request", pull.event(), seconds=0)
    service.deliver("pull_request", other.event(), seconds=0)
    assert [(round(job.delay, -1), job.failures) for job in service.jobs] == [(300, 0), (300, 0)]
    assert github.clock.sleeps == []
    service.drain()
    assert (github.limits.refused, [run.conclusion for run in repo.check_runs]) == (1, ["success"] * 2)


def test_a_revoked_token_is_replaced(service, github, repo, pull):
    service.deliver("pull_request", pull.event())
    github.tokens.clear()
    pull.push({"a.py": "1"})
    service.deliver("pull_request", pull.event("synchronize"))
    assert [run.conclusion for run in repo.check_runs] == ["success"] * 2


@pytest.mark.parametrize("how", ["uninstalled", "suspended", "deselected"])
def test_a_job_for_a_repository_that_we_have_left_is_dropped(service, github, installation, pull, how):
    payload = pull.event()
    installation.suspended = how == "suspended"
    if how == "uninstalled":
        github.app.uninstall(installation)
    if how == "deselected":
        installation.repositories.clear()
    service.deliver("pull_request", payload)
    assert len(service.ran) == 1


def test_a_blob_is_read_once_for_each_installation(service, github, repo, pull):
    twin = github.repository("other/demo", {"UNFORGET.md": repo.read("UNFORGET.md")})
    github.app.install(twin)
    for one in (pull, repo.open_pull_request({"b.py": ""}), twin.open_pull_request({"a.py": ""})):
        service.deliver("pull_request", one.event())
    blob = repo.store.entry(repo.sha(), "UNFORGET.md")[1]
    assert [request.repo for request in github.requests if request.path.endswith(blob)] == [repo, twin]


def test_the_cache_is_bounded_and_drops_what_was_used_longest_ago():
    cache = Cache(100_000)
    ours = cache.of(1)
    for number in range(100):
        ours[f"blob {number}"] = b"x" * 10_000
        assert ours["blob 0"]
    ours["tree"] = dict.fromkeys(range(1000))
    assert sorted(ours) == ["blob 0", *(f"blob {number}" for number in range(92, 100))]
    assert cache.of(2).get("blob 0") is None
