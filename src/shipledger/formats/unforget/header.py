"""The fields above a ledger's first table, such as "Last promoted"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shipledger.patterns import regex

_LABEL = regex(
    r"(?:^[ \t>*_-]*|[ \t][·•|—–-][ \t][*_]*|[ \t]\*\*|<br ?/?>[*_]*)"
    r"(?P<name>Last\spromoted|Currently\sshipping\stoward|Last\ssweep|Active\sfocus)s?"
    r"(?P<end>[*_]*:[*_]*)[ \t\xa0]*",
    re.I,
)


class Field(NamedTuple):
    name: str
    start: int  # Of its value in the line.
    value: str


def fields_in(line: str) -> Iterator[Field]:
    labels = list(_LABEL.finditer(line)) if ":" in line else []
    for label, stop in zip(labels, [*(one.start() for one in labels[1:]), len(line)], strict=False):
        value = line[label.end() : stop].rstrip().removesuffix("\\").removesuffix("<br>").rstrip()
        # The bold may close after the value, and not after the label.
        value = value.rstrip("*_") if label["end"] == ":" and line[label.start("name") - 1] in "*_" else value
        yield Field(" ".join(label["name"].split()).capitalize(), label.end(), value)


def with_field(line: str, name: str, value: str) -> str:
    field = next(one for one in fields_in(line) if one.name == name)
    head = line[: field.start]
    return (
        head
        + " " * (not field.value and not head[-1].isspace())
        + value
        + line[field.start + len(field.value) :]
    )
