"""What counts as a row, and what a row says."""

import pytest

from tests.ledgers import (
    DONE,
    HEADER,
    NEXT,
    OPEN,
    OWED,
    THIS,
    TITLE,
    archive,
    ids,
    ledger,
    row,
    rules_of,
    snapshot,
)

CALM = ledger(row("A9", NEXT))
WIDE = "Urgency | Risk: Fix | Risk: No Fix | ROI | Blast Radius | Fix Effort | Status"
RATED = "🟡 HIGH | ⚪ Low | 🟢 Medium | 🟢 Good | ⚪ 1 file | Small"


def table(header, *rows):
    return f"{TITLE}| {header} |\n{'|---' * (header.count('|') + 1)}|\n" + "".join(
        f"| {one} |\n" for one in rows
    )


def indented(text, prefix):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


def test_an_entry_has_its_line_and_its_parts():
    (entry,) = snapshot(ledger(row("A1", status=f"{OPEN} seen twice"), A1="First.\n  Second.")).entries
    assert (entry.line, entry.id, entry.title) == (11, "A1", "Receipt A1 prints twice")
    assert (entry.target, entry.status, entry.note) == ("THIS", "open", "seen twice")
    assert entry.detail == "First.\n  Second."


@pytest.mark.parametrize(
    "text",
    [
        table(f"# | Target | Finding | {WIDE}", f"A1 | {THIS} | Till | {RATED} | {OPEN}"),
        table(f"# | Finding | {WIDE}", f"A1 | **{THIS} · Till** | {RATED} | {OPEN}"),
        table(f"# | Finding | {WIDE}", f"A1 | **{THIS}** · Till | {RATED} | {OPEN}"),
        table(f"# | Finding | {WIDE}", f"A1 | {THIS} - Till | {RATED} | {OPEN}"),
        table(f"# | Target | Finding | {WIDE} | Owner", f"A1 | {THIS} | Till | {RATED} | {OPEN} | Done"),
        table("ID | TARGET | **Finding** | Urg | Effort | Status", f"A1 | {THIS} | Till | MED | Sml | Open"),
    ],
)
def test_presets_and_spellings_read_alike(text):
    read = snapshot(text)
    assert [(entry.id, entry.title) for entry in read.blockers] == [("A1", "Till")]
    assert read.findings == []


def test_a_continuous_ledger_has_no_gate_until_now_is_listed():
    rows = (f"A1 | 🟢 NOW | Till | {RATED} | {OPEN}", f"A2 | 🟡 THIS WEEK | Scale | {RATED} | {OPEN}")
    text = table(f"# | Window | Finding | {WIDE}", *rows)
    assert snapshot(text).blockers == []
    gated = snapshot({"UNFORGET.md": text, ".github/shipledger.yml": "gate: {targets: [NOW]}"})
    assert ids(gated.blockers) == ["A1"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        *((name, name) for name in ("A1", "A48b", "MI-08", "QARE-12", "A135b-P2c", "A1.2", "17")),
        *(
            (name, "A1")
            for name in ("**A1**", "`A1`", "[A1](#a1)", "<a id='a1'></a>A1", "A1\u200b", "~~A1~~")
        ),
    ],
)
def test_ids(typed, read):
    assert ids(snapshot(ledger(row(typed))).blockers) == [read]


@pytest.mark.parametrize(
    ("target", "blocks"),
    [
        *(
            (text, True)
            for text in ("THIS", "🚢 this", "🔴 **THIS**", ":red_circle: THIS", "🔴\xa0THIS", "🔴THIS")
        ),
        *(
            (text, True)
            for text in ("~~🔵 NEXT~~ 🔴 THIS", "<!-- NEXT --> THIS", "🔴 TH&#73;S", "THIS (not NEXT)")
        ),
        *((text, False) for text in ("🚢+1 NEXT", "🔵 NEXT (was THIS)", "~~🔴 THIS~~ 🔵 NEXT", "🌫️ SOMEDAY")),
    ],
)
def test_only_the_leading_live_word_of_a_target_counts(target, blocks):
    read = snapshot(ledger(row("A1", target)))
    assert (bool(read.blockers), read.findings) == (blocks, [])


