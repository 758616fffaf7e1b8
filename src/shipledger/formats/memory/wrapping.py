"""Lines of at most 100 columns."""

import re
from collections.abc import Iterator
from unicodedata import normalize

WIDTH = 100

_LEAD = re.compile(r"( *+(?:> ?)*+)((?:[-*+]|\d{1,9}[.)]) ++(?:\[[ xX]\] )?)?")
_WORD = re.compile(r"(?:`[^`]{1,300}+`|\[[^\[\]]{1,300}+\]\(|[^ \t])++")
# At the start of a line, these would open a list, a heading, a quote or some other block.
_OPENER = re.compile(r"[-+#>=<|]|\*+$|\d{1,9}[.)]$|```|~~~")
_NEVER_WRAPPED = re.compile(r" {4}|\t| *+(?:[#|]|<!--)")


def width(text: str) -> int:
    return len(text if text.isascii() else normalize("NFC", text))


def is_too_long(line: str) -> bool:
    if len(line) <= WIDTH or width(line.rstrip()) <= WIDTH or _NEVER_WRAPPED.match(line):
        return False
    words = _words(line[len(_lead(line)[0]) :])
    return bool(next(words, "") and next(words, ""))


def wrap(line: str) -> list[str]:
    """Code spans and links stay whole, and a bullet's later lines are indented."""
    if not is_too_long(line):
        return [line]
    first, later = _lead(line)
    lines: list[str] = []
    for word in _words(line[len(first) :]):
        if lines and width(lines[-1]) + 1 + width(word) <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append((later if lines else first) + word)
    return lines


def _lead(line: str) -> tuple[str, str]:
    lead = _LEAD.match(line)
    assert lead
    return lead[0], lead[1] + "  " * bool(lead[2])


def _words(text: str) -> Iterator[str]:
    start = stop = 0
    for found in _WORD.finditer(text):
        if stop and not _OPENER.match(found[0]):
            yield text[start:stop]
            start = found.start()
        stop = found.end()
    yield text[start:stop]
