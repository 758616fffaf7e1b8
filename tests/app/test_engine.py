"""DBOS on SQLite, in this process. What needs a kill is in tests/e2e/test_app_processes.py."""

import queue
import threading
from datetime import timedelta

import pytest
from dbos import DBOS
from shipledger_app.database import Database, DatabaseDown
from shipledger_app.engine import Engine
from shipledger_app.inbox import Inbox
from shipledger_app.jobs import Job, Kind

from tests.app.processes import until

JOB = Job(Kind.COMMAND, 1, 2, "acme/demo", 3)


@pytest.fixture
def inbox(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/jobs.sqlite")
    database.create_tables()
    yield Inbox(database)
    database.engine.dispose()


@pytest.fixture
def start(inbox):
    """Starts the engine, and returns a function that waits for the next job."""
    ran, engines = queue.Queue(), []

    def start(schedules=None, run=ran.put):
        engines.append(Engine(inbox, "worker", run))
        engines[0].start(schedules or {})
        return lambda: ran.get(timeout=30)

    yield start
    engines[0].stop(0)


def test_jobs_run_in_order_with_live_events_first_and_repeats_collapsed(inbox, start):
    ran, release = [], threading.Event()
    start(run=lambda job: (ran.append(job.comment), release.wait()))
    inbox.submit(JOB)
    until(lambda: ran)
    inbox.submit(JOB._replace(comment=99, in_background=True))
    for comment in (1, 2, 1, 0, 2, 3):
        inbox.submit(JOB._replace(comment=comment))
    until(lambda: not inbox.due())
    release.set()
    until(lambda: 99 in ran)
    assert ran == [0, 1, 2, 0, 3, 99]


def test_a_retry_that_waits_does_not_hold_up_a_new_event(inbox, start):
    inbox.submit(JOB._replace(failures=5, delay=300))
    assert inbox.figures()["jobs_delayed"] == 1
    inbox.submit(JOB)
    assert start()() == JOB


def test_a_job_whose_retry_cannot_be_stored_runs_again(inbox, start):
    tries = []

    def run(job):
        tries.append(job)
        if len(tries) == 1:
            raise DatabaseDown("The disk is full.")

    inbox.submit(JOB)
    start(run=run)
    assert until(lambda: tries[1:]) == [JOB]


def test_a_schedule_submits_its_jobs(inbox, start):
    assert start({"often": ("* * * * * *", [JOB])})() == JOB


def test_only_old_finished_jobs_are_pruned(inbox, start, monkeypatch):
    inbox.submit(JOB, JOB._replace(comment=1, delay=300))
    start()()
    until(lambda: DBOS.list_workflows(name="job", status="SUCCESS"))
    for keep, left in ((timedelta(hours=1), ["SUCCESS"]), (timedelta(hours=-1), [])):
        monkeypatch.setattr("shipledger_app.engine.KEEP_FINISHED", keep)
        DBOS.trigger_schedule("prune").get_result(polling_interval_sec=0.05)
        assert sorted(one.status for one in DBOS.list_workflows(name="job")) == left
    assert inbox.figures()["jobs_delayed"] == 1


def test_a_job_that_is_taken_twice_runs_once(inbox, start, monkeypatch):
    ran, takes, release = [], [], threading.Event()
    monkeypatch.setattr(inbox, "mark_taken", takes.append)
    monkeypatch.setattr(inbox, "mark_started", lambda _: release.wait())
    inbox.submit(JOB)
    start(run=ran.append)
    until(lambda: DBOS.list_workflows(name="job", status="PENDING"))
    for _ in range(2):
        takes.clear()
        until(lambda: takes[3:])
        release.set()
    until(lambda: DBOS.list_workflows(name="job", status="SUCCESS"))
    assert ran == [JOB]