@pytest.mark.parametrize(
    "status",
    [
        DONE,
        f"✅ {DONE}",
        f"~~{OPEN}~~ {DONE}",
        f"<del>{OPEN}</del> {DONE}",
        f"Fixed: {DONE}",
        "@status:done-verified @verified:user",
        "`@status:done-verified` `@verified:code` Code-is-sufficient: it is a constant",
        "`@status:withdrawn` by design",
        f"{DONE}; was the last blocker",
        f"{DONE}; no longer a blocker",
        f"{DONE}; it is not a blocker now",
        f"{DONE} with an ad blocker on",
        f"{DONE}; old receipts still open correctly",
        f"{DONE}; not reopened since",
        f"{DONE}; works when the app is reopened",
        f"{DONE}; killed and reopened the app",
        f"{DONE}; the sheet can be reopened",
        "`@status:done-verified` `@verified:user` unverified accounts see a banner",
        *("Fixed, with a regression test", "Fixed 12/05", "Fixed, and it is still saving drafts"),
        "Fixed to check the total first",
        f"{DONE}; shows the unverified emails banner",
        "Fixed, no check pending",
        f"{DONE}; re-opened in May and re-closed in June",
        *("Fixed", "**Done**", "✅ Closed 2026-05-01", "Skipped", "withdrawn", "Fixed, nothing owed"),
    ],
)
def test_resolved(status):
    read = snapshot(ledger(row("A1", status=status)))
    assert (read.blockers, read.findings) == ([], [])


@pytest.mark.parametrize(
    ("status", "errors"),
    [
        *((text, []) for text in (OPEN, OWED, f"{OWED} not yet verified", "In Progress", "Deferred", "Open")),
        *(
            (text, [])
            for text in ("Fixed, device check owed", "done-unverified", "Fixed?", "Done except iPad")
        ),
        *((text, []) for text in ("Fixed in part", "Done: 2 of 5", "Fixed, awaiting QA", "Fixed → reverted")),
        *((text, []) for text in ("Fixed on iOS, Android still pending", "Fixed - needs a device test")),
        *((f"Fixed, {text}", []) for text in ("untested", "not tested on device", "needs to be verified")),
        *((f"Fixed, {text}", []) for text in ("waiting for QA", "not merged", "regressed", "to verify")),
        *((text, []) for text in ("Done 2/5 screens", "Done (80%)")),
        *((text, []) for text in ("Fixed → Open", "[ ] Fixed", "Fixed on iOS; Android still crashing")),
        *(
            (f"{DONE}; {text}", ["contradiction"])
            for text in (
                "reopened, not yet re-verified",
                "reopened, and needs to be fixed again",
                "after release QA reopened this",
                "still open only on iPad",
                "it hasn't been verified",
            )
        ),
        ("`@status:done-verified` `@verified:code` Code-is-sufficient: TBD", ["tier"]),
        ("Closed-source SDK blocks this", ["unknown-value"]),
        (f"{DONE}; still fails on iPad", ["contradiction"]),
        (f"~~{DONE}~~ {OPEN}", []),
        (f"~`@status:withdrawn`~ {OPEN}", []),
        (f"<!-- {DONE} --> {OPEN}", []),
        (f"{DONE} {OPEN}", ["contradiction"]),
        (f"will be {DONE}", ["contradiction"]),
        ("Open; not `@status:withdrawn`", ["contradiction"]),
        (f"{DONE}; re-opened", ["contradiction"]),
        (f"{DONE}; still a blocker", ["contradiction"]),
        (f"{DONE}; this is a release blocker", ["contradiction"]),
        (f"{DONE}; **still** broken", ["contradiction"]),
        (f"{DONE}; unverified on iPad", ["contradiction"]),
        ("Fixed, then reopened", ["contradiction"]),
        ("`@status:done-verified`", ["tier"]),
        ("`@status:done-verified` `@verified:session-claimed`", ["tier"]),
        ("`@status:done-verified` `@verified:code`", ["tier"]),
        ("`@status:done-verified` `@verified:code` Code-is-sufficient:", ["tier"]),
        ("`@status:done-verified` `@verified:vibes`", ["unknown-value"]),
        *(
            (text, ["unknown-value"])
            for text in ("`@status:closed`", "Not fixed", "Fixedish", "", "~~Fixed~~")
        ),
    ],
)
def test_unresolved(status, errors):
    read = snapshot(ledger(row("A1", status=status)))
    assert (ids(read.blockers), rules_of(read.findings)) == (["A1"], errors)


def test_a_code_note_may_stand_in_the_detail_block():
    status = "`@status:done-verified` `@verified:code`"
    read = snapshot(
        ledger(row("A1", status=status), A1="**CLOSED 2026-10-01: ok.**\n  Code-is-sufficient: a typo")
    )
    assert (read.blockers, read.findings) == ([], [])


