"""What reviewers read, and that ledger text can do nothing there."""

import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from shipledger.policy.mirror import Plan, assumed_preview
from shipledger.render import annotations, comment, inert, terminal
from shipledger.render.links import Links
from tests.ledgers import DONE, NEXT, ledger, row

LINKS = Links("https://example.test/acme/demo", "main", "abc123", {"UNFORGET.md"})
BLOB = "https://example.test/acme/demo/blob/abc123/UNFORGET.md?plain=1#L"


def test_the_whole_comment(judged):
    base = ledger(row("A1"), row("A2"), row("A3"))
    head = ledger(
        row("A1", status=DONE),
        row("A2", NEXT),
        row("A3"),
        row("A4", NEXT).replace("Small", "Huge"),
        A2="Printing is off.",
    )
    judgement = judged(base, head)
    assert comment.comment(judgement, assumed_preview(judgement.comparison), LINKS) == (
        f"""<!-- shipledger:comment v1 -->
### ✅ Passes: it moves A1 and A2 forward; 1 blocker left before the release

**In this change**

- [**A1**]({BLOB}11) resolved on device: Receipt A1 prints twice
  > “checked on the kiosk”
- [**A2**]({BLOB}12) demoted from THIS to NEXT: Receipt A2 prints twice
  > “Printing is off.”
- [**A4**]({BLOB}14) added: Receipt A4 prints twice

**New warnings**

- ⚠️ [`UNFORGET.md:14`]({BLOB}14) A4 has "Huge" for Fix Effort, which is not on its scale. \
Use Trivial, Small, Medium or Large. (`unknown-rating`)

**Blockers left**

- [**A3**]({BLOB}13) Receipt A3 prints twice

**On merge, the mirror will**

- close the issue for A1 as completed
- close the issue for A2 as not planned"""
    )


def test_a_clean_unrelated_change_is_no_news(judged):
    calm = ledger(row("A1", NEXT))
    assert not comment.has_news(judged(calm, calm), Plan())
    assert "no longer applies" in comment.comment(judged(calm, calm), Plan(), LINKS)


def test_a_removed_blocker_is_linked_on_the_base(judged):
    text = comment.summary(judged(ledger(row("A1")), ledger()), Plan(), LINKS)
    assert "/blob/main/UNFORGET.md?plain=1#L11" in text
    assert "abc123" not in text


def test_blockers_are_the_last_to_be_cut(judged):
    blockers = [row(f"A{n}", title="領収書" * 20) for n in range(1, 101)]
    faulty = [row(f"A{n}", "SOON") for n in range(101, 2101)]
    text = comment.comment(judged(ledger(*blockers), ledger(*blockers, *faulty)), Plan(), LINKS)
    assert len(text.encode()) < 65_535
    assert text.count("領収書" * 20) == 100
    shown = text.count("(`unknown-value`)")
    assert shown > 0
    assert f"and {2000 - shown} more" in text


PIECES = [
    *(
        "@octo",
        "@",
        "octo",
        "#12",
        "#",
        "12",
        "GH-12",
        "fixes ",
        "a/b#3",
        "&#64;",
        "&commat;",
        "\\",
        " ",
        "\n",
        "\r",
    ),
    *(
        "`",
        "``",
        "```",
        "*",
        "**",
        "_",
        "~~",
        "~~~",
        "|",
        "[",
        "](",
        ")",
        "![",
        "javascript:x",
        "https://example.test/a",
    ),
    *(
        "<!--",
        "-->",
        "<!-- shipledger:issue v1 -->",
        "<b>",
        "<img src=x>",
        "<",
        ">",
        "# ",
        "- ",
        "$",
        "::error::",
        "##[",
    ),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(hostile)
def test_ledger_text_stays_text_in_markdown(text):
    page = (
        f"- x {inert.inline(text)} x\n\n| a |\n|---|\n| {inert.cell(text)} x |\n\n{inert.quoted(text)}\n\nEnd"
    )
    html = cmarkgfm.github_flavored_markdown_to_html(page, options=Options.CMARK_OPT_UNSAFE)
    ours = {"ul", "li", "p", "table", "thead", "tbody", "tr", "th", "td", "blockquote", "br"}
    assert set(re.findall(r"<([\w!-]+)", html)) <= ours | {"strong", "em", "del", "code", "a"}
    assert all(link.startswith("https://example.test/") for link in re.findall(r'href="([^"]*)', html))
    assert not re.search(r"@\w|#\d|GH-\d", re.sub(r"(?s)<(code|a)\b.*?</\1>", "", html))
    assert html.endswith("<p>End</p>\n")
    assert " x</td>" in html or ">x</td>" in html
    assert "<!-- shipledger" not in page


@settings(derandomize=True, max_examples=300, deadline=None)
@given(hostile)
def test_ledger_text_stays_text_in_logs_and_titles(text):
    line = terminal.safe(f"{text}\x1b[2J")
    assert not re.search(r"[\n\r\x1b]|^\s*::|##\[", line)
    assert not re.search(r"[\n\r]|##\[", annotations.command("error", text, file=text))
    assert not re.search(r"[\n\r]|@\w|#\d", re.sub(r"https://\S+", "", inert.title(text, 200)))


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("**Bold** `a <b> @c` snake_case", "**Bold** `a <b> @c` snake_case"),
        ("see https://example.test/@a/b_c#1.", "see <https://example.test/@a/b_c#1>."),
        ("[docs](https://example.test/x)", "docs (<https://example.test/x>)"),
    ],
)
def test_harmless_markup_survives(text, written):
    assert inert.inline(text) == written
