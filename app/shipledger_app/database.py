"""The connection to SQLite or PostgreSQL, and the few tables that are ours rather than the job engine's."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from shipledger.errors import CouldNotTell

FORMAT = 1

_SCHEMA = (
    "TABLE IF NOT EXISTS shipledger_format (version INTEGER PRIMARY KEY)",
    "TABLE IF NOT EXISTS shipledger_workers (id TEXT PRIMARY KEY, expires DOUBLE PRECISION NOT NULL)",
    "TABLE IF NOT EXISTS shipledger_inbox (key TEXT PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    " job TEXT NOT NULL, due DOUBLE PRECISION NOT NULL, is_taken BOOLEAN NOT NULL)",
    "INDEX IF NOT EXISTS shipledger_inbox_due ON shipledger_inbox (is_taken, due)",
)
_NOW = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    "postgresql": "date_part('epoch', statement_timestamp())",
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
        # Each statement commits by itself, so no lock is held while Python runs.
        self.engine = sa.create_engine(
            self.url, isolation_level="AUTOCOMMIT", pool_timeout=_PATIENCE, **options
        )
        # The database's clock, on which all hosts agree.
        self.now = _NOW[self.engine.dialect.name]

    def run(self, statement: str, **values: object) -> Sequence[sa.Row[Any]]:
        with self._connection() as connection:
            result = connection.execute(sa.text(statement), values)
            return result.all() if result.returns_rows else ()

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            where = self.file or f"{self.url.database} on {self.url.host or 'this host'}"
            raise DatabaseDown(f"The database {where} cannot be used: {cause}.") from None

    def create_tables(self) -> None:
        if self.file:
            create_file(self.file)
        with self._connection() as connection:
            run = connection.exec_driver_sql
            if not self.file:
                run(f"SELECT pg_advisory_lock({_MIGRATION_LOCK})")
            for part in _SCHEMA:
                run(f"CREATE {part}")
            run(f"INSERT INTO shipledger_format VALUES ({FORMAT}) ON CONFLICT DO NOTHING")
            version = run("SELECT max(version) FROM shipledger_format").scalar_one()
        self.engine.dispose()  # Which frees the lock.
        if version > FORMAT:
            raise CouldNotTell("The database is from a newer shipledger. Upgrade, or use an empty one.")


def create_file(file: Path) -> None:
    """For the owner alone, since jobs name private repositories."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(0o600)
    try:
        with closing(sqlite3.connect(file, timeout=30)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    except sqlite3.Error as error:
        raise DatabaseDown(f"The database {file} cannot be used: {error}.") from None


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
