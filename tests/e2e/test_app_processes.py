"""Real processes, killed and restarted, on SQLite and on PostgreSQL."""

import os
import signal
import threading
import time
from contextlib import ExitStack

import pytest
from shipledger_app.engine import MOST_STARTS

from tests.app.processes import Server, postgresql, until
from tests.app.service import verdict
from tests.ledgers import ledger, row

pytestmark = pytest.mark.e2e

ROWS = {"UNFORGET.md": ledger(row("A1"), row("A2"), row("A3"))}
both = pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="module")
def postgres():
    with postgresql() as server:
        yield server


@pytest.fixture
def database(request, tmp_path):
    if getattr(request, "param", "sqlite") == "sqlite":
        return f"sqlite:///{tmp_path}/jobs.sqlite"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def stack(github):
    with ExitStack() as stack:
        stack.enter_context(github.serve())
        yield stack


@pytest.fixture
def host(stack, github, repo, database, tmp_path):
    """Starts a host. The App is installed only afterwards, so that start-up has nothing to reconcile."""

    def start(name="one", role="all", **environment):
        environment |= github.app.environment() | {"SHIPLEDGER_DATABASE_URL": database}
        server = stack.enter_context(Server(tmp_path / name, environment, role)).start()
        if role != "web" and not github.app.installations:
            until(lambda: server.logged(job="reconcile", outcome="done"))
            github.app.install(repo)
        return server

    return start


@pytest.fixture
def hold(stack, github):
    """Keeps a request waiting. The first event says that it came, and the second lets it go."""

    def before(method, path, **options):
        reached, released = threading.Event(), threading.Event()
        stack.callback(released.set)
        github.before(method, path, lambda: (reached.set(), released.wait()), **options)
        return reached, released

    return before


def deliver(server, repo, event, payload):
    assert server.post(repo.github.app.delivery(event, payload)) == 202


def stuck_after_the_second_issue(server, repo, hold):
    """GitHub has stored it, and the worker will never learn that."""
    repo.commit(ROWS)
    reached, released = hold("POST", "/issues$", skip=1)
    deliver(server, repo, "push", repo.push_event())
    assert reached.wait(60)

    def land():
        released.set()
        until(lambda: len(repo.issues) >= 2)

    return land


def assert_one_issue_each(server, repo):
    until(lambda: server.logged(job="sync", outcome="done"))
    assert [issue.title[:2] for issue in repo.issues] == ["A1", "A2", "A3"]


@both
def test_a_killed_host_resumes_when_it_restarts(host, github, repo, hold):
    server = host(SHIPLEDGER_TAKEOVER_SECONDS="3600")
    land = stuck_after_the_second_issue(server, repo, hold)
    pull = repo.open_pull_request({"a.py": ""})
    commenting, commented = hold("POST", "/comments$")
    deliver(server, repo, "pull_request", pull.event())
    assert commenting.wait(60)
    server.kill()
    land()
    commented.set()
    # Start-up would make up for lost jobs by itself, and so hide the loss.
    github.fail("GET", "/app/installations$", times=None)
    server.start()
    assert_one_issue_each(server, repo)
    until(lambda: server.logged(job="pull_request", outcome="done", delivery=github.app.deliveries[-1].guid))
    assert (verdict(repo, pull.head_sha), len(pull.comments)) == ("failure", 1)


@both
def test_another_host_takes_over_only_from_a_dead_one(host, github, repo, hold):
    first = host("one", "worker", SHIPLEDGER_TAKEOVER_SECONDS="6")
    web = host("web", "web")
    land = stuck_after_the_second_issue(web, repo, hold)
    github.fail("GET", "/app/installations$", times=None)
    second = host("two", "worker")
    assert second.worker_pid
    time.sleep(7)
    assert (len(repo.issues), second.logged(job="sync")) == (1, [])
    os.killpg(first.process.pid, signal.SIGSTOP)
    land()
    first.kill()
    assert_one_issue_each(second, repo)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_frozen_worker_is_replaced_and_stops_when_it_wakes(host, github, repo, hold):
    first = host("one", SHIPLEDGER_TAKEOVER_SECONDS="6")
    repo.commit(ROWS)
    reached, _ = hold("GET", "/issues$")
    deliver(first, repo, "push", repo.push_event())
    assert reached.wait(60)
    os.kill(frozen := first.worker_pid, signal.SIGSTOP)
    github.fail("GET", "/app/installations$", times=None)
    assert_one_issue_each(host("two", "worker"), repo)
    os.kill(frozen, signal.SIGCONT)
    until(lambda: first.worker_pid != frozen)
    assert len(repo.issues) == 3


