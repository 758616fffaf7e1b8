"""The kinds of memory file, and where they live."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from shipledger.source import Source

FOLDER = ".github/memory/"
RESERVED_AREAS = ("cross-cutting", "ci", "docs", "skills")
MANUAL, RETIRED = "Manual", "Retired"


class Kind(NamedTuple):
    name: str
    prefix: str
    title: str
    opened: str
    closed: str
    is_work: bool

    @property
    def statuses(self) -> tuple[str, str]:
        return self.opened, self.closed

    @property
    def sections(self) -> tuple[str, ...]:
        return (*([MANUAL] if self.name == "todo" else []), self.opened.title(), self.closed.title(), RETIRED)


# The first is where `add` writes, unless it is told otherwise.
KINDS = {
    kind.name: kind
    for kind in (
        Kind("todo", "T", "Todo", "open", "done", is_work=True),
        Kind("friction", "F", "Frictions", "open", "resolved", is_work=True),
        Kind("decision", "D", "Decisions", "active", "superseded", is_work=False),
        Kind("faq", "Q", "FAQ", "open", "answered", is_work=False),
    )
}

_PATH = re.compile(rf"(?:.*/)?\.github/memory/(?i:(?:{'|'.join(KINDS)})\.md)")
_SIGNS = re.compile(rb"memory:index|# [FTDQ]-\d{3}")


def kind_name(path: str) -> str:
    return posixpath.basename(path).lower().removesuffix(".md")


def package_of(path: str) -> str:
    return path.rpartition(FOLDER)[0].removesuffix("/")


def path_of(package: str, kind: Kind) -> str:
    return posixpath.join(package, FOLDER, f"{kind.name}.md")


def find(source: Source, paths: Iterable[str]) -> list[str]:
    """Other tools keep notes under the same names. A file that cannot be read gets the benefit of doubt."""
    named = [path for path in paths if _PATH.fullmatch(path)]
    foreign = {path for path, data in source.scan(named) if not _has_signs(data)}
    return sorted(
        (path for path in named if path not in foreign),
        key=lambda path: (package_of(path), list(KINDS).index(kind_name(path))),
    )


def claims(source: Source, path: str) -> bool:
    return bool(_PATH.fullmatch(path)) or any(_has_signs(data) for _, data in source.scan([path]))


def _has_signs(data: bytes) -> bool:
    # A file saved as UTF-16 is still recognised, so that it is refused and not overlooked.
    return bool(_SIGNS.search(data.replace(b"\0", b"")))
