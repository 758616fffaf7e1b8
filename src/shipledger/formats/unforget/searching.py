"""Counts what a recipe would find, in process. RE2 takes linear time, so no pattern can run away."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any

from shipledger.formats.unforget.recipes import Search
from shipledger.source import Source, inside

_BASIC_TOKEN = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.", re.S)


class CannotCheck(Exception):
    """Completes "not checked: ..."."""


class Gone(Exception):
    """A path that is not there, which must never read as a count of zero."""


def _translated(pattern: str, is_basic: bool) -> str:
    """POSIX syntax as RE2's. In a basic expression, the backslash makes an operator rather than text."""
    parts = []
    tokens = _BASIC_TOKEN.findall(pattern)
    for place, token in enumerate(tokens):
        starts = place == 0 or tokens[place - 1] in ("\\(", "\\|")
        ends = place == len(tokens) - 1 or tokens[place + 1] in ("\\)", "\\|")
        if token in ("\\<", "\\>"):
            parts.append("\\b")
        elif len(token) > 1 and token[0] == "[":
            parts.append(token.replace("\\", "\\\\"))
        elif is_basic and token[-1] in "|(){}+?":
            parts.append(token[1] if len(token) == 2 else f"\\{token}")
        elif is_basic and {"^": not starts, "$": not ends, "*": starts}.get(token):
            parts.append(f"\\{token}")
        else:
            parts.append(token)
    return "".join(parts)


@lru_cache(maxsize=256)
def _expression(program: str, flags: str, patterns: tuple[str, ...]) -> Any:
    import re2

    if "F" in flags:
        parts: Iterable[str] = map(re2.escape, patterns)
    else:
        parts = (_translated(one, "E" not in flags) if program == "grep" else one for one in patterns)
    pattern = "|".join(f"(?:{part})" for part in parts)
    pattern = (
        f"^(?:{pattern})$" if "x" in flags else rf"(?:^|\W)(?:{pattern})(?:\W|$)" if "w" in flags else pattern
    )
    options = re2.Options()
    options.log_errors, options.case_sensitive, options.never_nl = False, "i" not in flags, True
    try:
        # To the end of the line, so that each line counts once.
        return re2.compile(f"(?m)(?:{pattern}).*".encode(), options)
    except re2.error:
        raise CannotCheck("its pattern needs more than RE2 offers") from None


class Files:
    """One version of the repository, as recipes see it."""

    def __init__(self, source: Source, ledger_files: Collection[str]) -> None:
        self.source = source
        self._ledger_files = ledger_files  # A ledger quotes the very pattern that it searches for.
        self._counts: dict[tuple[str, str, tuple[str, ...], tuple[str, ...]], int] = {}

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.source.paths)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._sorted:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def has(self, cited: str) -> bool:
        """Prose may give only the end of a path."""
        namesakes = self._by_name.get(posixpath.basename(cited), ())
        return any(f"/{path}".endswith(f"/{cited.lstrip('./')}") or path == cited for path in namesakes)

    def _under(self, folder: str) -> list[str]:
        if folder == ".":
            return self._sorted
        # "0" is the character after "/".
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def reached(self, search: Search) -> list[str]:
        """The files that a search reads. Raises `Gone` for a path that is not there."""
        return [path for typed in search.paths for path in self._reach(search, typed)]

    def _reach(self, search: Search, typed: str) -> list[str]:
        path = inside(typed)
        if path is None:
            raise CannotCheck("it names a path outside the repository")
        if path in self.source.paths:
            return [path]
        if below := self._under(path):
            if search.program == "ls":
                return sorted({found.removeprefix(f"{path}/").partition("/")[0] for found in below})
            if search.program == "grep" and "r" not in search.flags.lower():
                raise CannotCheck("it greps a folder without -r")
            return [found for found in below if self._is_searched(search, found, path)]
        if re.search(r"[*?\[]", path):
            depth = None if "**" in path else path.count("/") + 1
            names = dict.fromkeys("/".join(found.split("/")[:depth]) for found in self._sorted)
            if globbed := [name for name in names if fnmatchcase(name, path.replace("**/", "*"))]:
                return [found for name in globbed for found in self._reach(search, name)]
        raise Gone(typed)

    def _is_searched(self, search: Search, path: str, folder: str) -> bool:
        is_hidden = search.program == "rg" and "/." in "/" + path.removeprefix(f"{folder}/")
        is_named = not search.names or any(
            fnmatchcase(posixpath.basename(path), name) for name in search.names
        )
        return is_named and not is_hidden and path not in self._ledger_files

    def count(self, search: Search, paths: Collection[str]) -> int:
        if search.program == "ls":
            return len(paths)
        key = search.program, search.flags, search.patterns, tuple(paths)
        if key not in self._counts:
            expression = _expression(*key[:3])
            counts = [
                len(expression.findall(data.removesuffix(b"\n"))) if data else 0
                for _, data in self.source.scan(key[3])
            ]
            if not counts and paths:
                raise CannotCheck("its file cannot be read")
            self._counts[key] = sum(map(bool, counts)) if "l" in search.flags else sum(counts)
        return self._counts[key]
