"""The rules' manual, which is the markdown files in this folder.

An entry is `## rule-id`, a paragraph, then `Bad:` and `Good:`, each followed by fenced files whose info
string is `LANGUAGE PATH`. For a rule on changes `Base:` comes first, and the other two are laid over it.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_PART = re.compile(
    r"^(?P<fence>`{3,})\S+ (?P<path>[^\n]+)\n(?P<file>.*?)^(?P=fence)$"
    r"|^## (?P<rule>\S+)$|^(?P<example>Base|Bad|Good):$|^(?P<line>[^\n]+)",
    re.M | re.S,
)


class Explanation(NamedTuple):
    page: str
    lines: list[str]
    examples: dict[str, dict[str, str]]  # Under Base, Bad and Good: each file's text.

    @property
    def text(self) -> str:
        return " ".join(self.lines)


@cache
def manual() -> dict[str, Explanation]:
    entries: dict[str, Explanation] = {}
    for page in sorted(Path(__file__).parent.glob("*.md")):
        entry = Explanation(page.name, [], {})  # Takes the page's own introduction.
        files: dict[str, str] = {}
        for part in _PART.finditer(page.read_text("utf-8")):
            if part["rule"]:
                entry = entries[part["rule"]] = Explanation(page.name, [], {})
            elif part["example"]:
                files = entry.examples[part["example"]] = {}
            elif part["path"]:
                files[part["path"]] = part["file"]
            else:
                entry.lines.append(part["line"])
    return entries
