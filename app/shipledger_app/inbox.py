"""Where a job waits from when it is stored until it starts.

There is one row for each key, so a burst collapses. The row goes before the job reads anything, so an
event that comes mid-run gets a run of its own. The engine's debouncer would delay a lone event by over a
second, and its writes would keep deliveries waiting for SQLite's lock.
"""

import json
import secrets
import time
from collections.abc import Collection

from shipledger_app.database import Database
from shipledger_app.jobs import Job, restored

_BATCH = 100
# After this long, a job that the engine took and never started no longer stands in for a new one.
_LOST_SECONDS = 600


class Inbox:
    def __init__(self, database: Database) -> None:
        self.database = database

    def submit(self, *jobs: Job) -> None:
        """Returns once all are committed, or raises `DatabaseDown`. For each key, the soonest stays."""
        # In one order, so that two writers cannot wait for each other.
        by_key = sorted({job.key: (_new_id(), job) for job in jobs}.items())
        now = self.database.now
        for start in range(0, len(by_key), _BATCH):
            rows = []
            values: dict[str, object] = {}
            for n, (key, (job_id, job)) in enumerate(by_key[start : start + _BATCH]):
                rows.append(f"(:key{n}, :id{n}, :job{n}, {now} + :delay{n}, FALSE)")
                fields = {"key": key, "id": job_id, "job": json.dumps(job.stored()), "delay": job.delay}
                values |= {f"{name}{n}": value for name, value in fields.items()}
            self.database.run(
                f"""INSERT INTO shipledger_inbox AS old VALUES {", ".join(rows)} ON CONFLICT (key) DO UPDATE
                    SET id = excluded.id, job = excluded.job, due = excluded.due, is_taken = FALSE
                    WHERE excluded.due < old.due OR (old.is_taken AND old.due < {now} - {_LOST_SECONDS})""",
                **values,
            )

    def due(self) -> dict[str, Job]:
        """By ID, the oldest jobs whose time has come and that the engine has not taken."""
        rows = self.database.run(
            f"""SELECT id, job FROM shipledger_inbox WHERE is_taken = FALSE AND due <= {self.database.now}
                ORDER BY due LIMIT {_BATCH}"""
        )
        return {row.id: restored(json.loads(row.job)) for row in rows}

    def mark_taken(self, ids: Collection[str]) -> None:
        values = {f"id{n}": one for n, one in enumerate(ids)}
        names = ", ".join(f":{name}" for name in values)
        self.database.run(f"UPDATE shipledger_inbox SET is_taken = TRUE WHERE id IN ({names})", **values)

    def mark_started(self, job: Job) -> None:
        self.database.run("DELETE FROM shipledger_inbox WHERE key = :key", key=job.key)

    def figures(self) -> dict[str, float]:
        now = self.database.now
        [row] = self.database.run(
            f"""SELECT (SELECT count(*) FROM shipledger_workers WHERE expires > {now}) AS workers,
                       count(*) FILTER (WHERE due <= {now}) AS jobs_waiting,
                       count(*) FILTER (WHERE due > {now}) AS jobs_delayed,
                       coalesce(max({now} - due) FILTER (WHERE due <= {now}), 0) AS oldest_wait_seconds
                FROM shipledger_inbox"""
        )
        return {name: float(value) for name, value in row._asdict().items()}


def _new_id() -> str:
    """The engine breaks ties by ID, so this keeps commands in their order."""
    return f"{time.time_ns():x}-{secrets.token_hex(4)}"
