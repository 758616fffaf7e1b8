import pytest

from tests.formats.samples import (
    INDEX,
    LOG,
    MANIFEST,
    RESEARCHES,
    SESSION,
    checked,
    errors,
    found,
    opted_in,
    research,
)
from tests.ledgers import ids, shipledger, snapshot, write

QUESTION = "- OQ-1 — Do consoles allow cloud slots?"
GATED = opted_in(f"{RESEARCHES}/*")
SAID = {
    LOG: "> Keep **three** slots, and don’t\n> ever ask before saving.\n\n> The key is hunter2, for now.\n"
}


@pytest.mark.parametrize(
    ("summary", "names"),
    [
        ("Constraints: `C-1` — no threads; `C-2` — 1 MB\nRisks: RISK-1: loss", "C-1 C-2 RISK-1"),
        ("Constraints: C-1 no threads · C-2 under 1 MB", "C-1 C-2"),
        ("**Решения:**\n- **DEC-1**: local, see\n  OQ-1 for more\n1. DEC-2 (rev.2) - cloud", "DEC-1 DEC-2"),
        ("Requirements: `REQ-1` — one.\n`REQ-2` — two, unlike\nREQ-1 above.", "REQ-1 REQ-2"),
        (f"Open questions:\n{QUESTION}\nSuccess signals:\n- OQ-1: settled\nNext step: OQ-1 — ask", "OQ-1"),
        ("Requirements:\n- REQ-1 — one\nDecisions:\n- DEC-1 — two\n  - REQ-1: met by this", "REQ-1 DEC-1"),
        ("| ID | Text |\n|---|---|\n| RISK-1 | loss |\n```\n- RISK-1 — sample\n```", "RISK-1"),
        ("Open questions:\n- OQ-1a — Which slot?\n- OQ-1b — How big?; OQ-2 — When?", "OQ-1a OQ-1b OQ-2"),
        ("Open questions:\n- `OQ-1.1` — Which slot?\n- OQ-1.2. How big?", "OQ-1.1 OQ-1.2"),
    ],
)
def test_items_have_no_fixed_shape(summary, names):
    files = research(summary)
    assert (ids(snapshot(files).entries), errors(files)) == (names.split(), [])


@pytest.mark.parametrize(
    "files",
    [
        research(f"{QUESTION}\n{QUESTION}"),
        research(f"{QUESTION}\nNext step: ask.\n- OQ-1: Again?"),
        research("Decisions: DEC-1 — local; DEC-1 — cloud"),
        research("") | {f"{RESEARCHES}/saves/ADR-0001-{name}.md": "Status: accepted" for name in "ab"},
    ],
)
def test_an_id_defined_twice(files):
    assert errors(files) == ["duplicate-id"]


def test_ids_belong_to_their_folder_and_may_head_a_finding():
    files = research(QUESTION, findings="### OQ-1\nNobody knows.")
    files |= research(QUESTION, path=f"{RESEARCHES}/other/RESEARCH.md")
    assert (ids(snapshot(files).entries), errors(files)) == (["OQ-1", "OQ-1"], [])


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ("OQ-1 — How are conflicts resolved?", True),
        ("OQ-1 — Which state wins: `closed` or `open`?", True),
        ("OQ-1 — Choose between `open` and `closed`.", True),
        ("OQ-1 — Which slot? Must be answered before release.", True),
        ("OQ-1 — Which slot? Superseded by `REQ-3`.", False),
        ("OQ-1 (superseded by REQ-3) — Which slot?", False),
        ("OQ-1 — [withdrawn] Which slot?", False),
        ("OQ-1 — Which slot? **Answered**: the last.", False),
        ("~~OQ-1 — Какой слот?~~", False),
    ],
)
def test_a_question_is_open_until_it_is_marked(text, is_open):
    read = snapshot(research(f"- {text}") | GATED)
    assert (ids(read.entries), bool(read.blockers)) == (["OQ-1"], is_open)


def test_only_active_research_has_open_questions():
    assert not snapshot(research(QUESTION, header="Lifecycle: paused\n") | GATED).blockers
    archived = research(QUESTION, path=".unikit/code/archive/researches/saves/RESEARCH.md")
    assert [one.status for one in snapshot(archived).entries] == ["archived"]


@pytest.mark.parametrize(
    "shelved",
    [
        {"header": "Lifecycle: paused\n"},
        {"header": "Lifecycle: superseded\n"},
        {"path": ".unikit/code/archive/researches/saves/RESEARCH.md"},
    ],
)
def test_shelving_a_gated_question_takes_a_reason(judged, shelved):
    gated = opted_in(".unikit/code/*")
    base = research(QUESTION) | gated
    [finding] = judged(base, research(QUESTION, **shelved) | gated).errors
    assert (finding.rule, "in a new session" in finding.fix) == ("demotion-reason", True)
    sessions = f"{SESSION}\n\n### 2026-03-03 09:00 — Consoles are out of scope"
    explained = judged(base, research(QUESTION, sessions, **shelved) | gated)
    [change] = explained.comparison.changes
    assert (explained.verdict, change.words) == ("pass", "2026-03-03 09:00 — Consoles are out of scope")


