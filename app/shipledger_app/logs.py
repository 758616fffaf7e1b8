"""Logs as one JSON object a line, each with the delivery that caused it."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

_ABOUT: ContextVar[Mapping[str, Any]] = ContextVar("about")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **_ABOUT.get({}),
        }
        if record.name.startswith(__package__):
            line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"level": "WARNING", "handlers": ["stderr"]},
    "loggers": {
        __package__: {"level": "INFO"},
        # These bring a plain-text handler of their own unless they are given one.
        **{
            name: {"level": "WARNING", "handlers": ["stderr"], "propagate": False}
            for name in ("dbos", "github", "gunicorn.error")
        },
        # A request line can hold the set-up token.
        "gunicorn.access": {"level": "ERROR", "handlers": [], "propagate": False},
    },
}


@contextmanager
def about(**fields: Any) -> Iterator[None]:
    token = _ABOUT.set({name: value for name, value in fields.items() if value})
    try:
        yield
    finally:
        _ABOUT.reset(token)
