"""Where research folders live, and which of their files is which."""

import posixpath
import re
from collections.abc import Iterable

from shipledger.source import Source, missing

MANIFEST, LOG, INDEX = "RESEARCH.md", "SOURCE.md", "INDEX.md"

_INSIDE = re.compile(r"((?:.*/)?\.unikit/code/(?:archive/)?researches)/([^/]+)(/.+)?")


def is_named(path: str, name: str) -> bool:
    return posixpath.basename(path).lower() == name.lower()


def named(paths: Iterable[str], name: str) -> str:
    return next((path for path in paths if is_named(path, name)), "")


def is_archived(path: str) -> bool:
    return ".unikit/code/archive/" in path


def find(paths: Iterable[str]) -> list[str]:
    places = (found for path in paths if (found := _INSIDE.fullmatch(path)))
    return list(dict.fromkeys(f"{one[1]}/{one[2]}" for one in places if one[3] or is_named(one[2], INDEX)))


def claim(source: Source, path: str) -> str | None:
    if found := _INSIDE.fullmatch(path):
        return f"{found[1]}/{found[2]}"
    if is_named(path, MANIFEST) and any(b"<!-- unikit:" in data for _, data in source.scan([path])):
        return posixpath.dirname(path) or "."
    return None


def gather(source: Source, ledger: str) -> dict[str, str]:
    if is_named(ledger, INDEX):
        return {ledger: source.text(ledger)}
    paths = source.folder("" if ledger == "." else ledger)
    if not paths and not any(path.startswith(f"{ledger}/") for path in source.paths):
        raise missing(ledger)
    # A folder without a manifest needs some file for its finding to point at.
    texts = {path: source.text(path) for path in paths if path.lower().endswith(".md")}
    return texts or dict.fromkeys(paths[:1], "")
