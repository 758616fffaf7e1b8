"""Every blocker that GitHub's own parser would show in a table is one that we count."""

import random
from html.parser import HTMLParser

import cmarkgfm
import pytest

from tests.ledgers import DONE, HEADER, NEXT, OPEN, THIS, TITLE, row, snapshot

NOISE = [
    *(
        "",
        "",
        "",
        "Prose.",
        "## Heading",
        "### Example row",
        "### Detail - Audit findings",
        "---",
        "===",
        "***",
    ),
    *("```", "````", "~~~", "``` a`b", "  ```", "    ```", "<!--", "-->", "<!-- x -->", "a <!--", "<!-->"),
    *(
        "<div>",
        "</div>",
        "<details>",
        "<span>",
        "<pre>",
        "</pre>",
        "<?x",
        "?>",
        "<br>",
        "<script>",
        "</script>",
    ),
    *(
        "- item",
        "- ```",
        "1. item",
        "2. item",
        "-",
        "> quote",
        ">",
        "> ```",
        "- **A1** - text",
        "[a]: b",
        "\tcode",
    ),
]
PREFIXES = ["", "", "", "", " ", "  ", "   ", "    ", "> ", ">", "> > ", "  > ", "\t"]


class Tables(HTMLParser):
    def __init__(self):
        super().__init__()
        self.rows, self.header, self._cells, self._inside = [], [], [], False

    def handle_starttag(self, tag, attrs):
        if tag == "tr":
            self._cells = []
        elif tag in ("td", "th"):
            self._cells.append("")
            self._inside = True

    def handle_endtag(self, tag):
        self._inside &= tag not in ("td", "th")
        if tag == "thead":
            self.header = self.rows.pop()[1]
        elif tag == "tr":
            self.rows.append((self.header, self._cells))

    def handle_data(self, data):
        if self._inside:
            self._cells[-1] += data


def shown_blockers(text):
    tables = Tables()
    tables.feed(cmarkgfm.github_flavored_markdown_to_html(text))
    named = (dict(zip(header, cells, strict=False)) for header, cells in tables.rows)
    return {one["#"] for one in named if one.get("Target") == THIS and one.get("Status") == "@status:open"}


def generated(rng):
    lines, number = [TITLE], 0
    for _ in range(rng.randint(1, 4)):
        prefix = rng.choice(PREFIXES)
        lines += [rng.choice([prefix, ""]) + rng.choice(NOISE) for _ in range(rng.randint(0, 4))]
        body = HEADER.splitlines()
        for _ in range(rng.randint(1, 3)):
            number += 1
            title = rng.choice(["Plain", r"a \| b", r"`a \\| b`", "<!-- x", "a --> b", "```", "~~a", "<b>"])
            line = row(f"A{number}", rng.choice([THIS, THIS, NEXT]), rng.choice([OPEN, OPEN, DONE]), title)
            body.append(rng.choice([line, line, line[2:], line[:-2], f"{line} extra |", f" {line}"]))
            body += [rng.choice(NOISE)] * (rng.random() < 0.15)
        first = rng.choice(["- ", "1. "]) if prefix in ("  ", "   ") and rng.random() < 0.3 else prefix
        lines += [first + body[0], *(prefix + line for line in body[1:])]
    return "\n".join(lines) + "\n"


def missed(seed):
    text = generated(random.Random(seed))
    shown = shown_blockers(text)
    return shown, shown - {entry.id for entry in snapshot(text).blockers}, text


@pytest.mark.parametrize("first_seed", range(0, 4000, 1000))
def test_no_blocker_that_github_shows_is_missed(first_seed):
    total = 0
    for seed in range(first_seed, first_seed + 1000):
        shown, unseen, text = missed(seed)
        assert not unseen, f"seed {seed}:\n{text}"
        total += len(shown)
    assert total > 300
