"""Line edits to a text. Every byte that is not edited stays, line ends and byte-order mark included."""

import re
from collections import defaultdict
from collections.abc import Iterable

_LINE_END = re.compile(r"(\r\n|\r|\n)")


class Draft:
    """Lines are always numbered as in the original, from 1, however many edits are made."""

    def __init__(self, text: str) -> None:
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        body = text.removeprefix("\ufeff")
        if "\r" in body:
            parts = _LINE_END.split(body)
            self._lines, self._ends = parts[::2], parts[1::2]
        else:
            self._lines = body.split("\n")
            self._ends = ["\n"] * (len(self._lines) - 1)
        self._newline = self._ends[0] if self._ends else "\n"
        self._is_ended = not self._lines[-1]
        if self._is_ended:
            self._lines.pop()
        else:
            self._ends.append(self._newline)
        self._deleted: set[int] = set()
        self._inserted: dict[int, list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, line: int) -> str:
        return self._lines[line - 1] if 0 < line <= len(self._lines) else ""

    def __setitem__(self, line: int, text: str) -> None:
        self._lines[line - 1] = text

    def delete(self, first: int, last: int | None = None) -> None:
        self._deleted.update(range(first, (last or first) + 1))

    def insert_after(self, line: int, texts: Iterable[str]) -> list[str]:
        """Returns all that is to follow this line, which may still be changed."""
        self._inserted[line] += texts
        return self._inserted[line]

    @property
    def text(self) -> str:
        parts = [part for text in self._inserted.get(0, ()) for part in (text, self._newline)]
        for line, (text, end) in enumerate(zip(self._lines, self._ends, strict=True), 1):
            if line not in self._deleted:
                parts += (text, end)
            if line in self._inserted:
                parts += (part for added in self._inserted[line] for part in (added, end))
        return self._mark + "".join(parts if self._is_ended else parts[:-1])
