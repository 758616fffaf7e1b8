"""A table line as it is typed, cut so that one cell can change and the rest stay."""

import re
from collections.abc import Sequence

from shipledger.formats.lines import one_line
from shipledger.formats.unforget.columns import split_row

_MARGIN = re.compile(r"[\s>]*\|?")


class RowText:
    def __init__(self, line: str) -> None:
        self.left = _MARGIN.match(line)[0]  # type: ignore[index]  # It matches any text.
        self.cells = split_row("|" + line[len(self.left) :])
        self.right = line[len(self.left) + len("|".join(self.cells)) :]

    def __str__(self) -> str:
        return self.left + "|".join(self.cells) + self.right

    @property
    def is_aligned(self) -> bool:
        return any(cell.endswith("  ") and cell.strip() for cell in self.cells)

    def put(self, place: int, text: str) -> None:
        self.cells[place] = padded(text, self.cells[place], self.is_aligned)

    def like(self, texts: Sequence[str]) -> str:
        """A new row in this one's style."""
        cells = (padded(text, cell, self.is_aligned) for text, cell in zip(texts, self.cells, strict=True))
        return self.left + "|".join(cells) + self.right


def margins(cell: str) -> tuple[str, str, str]:
    text = cell.strip()
    left = cell[: len(cell) - len(cell.lstrip())] if text else cell[:1]
    return left, text, cell[len(left) + len(text) :]


def padded(text: str, old: str, is_aligned: bool) -> str:
    left, was, right = margins(old)
    # A backslash against the next pipe would escape it.
    gap = (right if was else left)[:1] or (" " if text.endswith("\\") or not text else "")
    return left + text + gap + " " * (_width(was + right) - _width(text + gap) if is_aligned else 0)


def _width(text: str) -> int:
    from unicodedata import east_asian_width

    return len(text) + sum(
        east_asian_width(character) == "W" for character in text if not character.isascii()
    )


def cell_text(text: str) -> str:
    """Users' text, made to stay in its cell."""
    return one_line(text).replace("|", "\\|")


def headline(text: str, limit: int) -> str:
    """The first clause, or as much of it as fits, cut where it breaks no markup."""
    if len(text) <= limit:
        return text
    clause = re.match(rf"(.{{20,{max(limit, 21)}}}?)(?:[.;:]| [—–-]) ", text)
    cut = clause[1] if clause else text[: limit + 1].rpartition(" ")[0] or text[:limit]
    for mark in ("`", "**", "~~"):
        if cut.count(mark) % 2:
            cut = cut.rpartition(mark)[0]
    cut = re.sub(r"\[[^\]]*$|<[^>]*$", "", cut).rstrip(" \\,")
    return cut if clause and cut == clause[1] else f"{cut}…"