def test_research_that_is_not_gated_is_paused_freely(judged):
    assert judged(research(QUESTION), research(QUESTION, header="Lifecycle: paused\n")).verdict == "pass"


@pytest.mark.parametrize("side", ["start", "end"])
def test_broken_markers_hide_no_question(side):
    files = {MANIFEST: research(QUESTION)[MANIFEST].replace(f"summary:{side}", "summary")} | GATED
    assert (ids(snapshot(files).blockers), errors(files)) == (["OQ-1"], ["research-markers"])


@pytest.mark.parametrize(
    ("text", "is_sound"),
    [
        ('"keep three slots, and don\'t ever ask" (`SOURCE.md:9-9`): the "slot list" stays', True),
        ("«three slots […] before saving» (`SOURCE.md:1-2`)", True),
        ('`inferred` "autosave" is on', True),
        ('"five slots" (`docs/brief.md:3`)', True),
        ('"five slots" · "three slots" (`SOURCE.md:1-1`)', False),
        ('"three slots" (`SOURCE.md:1-1`) · “always ask” (`SOURCE.md:2-2`)', False),
        ('`stated` "three slots […] after saving"', False),
    ],
)
def test_quotations(text, is_sound):
    assert errors(research(f"- REQ-1 — {text}") | SAID) == ([] if is_sound else ["requirement-quotation"])


@pytest.mark.parametrize(
    ("summary", "is_sound"),
    [
        ("- REQ-1 — One slot (`diverges`, DEC-1)\n- DEC-1 — Storage is capped.", True),
        ("- REQ-1 — Warn when the copy diverges from the disk.", True),
        ("- REQ-1 — One slot (`diverges`, DEC-2)\n- DEC-1 — Use JSON.", False),
        ("- REQ-1 — One slot (diverges)\n- DEC-1 — For REQ-1. Superseded.", False),
    ],
)
def test_diverges(summary, is_sound):
    assert errors(research(summary)) == ([] if is_sound else ["diverges-undecided"])


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        (research(QUESTION, f"{SESSION}\n\n### 2026-03-03 09:00 — More"), []),
        (research(QUESTION, f"### 2026-03-03 09:00 — More\n\n{SESSION}"), ["log-rewritten"]),
        (research(QUESTION, SESSION.replace("cheap", "dear")), ["log-rewritten"]),
        ({LOG: SAID[LOG].replace("\n> ever", " ever").replace("\n", "\r\n")}, []),
        ({LOG: SAID[LOG].replace("hunter2, for now.", "[…], for now.\n\nA secret was cut.")}, []),
        ({LOG: SAID[LOG].partition("\n\n")[0]}, ["log-rewritten"]),
        ({LOG: None}, ["log-rewritten"]),
        (research(""), ["id-dropped"]),
        (research("", findings=QUESTION), ["id-dropped"]),
        (research("", f"{SESSION}\n- OQ-1 is a finding only", findings=QUESTION), []),
        (research("- OQ-1 — Do all consoles allow slots in the cloud?"), []),
        (research("- OQ-1 — Which font suits the menu?"), ["id-reused"]),
        (research("- OQ-1 — Is remote storage permitted?", f"{SESSION}\n- OQ-1 reworded"), []),
    ],
)
def test_changes(tmp_path, change, rules):
    assert checked(tmp_path, research(QUESTION) | SAID, change) == rules


def test_an_archived_folder_is_still_the_same_research(tmp_path):
    moved = ".unikit/code/archive/researches/saves/RESEARCH.md"
    assert (
        checked(tmp_path / "a", research(QUESTION), {MANIFEST: None} | research(QUESTION, path=moved)) == []
    )
    assert checked(tmp_path / "b", research(QUESTION), {MANIFEST: None} | research("", path=moved)) == [
        "id-dropped"
    ]


def test_an_artifact_link_may_not_leave_the_folder():
    table = "\n| A | Why |\n|---|---|\n| [x](../../../../../etc/passwd) | a |\n| [y](gone.md) | b |\n"
    text = "<!-- unikit:research-mode:ultra -->\n" + research("", header=table)[MANIFEST]
    messages = [one.message for one in snapshot({MANIFEST: text}).findings if one.rule == "artifact-index"]
    assert [message.rpartition('" ')[2] for message in messages] == [
        "is outside this folder.",
        "does not exist.",
    ]


CARDS = "# Ours\n\n---\n\n### Gone\n- **Path**: `gone/`\n\nKept.\n"
TABLE = "# Ours\n\n<!-- unikit:research-index:2 -->\n\n| Research | Updated |\n|---|---|\n\nKept.\n"


