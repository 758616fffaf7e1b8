"""Which files are unforget ledgers, and which others belong to each."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from shipledger.markdown import said
from shipledger.patterns import regex
from shipledger.source import Source

if TYPE_CHECKING:
    from shipledger.formats.unforget.registry import Registry

_NAME = regex(r"(?:.*[-_.])?unforget\.md", re.I)
_MARKER = regex(r"(?i)<!--\s*unforget-format:")
_HEADER = regex(r"(?i)\|\s*Finding\s*\|")
_ARCHIVED = regex(r"(?i)-archive[\w.-]*\.md$|(?:^|/)archive/[^/]*$")
_USUAL_FOLDERS = ("", "docs", "Documentation/Development")


def find(source: Source, paths: Sequence[str]) -> list[str]:
    named = [path for path in paths if path[-11:].lower() == "unforget.md" and _is_ledger(source, path)]
    folders = dict.fromkeys(["", *map(posixpath.dirname, named)] if named else _USUAL_FOLDERS)
    listed: list[str | None] = []
    for registry in registries(source, folders):
        from shipledger.formats.unforget.registry import locate

        listed += [locate(source, registry, typed) for _, typed in registry.ledgers]
    found = dict.fromkeys([*named, *filter(None, listed)])
    archives = {archive for path in found for archive in archives_of(source, path)}
    return [path for path in found if path not in archives]


def _is_ledger(source: Source, path: str) -> bool:
    name = posixpath.basename(path)
    if not _NAME.fullmatch(name):
        return False
    # In lower case it may only be a page about the tool, whose tables are samples.
    return "UNFORGET" in name or bool(recognise(source, [path]))


def recognise(source: Source, paths: Sequence[str]) -> list[str]:
    pages = [path for path in paths if path.lower().endswith(".md") and not _ARCHIVED.search(path)]
    texts = ((path, data.decode(errors="replace")) for path, data in source.scan(pages))
    return sorted(
        path
        for path, text in texts
        if _MARKER.search(text[:200].partition("```")[0]) or _HEADER.search(said(text))
    )


def archive_path(ledger: str) -> str:
    return f"{posixpath.splitext(ledger)[0]}-archive.md"


def archives_of(source: Source, ledger: str) -> list[str]:
    folder, name = posixpath.split(ledger)
    stem = re.escape(posixpath.splitext(name)[0])
    beside = re.compile(rf"{stem}-archive(?:-[\w.-]+)?\.md", re.I)
    below = re.compile(rf"{stem}(?:-[\w.-]+)?\.md", re.I)
    places = ((folder, beside), (posixpath.join(folder, "archive"), below))
    return [
        path
        for place, pattern in places
        for path in source.folder(place)
        if pattern.fullmatch(posixpath.basename(path))
    ]


def readmes(source: Source, folders: Iterable[str]) -> dict[str, str]:
    """The text of each README in these folders that mentions a registry."""
    paths = [path for folder in folders for path in source.folder(folder) if _is_readme(path)]
    found = {path: data for path, data in source.scan(paths) if b"unforget-registry:begin" in data}
    return {path: found[path].decode(errors="replace") for path in paths if path in found}


def _is_readme(path: str) -> bool:
    return posixpath.basename(path).lower() == "readme.md"


def registries(source: Source, folders: Iterable[str]) -> Iterator["Registry"]:
    for path, text in readmes(source, folders).items():
        from shipledger.formats.unforget.registry import read_registry

        if registry := read_registry(path, text):
            yield registry


def gather(source: Source, ledger: str) -> dict[str, str]:
    own = {path: source.text(path) for path in (ledger, *archives_of(source, ledger))}
    return readmes(source, dict.fromkeys([posixpath.dirname(ledger), ""])) | own


def parts(ledger: str, files: Iterable[str]) -> tuple[list[str], list[str]]:
    """Of a ledger's gathered files, the archives and the READMEs, the nearest first."""
    others = [path for path in files if path != ledger]
    return [path for path in others if not _is_readme(path)], [path for path in others if _is_readme(path)]