@pytest.mark.parametrize(
    ("text", "rule", "cause"),
    [
        (f"{CALM}\n{row('A1')}\n", "broken-table", "a blank line"),
        (f"{CALM}<!-- todo -->\n{row('A1')}\n", "broken-table", "a comment"),
        (f"{CALM}<!-- todo --> {row('A1')}\n", "broken-table", "HTML"),
        (f"{CALM}\nSee below.\n{row('A1')}\n", "broken-table", "the text above"),
        (f"{CALM}    {row('A1')}\n", "broken-table", "indented"),
        (f"{CALM}\n### More\n\n{row('A1')}\n", "broken-table", "lack of a header"),
        (f"{CALM}\n### CSV row format migration\n\n{row('A1')}\n", "broken-table", "lack of a header"),
        (f"{CALM}\n### Export drops sample rows\n\n{row('A1')}\n", "broken-table", "lack of a header"),
        (f"{CALM}\n<details>\n{HEADER}{row('A1')}\n</details>\n", "broken-table", "inside HTML"),
        (f"{TITLE}{row('A1')}\n", "broken-table", "lack of a header"),
        (ledger(row("A1")).replace("|---|---|", "|---|", 1), "broken-table", "delimiter row 5"),
        (ledger(row("A1")).replace("---", "==="), "broken-table", "no valid delimiter"),
        (ledger(row("A1")).replace("|---|---|---|---|---|---|\n", ""), "broken-table", "no valid delimiter"),
        (ledger(row("A1")).replace("| # |", "# |"), "broken-table", "shows a heading"),
        (ledger(f"| {row('A1')}"), "cell-count", "7 cells"),
        (ledger(row("A1", title="a | b")), "cell-count", "7 cells"),
        (ledger(row("A1 | x", title="Till")), "cell-count", "7 cells"),
        (ledger(row("A1").replace("| Small ", "")), "cell-count", "5 cells"),
        (ledger(row("A1")).replace("Target", "Release"), "column-order", "renamed"),
        (ledger(row("A1")).replace("Status", "State"), "column-order", "renamed"),
    ],
)
def test_a_row_that_falls_out_still_blocks_and_the_break_is_named(text, rule, cause):
    read = snapshot(text)
    assert ids(read.blockers) == ["A1"]
    assert [(found.rule, cause in found.message) for found in read.findings if found.is_error] == [
        (rule, True)
    ]


@pytest.mark.parametrize(
    "more",
    [
        indented(f"{HEADER}{row('A1')}\n", "> "),
        "- A list\n\n" + indented(f"{HEADER}{row('A1')}\n", "  "),
        f"- A list\n  ```\n  never closed\n\n{HEADER}{row('A1')}\n",
        f"<details>\n<summary>More</summary>\n\n{HEADER}{row('A1')}\n\n</details>\n",
        f"<div>\n```\n</div>\n\n{HEADER}{row('A1')}\n",
        f"### Example row\n\n{HEADER}{row('A1')}\n",
        f"``` not `a` fence\n\n{HEADER}{row('A1')}\n",
    ],
)
def test_a_table_that_github_shows_counts_wherever_it_is(more):
    assert ids(snapshot(f"{CALM}\n{more}").blockers) == ["A1"]