def test_killing_only_the_main_process_leaves_no_worker_behind(host, repo, hold):
    server = host()
    land = stuck_after_the_second_issue(server, repo, hold)
    server.process.kill()
    until(lambda: server.logged(message="The service was killed, so the worker stops."))
    land()
    assert_one_issue_each(server.start(), repo)


def test_a_job_that_keeps_killing_its_worker_ends_in_a_failed_check(host, github, repo):
    server = host()
    pull = repo.open_pull_request({"a.py": ""})
    github.fail("GET", "/app/installations$", times=None)
    crashes = github.before(
        "GET", "/compare/", lambda: os.kill(server.worker_pid, signal.SIGKILL), times=None
    )
    deliver(server, repo, "pull_request", pull.event())
    assert until(lambda: verdict(repo, pull.head_sha), 120) == "failure"
    assert crashes.fired == MOST_STARTS


@both
def test_a_burst_collapses_and_an_event_in_mid_run_gets_a_run(host, repo, hold):
    server = host()
    repo.commit(ROWS)
    pull = repo.open_pull_request({"a.py": ""})
    reached, released = hold("GET", "/compare/")
    deliver(server, repo, "pull_request", pull.event())
    assert reached.wait(60)
    for number in range(30):
        pull.push({"a.py": str(number)})
        deliver(server, repo, "pull_request", pull.event("synchronize"))
    assert "shipledger_jobs_waiting 1.0" in server.ask("GET", "/metrics")[1]
    released.set()
    until(lambda: verdict(repo, pull.head_sha))
    counted = 'shipledger_jobs_total{kind="pull_request",outcome="done"} 2.0'
    until(lambda: counted in server.ask("GET", "/metrics")[1])
    assert len(repo.check_runs) == 2


@both
def test_a_check_does_not_wait_for_a_sync_but_a_second_sync_does(host, repo, hold):
    server = host()
    other = host("two", "worker")
    assert other.worker_pid
    land = stuck_after_the_second_issue(server, repo, hold)
    deliver(server, repo, "push", repo.push_event())
    pull = repo.open_pull_request({"a.py": ""})
    deliver(server, repo, "pull_request", pull.event())
    assert until(lambda: verdict(repo, pull.head_sha)) == "failure"
    time.sleep(1)
    assert len(repo.issues) == 1
    land()
    until(lambda: "shipledger_jobs_waiting 0.0" in server.ask("GET", "/metrics")[1] and repo.issues[2:])
    assert len(repo.issues) == 3


def test_a_graceful_stop_finishes_the_running_job(host, repo, hold):
    server = host()
    land = stuck_after_the_second_issue(server, repo, hold)
    server.process.terminate()
    time.sleep(1.5)
    land()
    assert server.process.wait(30) == 0
    assert_one_issue_each(server, repo)
    assert server.logged(level="error") == []


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_delivery_refused_in_a_database_outage_is_caught_up_on(host, github, repo, postgres):
    server = host(SHIPLEDGER_TAKEOVER_SECONDS="4")
    pull = repo.open_pull_request({"a.py": ""})
    github.fail("GET", "/app/installations$", times=None)
    postgres.stop()
    try:
        assert server.post(github.app.delivery("pull_request", pull.event())) == 503
        assert server.ask("GET", "/healthz")[0] == 503
        until(lambda: any("lost touch" in line["message"] for line in server.logged()))
    finally:
        postgres.start()
    [again] = until(lambda: github.app.redeliveries)
    assert server.post(again) == 202
    assert until(lambda: verdict(repo, pull.head_sha)) == "neutral"
