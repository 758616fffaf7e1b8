"""Which workers are alive. The job engine does not know, and a dead worker's job blocks its repository.

A worker has a row that expires unless it is renewed, and holds a lock on a file. The row serves other
hosts. The lock, which the kernel frees at death, lets a restart on the same host resume without a wait.
"""

import fcntl
import time
import uuid
from pathlib import Path

from shipledger_app.database import Database


class Liveness:
    def __init__(self, database: Database, data: Path, takeover_seconds: float) -> None:
        self.id = uuid.uuid4().hex
        self._database, self._seconds = database, takeover_seconds
        self._folder = (
            database.file.with_name(f"{database.file.name}-workers") if database.file else data / "workers"
        )
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._renewed = time.monotonic()
        self._expiry = f"{database.now} + {takeover_seconds}"
        database.run(f"INSERT INTO shipledger_workers VALUES (:id, {self._expiry})", id=self.id)
        # Locked before it has its name, so that nobody can find it free.
        unnamed = self._folder / f"{self.id}.new"
        self._lock = unnamed.open("w")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        unnamed.rename(self._folder / self.id)

    def renew(self) -> None:
        asked = time.monotonic()
        is_there = self._database.run(
            f"UPDATE shipledger_workers SET expires = {self._expiry} WHERE id = :id RETURNING id", id=self.id
        )
        self._renewed = asked if is_there else -self._seconds

    @property
    def is_cut_off(self) -> bool:
        """True well before the others take our jobs over, by when we must have stopped."""
        return time.monotonic() - self._renewed > self._seconds * 2 / 3

    def living(self) -> set[str]:
        """Strikes the dead off, and returns the rest."""
        rows = self._database.run(
            f"SELECT id, {self._database.now} > expires AS is_over FROM shipledger_workers"
        )
        dead = {row.id for row in rows if row.is_over or self._died_here(row.id)}
        for worker in dead:
            self.strike_off(worker)
        return {row.id for row in rows} - dead

    def _died_here(self, worker: str) -> bool:
        try:
            with (self._folder / worker).open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:  # It is on another host, or still holds its lock.
            return False
        return True

    def strike_off(self, worker: str) -> None:
        self._database.run("DELETE FROM shipledger_workers WHERE id = :id", id=worker)
        (self._folder / worker).unlink(missing_ok=True)
