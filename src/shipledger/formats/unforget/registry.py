"""The registry: a marked part of a README that holds settings and lists ledgers."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from shipledger.formats.unforget import rules
from shipledger.formats.unforget.columns import split_row
from shipledger.markdown import clean
from shipledger.model import Finding
from shipledger.patterns import regex
from shipledger.phrases import quote
from shipledger.source import Source, inside

NUMBERS = {
    "row_char_budget": 400,
    "stale_days_this": 30,
    "stale_days_next": 90,
    "stale_days_later": 180,
    "stale_days_someday": 365,
}
CACHE = ".unforget.json"

_BEGIN = regex(r"^ {0,3}<!--\s*unforget-registry:begin\s*-->", re.M)
_END = regex(r"<!--\s*unforget-registry:end\s*-->")
_LINK = regex(r"\[[^\]]*\]\(([^()]*)\)")
_UNSET = ("", "(unset)", "-", "—")


class Registry(NamedTuple):
    path: str
    line: int
    is_closed: bool
    settings: Mapping[str, tuple[int, str]]
    ledgers: tuple[tuple[int, str], ...]  # Line, and path as typed.
    rest: str  # The README without it.

    def number(self, key: str) -> int:
        value = self.settings.get(key, (0, ""))[1]
        return int(value) if _is_number(value) else NUMBERS[key]


NO_REGISTRY = Registry("", 0, True, {}, (), "")


def _is_number(value: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,8}", value))


def read_registry(path: str, text: str) -> Registry | None:
    text = clean(text)
    begin = _BEGIN.search(text)
    if not begin or text.count("\n```", 0, begin.start()) % 2:
        return None
    end = _END.search(text, begin.end())
    first = text.count("\n", 0, begin.start()) + 1
    settings: dict[str, tuple[int, str]] = {}
    ledgers: list[tuple[int, str]] = []
    header: list[str] = []
    for line, row in enumerate(text[begin.start() : end.start() if end else None].split("\n"), first):
        cells = [cell.strip().strip("`*") for cell in split_row(row)]
        if "|" not in row:
            header = []
        elif not header:
            header = [cell.lower() for cell in cells]
        elif not row.strip("|:- \t"):
            continue
        elif "path" in header:
            typed = dict(zip(header, cells, strict=False)).get("path", "")
            if typed not in _UNSET:
                ledgers.append((line, _LINK.sub(r"\1", typed)))
        elif len(cells) > 1 and cells[1] not in _UNSET:
            settings[cells[0].lower()] = (line, cells[1])
    rest = text[: begin.start()] + (text[end.end() :] if end else "")
    return Registry(path, first, bool(end), settings, tuple(ledgers), rest)


def locate(source: Source, registry: Registry, typed: str) -> str | None:
    """The file that a registry means. It may give a path on its author's machine: then the name counts."""
    folder = posixpath.dirname(registry.path)
    name = posixpath.basename(typed.replace("\\", "/"))
    is_absolute = typed.startswith(("/", "~")) or typed[1:2] == ":"
    places = (inside(typed, folder), inside(typed), inside(name, folder) if is_absolute else None)
    return next((path for path in places if path and source.exists(path)), None)


def lint_registry(source: Source, registry: Registry) -> Iterator[Finding]:
    path = registry.path
    if not registry.is_closed:
        fix = "Put `<!-- unforget-registry:end -->` after its tables."
        yield rules.REGISTRY.at(path, registry.line, "", "The registry is never closed.", fix)
    for key, (line, value) in registry.settings.items():
        if key in NUMBERS and not _is_number(value):
            yield rules.REGISTRY.at(
                path, line, "", f"{key} is {quote(value)}.", "Use a whole number above zero."
            )
    for line, typed in registry.ledgers:
        if not locate(source, registry, typed):
            where = "not in" if inside(typed, posixpath.dirname(path)) else "outside"
            message = f"The registry lists {quote(typed)}, which is {where} the repository and so not gated."
            yield rules.REGISTRY.at(
                path, line, "", message, "Commit that ledger, or correct or remove this row."
            )
    cache = posixpath.join(posixpath.dirname(path), CACHE)
    for _, data in source.scan([cache] if source.exists(cache) else []):
        if problem := _drift(registry, data):
            fix = f"The README is the truth: delete {CACHE}, and unforget writes it again."
            yield rules.REGISTRY_DRIFT.at(cache, 1, "", problem, fix)


def _drift(registry: Registry, data: bytes) -> str:
    import json

    try:
        cached = json.loads(data)
    except (ValueError, RecursionError):
        cached = None
    if not isinstance(cached, dict):
        return "The registry's cache is not a JSON object."
    groups = [cached, *(value for value in cached.values() if isinstance(value, dict))]
    values = {key: value for group in groups for key, value in group.items()}
    for key, (_, value) in registry.settings.items():
        if isinstance(values.get(key), str | int) and str(values[key]).lower() != value.lower():
            return f"{key} is {quote(str(values[key]))} here and {quote(value)} in the registry."
    if isinstance(listed := cached.get("ledgers"), list):
        paths = {str(ledger.get("path")) for ledger in listed if isinstance(ledger, dict)}
        if paths != {typed for _, typed in registry.ledgers}:
            return "The cache and the registry list different ledgers."
    return ""