@pytest.mark.parametrize(
    "more",
    [
        f"```\n{HEADER}{row('A1')}\n```\n",
        f"~~~~md\n~~~\n{row('A1')}\n~~~~\n",
        f"<!--\n\n{HEADER}{row('A1')}\n\n-->\n",
        f"- A sample\n\n  ```\n  {row('A1')}\n  ```\n",
        f"### Example row\n\n{row('A1')}\n",
        f"| Target | Meaning |\n|---|---|\n| {THIS} | Must ship |\n",
        f"| Target | Count | Meaning |\n|---|---|---|\n| {THIS} | 3 | Must ship |\n",
        "| # | Step | Status |\n|---|---|---|\n| 1 | This first | Open |\n",
        f"| ID | Target | Summary | Owner |\n|---|---|---|---|\n| A9 | {NEXT} | Receipts | web |\n",
        f"| Target | Open | Done | Total |\n|---|---|---|---|\n| {THIS} | 0 | 1 | 1 |\n",
        f"| Part | {THIS} | {NEXT} | 🟡 LATER | ⚪ SOMEDAY | All |\n{'|---' * 6}|\n"
        "| Audit | 0 | 1 | 0 | 0 | 1 |\n",
        f"| Target | Urgency | ROI | Status |\n|---|---|---|---|\n| {THIS} | 🟡 HIGH | 🟢 Good | {OPEN} |\n",
        f"| ID | From | To | Why |\n|---|---|---|---|\n| A9 | {THIS} | {NEXT} | Printing is off |\n",
        f"| ID | Target | Status |\n|---|---|---|\n| A9 | {NEXT} | open |\n",
        "| Step | What | When | Team |\n|---|---|---|---|\n| 1 | Tokens | now | web |\n",
        "| Option | Effort | Risk: Fix | ROI | Blast Radius |\n|---|---|---|---|---|\n"
        "| Patch | Small | Low | Good | 1 |\n",
        "| # | Step | Target | Status |\n|---|---|---|---|\n| 1 | Submit | 2026-12-10 | pending |\n",
        f"```\n## 3. Audit findings\n\n{HEADER}{row('A1')}\n```\n\n```text\nlog\n```\n",
        f"````\n## 3. Audit findings\n\n{HEADER}{row('A1')}\n```text\nlog\n```\n````\n",
        "Targets: 🔴 THIS | 🔵 NEXT | 🟡 LATER | ⚪ SOMEDAY\n",
        "```\n<<<<<<< ours\n```\n",
    ],
)
def test_samples_and_legends_are_not_rows(more):
    read = snapshot(f"{CALM}\n{more}")
    assert (ids(read.entries), read.findings) == (["A9"], [])


@pytest.mark.parametrize(
    "filler",
    [
        "| *(none yet)* | | | | | |",
        "| | | | | | |",
        "| — | — | — | — | — | — |",
        "Prose.",
        "| _(none)_ | | Nothing so far | | | |",
    ],
)
def test_placeholders_are_not_rows(filler):
    read = snapshot(ledger(filler))
    assert (read.entries, read.findings) == ([], [])


@pytest.mark.parametrize(("opener", "closer"), [("```", "```"), ("```text", "```"), ("<!--", "-->")])
def test_a_forgotten_closer_cannot_hide_a_section_quietly(opener, closer):
    section = f"## 4. User-reported\n\n{HEADER}{row('U1')}\n"
    findings = snapshot(f"{CALM}{opener}\nlog\n\n{section}\n{opener}\nlog\n{closer}\n").findings
    assert [(found.rule, found.line) for found in findings] == [("broken-table", 12)]


def test_a_promotion_by_arrow_is_pointed_out():
    [finding] = snapshot(ledger(row("A1", f"{NEXT} → {THIS}"))).findings
    assert (finding.is_error, "counts as NEXT" in finding.message) == (False, True)


@pytest.mark.parametrize("opener", ["```", "<!--"])
def test_an_unclosed_fence_or_comment_cannot_hide_rows_quietly(opener):
    findings = snapshot(f"{CALM}{opener}\n{row('A1')}\n").findings
    assert [(found.rule, found.line) for found in findings] == [("broken-table", 12)]


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        ("", "unreadable", "no ledger table"),
        ("# Notes\n\n- one\n", "unreadable", "no ledger table"),
        (CALM.replace("v2", "v3"), "unreadable", "format v3"),
        (
            ledger("<<<<<<< HEAD", row("A1"), "=======", ">>>>>>> topic"),
            "conflict-marker",
            "unfinished merge",
        ),
        (f"{CALM}\n{'> ' * 50}{row('A1')}\n", "unreadable", "limit of 20 levels"),
    ],
)
def test_unreadable(text, rule, words):
    (problem,) = snapshot(text).unreadable
    assert (problem.rule, words in problem.message) == (rule, True)


