"""A proposed edit as a unified diff for the terminal."""

from collections.abc import Iterator

from click import style

from shipledger.line_merge import hunks
from shipledger.markdown import clean
from shipledger.render.terminal import safe

_CONTEXT = 2


def diff(path: str, before: str, after: str) -> Iterator[str]:
    old, new = (clean(text).removesuffix("\n").split("\n") if text else [] for text in (before, after))
    yield style(f"--- {f'a/{safe(path)}' if before else '/dev/null'}\n+++ b/{safe(path)}", bold=True)
    groups: list[list[tuple[int, int, list[str]]]] = []
    for hunk in hunks(old, new):
        if not groups or hunk[0] - groups[-1][-1][1] > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    shift = 0
    for group in groups:
        first, last = max(group[0][0] - _CONTEXT, 0), min(group[-1][1] + _CONTEXT, len(old))
        grown = sum(len(lines) - (end - start) for start, end, lines in group)
        yield style(
            f"@@ -{first + bool(old)},{last - first} +{first + shift + 1},{last - first + grown} @@",
            fg="cyan",
        )
        for start, end, lines in group:
            yield from (f" {safe(line)}" for line in old[first:start])
            yield from (style(f"-{safe(line)}", fg="red") for line in old[start:end])
            yield from (style(f"+{safe(line)}", fg="green") for line in lines)
            first = end
        yield from (f" {safe(line)}" for line in old[first:last])
        shift += grown
