"""The `/ledger` commands that people write in comments."""

import re
from typing import NamedTuple

from shipledger.markdown import said

_COMMAND = re.compile(r"^ {0,3}/ledger(?![\w/-])[ \t\xa0]*(?P<name>\S*)(?P<rest>.*)", re.I | re.M)


class Command(NamedTuple):
    name: str
    rest: str


def parse(comment: str) -> list[Command]:
    """One a line. A command that is quoted, fenced or hidden is only being talked about."""
    found = _COMMAND.finditer(said(comment))
    return [
        Command(command["name"].lower() or "help", " ".join(command["rest"].split())) for command in found
    ]
