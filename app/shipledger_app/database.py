"""The connection to SQLite or PostgreSQL, and the few tables that are ours rather than the job engine's."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from shipledger.errors import CouldNotTell

FORMAT = 1

_TABLES = (
    "shipledger_format (version INTEGER PRIMARY KEY)",
    "shipledger_waiting (key TEXT PRIMARY KEY, due DOUBLE PRECISION NOT NULL)",
    "shipledger_workers (id TEXT PRIMARY KEY, expires DOUBLE PRECISION NOT NULL)",
)
_NOW = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    "postgresql": "extract(epoch FROM clock_timestamp())",
}
# GitHub waits ten seconds for our answer.
_PATIENCE = 4
_MIGRATION_LOCK = 0x5348_4950


class DatabaseDown(CouldNotTell):
    """Nothing was stored."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parsed(url)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        if self.file:
            # SQLite has one writer, and a turn at the pool comes sooner than a retry of its lock.
            options = {"pool_size": 1, "max_overflow": 0, "connect_args": {"timeout": _PATIENCE}}
        else:
            timeouts = {"connect_timeout": _PATIENCE, "tcp_user_timeout": _PATIENCE * 1000}
            options = {"pool_size": 4, "pool_pre_ping": True, "connect_args": timeouts}
        self.engine = sa.create_engine(self.url, pool_timeout=_PATIENCE, **options)
        # The database's clock, on which all hosts agree.
        self.now = _NOW[self.engine.dialect.name]

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            where = self.file or f"{self.url.database} on {self.url.host or 'this host'}"
            raise DatabaseDown(f"The database {where} cannot be used: {cause}.") from None

    def create_tables(self) -> None:
        if self.file:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Jobs name private repositories.
            os.close(os.open(self.file, os.O_CREAT | os.O_RDWR, 0o600))
        with self.transaction() as connection:
            run = connection.exec_driver_sql
            run(
                "PRAGMA journal_mode=WAL" if self.file else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            )
            for table in _TABLES:
                run(f"CREATE TABLE IF NOT EXISTS {table}")
            run(f"INSERT INTO shipledger_format VALUES ({FORMAT}) ON CONFLICT DO NOTHING")
            if run("SELECT max(version) FROM shipledger_format").scalar_one() > FORMAT:
                raise CouldNotTell("The database is from a newer shipledger. Upgrade, or use an empty one.")

    def figures(self) -> dict[str, float]:
        query = f"""
            SELECT (SELECT count(*) FROM shipledger_workers WHERE expires > {self.now}) AS workers,
                   count(*) FILTER (WHERE due <= :now) AS jobs_waiting,
                   count(*) FILTER (WHERE due > :now) AS jobs_delayed,
                   coalesce(max(:now - due) FILTER (WHERE due <= :now), 0) AS oldest_wait_seconds
            FROM shipledger_waiting"""
        with self.transaction() as connection:
            row = connection.execute(sa.text(query), {"now": time.time()}).mappings().one()
        return {name: float(value) for name, value in row.items()}


def _parsed(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql") and url.database and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database and url.database != ":memory:":
        return sa.URL.create("sqlite", database=str(Path(url.database).absolute()))
    raise CouldNotTell(
        "SHIPLEDGER_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH. "
        "Write an @ in the password as %40."
    )
