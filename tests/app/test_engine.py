"""DBOS on SQLite, in this process. What needs a kill is in tests/e2e/test_app_processes.py."""

import queue
from datetime import timedelta

import pytest
from dbos import DBOS
from shipledger_app.database import Database, DatabaseDown
from shipledger_app.engine import Consumer, Queue, migrate
from shipledger_app.jobs import Job, Kind

from tests.app.processes import until

JOB = Job(Kind.COMMAND, 1, 2, "acme/demo", 3)


@pytest.fixture
def jobs(tmp_path):
    migrate(database := Database(f"sqlite:///{tmp_path}/jobs.sqlite"))
    yield Queue(database)
    DBOS.destroy(destroy_registry=True)
    database.engine.dispose()


def consume(jobs, schedules=None):
    ran = queue.Queue()
    Consumer(jobs, "worker", ran.put).start(schedules or {})
    return lambda: ran.get(timeout=30)


def test_jobs_run_in_order_with_live_events_first_and_repeats_collapsed(jobs):
    jobs.submit(JOB._replace(comment=99, in_background=True))
    for comment in (1, 2, 1, 3, 2, 4, 5):
        jobs.submit(JOB._replace(comment=comment))
    next_job = consume(jobs)
    assert [next_job().comment for _ in range(6)] == [1, 2, 3, 4, 5, 99]


def test_a_retry_that_waits_does_not_hold_up_a_new_event(jobs):
    jobs.submit(JOB._replace(failures=5, delay=300))
    assert jobs.database.figures()["jobs_delayed"] == 1
    jobs.submit(JOB)
    assert consume(jobs)() == JOB


def test_a_job_whose_retry_cannot_be_stored_runs_again(jobs):
    tries = []

    def run(job):
        tries.append(job)
        if len(tries) == 1:
            raise DatabaseDown("The disk is full.")

    jobs.submit(JOB)
    Consumer(jobs, "worker", run).start({})
    assert until(lambda: tries[1:]) == [JOB]


def test_a_schedule_submits_its_jobs(jobs):
    assert consume(jobs, {"often": ("* * * * * *", [JOB])})() == JOB


def test_only_old_finished_jobs_are_pruned(jobs, monkeypatch):
    jobs.submit(JOB, JOB._replace(comment=1, delay=300))
    consume(jobs)()
    until(lambda: DBOS.list_workflows(name="job", status="SUCCESS"))
    for keep, left in ((timedelta(hours=1), ["DELAYED", "SUCCESS"]), (timedelta(hours=-1), ["DELAYED"])):
        monkeypatch.setattr("shipledger_app.engine.KEEP_FINISHED", keep)
        DBOS.trigger_schedule("prune").get_result(polling_interval_sec=0.05)
        assert sorted(one.status for one in DBOS.list_workflows(name="job")) == left