@pytest.mark.parametrize(
    ("index", "wanted"),
    [
        (CARDS, "- **Path**: `new (2)/`\r\n- **Target**: SYS-[a|b]\r\n\r\n---\r\n"),
        (
            TABLE,
            "(new%20%282%29/RESEARCH.md) | 2026-04-01 09:00 | in-progress | active | Where saves go. "
            "| SYS-\\[a\\|b\\] |",
        ),
    ],
    ids=["cards", "table"],
)
def test_fix_renders_the_index_in_its_own_form(tmp_path, index, wanted):
    path = f"{RESEARCHES}/new (2)/RESEARCH.md"
    files = research("") | research("", header="Target: SYS-[a|b]\n", path=path, updated="2026-04-01 09:00")
    files[INDEX] = index.replace("\n", "\r\n")
    assert found(files) == ["research-index"]
    assert shipledger("fix", "--ledger", write(tmp_path, files)).code == 0
    text = (tmp_path / INDEX).read_bytes().decode()
    assert text.startswith("# Ours\r\n") and text.endswith("\r\n\r\nKept.\r\n")
    assert text.index(wanted) < text.rindex("saves/")
    assert found(files | {INDEX: text}) == []
    assert shipledger("fix", "--ledger", tmp_path, "--format", "json").json["files"] == []


@pytest.mark.parametrize(
    ("index", "own"),
    [
        (
            "### Saves\n- **Updated**: never\n- **Team**: web,\n  and art\n"
            "- **Summary**: Where saves go.\n  Legal goes first.\n- **Path**: `saves/`\n",
            ["- **Team**: web,\n  and art\n", "Legal goes first."],
        ),
        (
            "| Research | Team | Updated | Status | Lifecycle | Summary | Target |\n"
            "|---|---|---|---|---|---|---|\n"
            "| [Saves](saves/RESEARCH.md) (on hold) | web | never | | | | |\n"
            "| [Maps](https://example.com/maps/) | art | | | | In the wiki | |\n",
            ["| Research | Team |", "(on hold) | web | 2026", "| art | | | | In the wiki | |"],
        ),
    ],
    ids=["cards", "table"],
)
def test_fix_keeps_what_people_added_to_the_index(tmp_path, index, own):
    files = research("") | {INDEX: index}
    assert shipledger("fix", "--ledger", write(tmp_path, files)).code == 0
    text = (tmp_path / INDEX).read_text()
    assert ("never" in text, [words for words in own if words not in text]) == (False, [])
    assert found(files | {INDEX: text}) == []


@pytest.mark.parametrize(
    "summary",
    [
        "Risks:\n- RISK-1 — Slots fill up.\nOpen questions (blocking): OQ-1 — Which slot?",
        "Open questions: one is left; OQ-1 — Which slot?",
        "Open questions:\n- [blocking] OQ-1 — Which slot?",
        "Open questions:\n- ❓ `OQ-1` Which slot?",
        "Open questions:\n  - Blocking: OQ-1 — Which slot?",
        "Open questions:\n- OQ\u20111 — Which slot?",
        "Open questions: OQ-1",
        "Open questions:\n- Which slot? (OQ-1)",
        "Open questions:\n- OQ-1 — ~~Which slot?~~ Which slot on consoles?",
        "Open questions:\n- OQ-1 — Which slot? Answered: partially, consoles are unknown.",
        "Open questions: OQ-2 — Which disk? (answered); OQ-1 — Which slot?",
        "Open questions:\n- OQ-1 — ~~Redis~~ or Postgres?",
        "Open questions:\n- OQ-1 — **Closed** beta or public?",
        "Open questions:\n- OQ-1 — Do we show old tickets (closed)?",
        "Open questions:\n- OQ-1 — Is it open | closed | both?",
        "Open questions:\n- OQ-1 — Which slot? Answered: not yet",
        "Open questions:\n- OQ-1 — Which slot? Resolved: no",
        "Open questions:\n- OQ-1 — Which slot? ~~(resolved)~~",
        "Open questions:\n- OQ-1 — Which slot? (resolved) Reopened: it is full.",
    ],
)
def test_no_way_of_writing_a_question_hides_it(summary):
    assert ids(snapshot(research(summary) | GATED).blockers) == ["OQ-1"]


@pytest.mark.parametrize(
    "summary",
    [
        "Decisions:\n- DEC-1 — Three slots, which settles OQ-1.\nOpen questions: none",
        "Open questions: none, as DEC-1 settles OQ-1 for good.",
        "Open questions:\n- OQ-1 — Is a fourth slot needed? Answered: no",
        "Open questions:\n- OQ-1 — Which slot? (resolved) Reopened: it is full. Answered: the last.",
        "Open questions:\n- [blocking] OQ-1 — Which slot? (answered)",
        "Open questions:\n- OQ-1 — ~~Which slot?~~ The last.",
    ],
)
def test_a_settled_question_does_not_block(summary):
    assert not snapshot(research(summary) | GATED).blockers


@pytest.mark.parametrize("heading", ["### Risks", "**Risks**"])
def test_a_heading_ends_the_field_above_it(heading):
    assert ids(snapshot(research(f"Scope:\n- saves\n\n{heading}\n- RISK-1 — Slots fill up.")).entries) == [
        "RISK-1"
    ]