SAMPLE = ledger(row("A1"), row("A2", NEXT), row("A3", status=DONE), A2="Seen in `till/print.py`.")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SAMPLE,
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.rstrip("\n"),
        SAMPLE.replace("\n", "  \n"),
        SAMPLE.replace("🔴 ", "🔴\xa0").replace("| A", "|\xa0A").replace("** - ", "**\xa0-\xa0"),
        SAMPLE.replace(" | ", "   |\t").replace("|---", "| :-: "),
        SAMPLE.replace("| ", "|").replace(" |", "|"),
        SAMPLE.replace("** - ", "** — ").replace("Detail - ", "Detail — "),
        SAMPLE.replace("Target", "TARGET").replace("THIS", "This").replace(":open", ":Open"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    def result(text):
        read = snapshot(text)
        rows = [(one.line, one.id, one.title, one.target, one.state, one.detail) for one in read.entries]
        return rows, read.findings

    assert result(saved) == result(SAMPLE)


def registry(*ledgers, **settings):
    keys = "".join(f"| {key} | {value} |\n" for key, value in settings.items())
    paths = "".join(f"| x | {path} | child |\n" for path in ledgers)
    return (
        f"# Till\n\n<!-- unforget-registry:begin -->\n\n| key | value |\n|---|---|\n{keys}\n"
        f"| name | path | role |\n|---|---|---|\n{paths}\n<!-- unforget-registry:end -->\n"
    )


def test_discovery_finds_children_and_the_registrys_ledgers_but_not_other_peoples():
    blocked = ledger(row("A1"))
    files = dict.fromkeys(
        ["docs/UNFORGET.md", "docs/SITE-UNFORGET.md", "ops/debt.md", "app/Unforget.md"], blocked
    )
    ignored = {
        "node_modules/x/UNFORGET.md": blocked,
        "docs/UNFORGET-archive.md": archive(row("A0", status=DONE)),
        "docs/archive/UNFORGET.md": archive(row("A00", status=DONE)),
        "guide/unforget.md": f"# How we use the ledger\n\n```\n{blocked}```\n",
    }
    read = snapshot(files | ignored | {"docs/README.md": registry("../ops/debt.md", "/srv/till/UNFORGET.md")})
    assert set(read.ledgers) == set(files)
    assert ids(read.ledgers["docs/UNFORGET.md"].archived) == ["A0", "A00"]
    assert read.findings == []


@pytest.mark.parametrize(("path", "words"), [("gone.md", "not in"), ("../../UNFORGET.md", "outside")])
def test_a_ledger_that_the_registry_lists_must_be_there(path, words):
    (finding,) = snapshot({"UNFORGET.md": CALM, "README.md": registry(path)}).findings
    assert (finding.rule, finding.is_error, words in finding.message) == ("registry", True, True)


@pytest.mark.parametrize(("length", "severities"), [(50, []), (51, ["warning"]), (201, ["error"])])
def test_the_registry_sets_the_budget_and_tokens_are_free(length, severities):
    text = ledger(row("A1", status=f"{OPEN} {'x' * length}"))
    findings = snapshot({"UNFORGET.md": text, "README.md": registry(row_char_budget=50)}).findings
    assert [finding.severity for finding in findings] == severities


@pytest.mark.parametrize(
    ("text", "cites"),
    [
        *(
            (text, True)
            for text in ("in `till/print.py`", "at Printer.swift:88", "see (a/b.tsx).", "x/y.zig:4")
        ),
        *(
            (text, False)
            for text in ("Node.js 22", "https://example.com/a.js", "~/plans/a.py", "docs/plan.md")
        ),
        *((text, False) for text in ("e.g. 1.2", "on example.com:8080", "the .js files")),
    ],
)
def test_only_a_source_file_calls_for_a_recipe(text, cites):
    assert rules_of(snapshot(ledger(row("A1"), A1=text)).findings) == ["stale-recipe"] * cites


def test_spawn_links_reach_other_ledgers_and_the_archive():
    files = {
        "UNFORGET.md": ledger(row("A2"), A2="Spawned-from: A1. Spawns: MI-1"),
        "UNFORGET-archive.md": archive(row("A1", status=DONE)),
        "MI-UNFORGET.md": ledger(row("MI-1"), **{"MI-1": "Spawned-from: A2"}),
    }
    assert snapshot(files).findings == []


@pytest.mark.parametrize(
    "more",
    [
        f"| ID | Target | Issue | State |\n|---|---|---|---|\n| A1 | {THIS} | Crash | Open |\n",
        f"| A1 | {THIS} | Crash | Open |\n",
        f"| ID | Target | Finding |\n|---|---|---|\n| A1 | {THIS} | Crash |\n",
        f"<table>\n<tr><td>A1</td><td>{THIS}</td>\n<td>Crash</td><td>Open</td></tr>\n</table>\n",
    ],
)
def test_an_id_and_a_target_make_a_row_in_any_kind_of_table(more):
    read = snapshot(f"{CALM}\n{more}")
    assert ids(read.blockers) == ["A1"]
    assert any(finding.is_error for finding in read.findings)


def test_a_glob_finds_a_ledger_of_any_name():
    files = {
        "docs/debt.md": ledger(row("A1")),
        "docs/debt-archive.md": archive(),
        "docs/guide.md": "# Guide\n",
    }
    assert list(snapshot(files | {".github/shipledger.yml": "ledgers: ['docs/*.md']"}).ledgers) == [
        "docs/debt.md"
    ]
