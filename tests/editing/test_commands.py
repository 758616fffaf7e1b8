"""The editing commands, as typed in a terminal."""

from datetime import date

import pytest

from tests.ledgers import (
    DONE,
    HEADER,
    LATER,
    NEXT,
    OPEN,
    OWED,
    TITLE,
    archive,
    ids,
    ledger,
    row,
    shipledger,
    snapshot,
    write,
)

TODAY = date.today().isoformat()
RECIPE = "**Verify-still-open:** `grep jam till.py` — expect: one"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Run a command on a ledger, and return the run and the ledger's new text."""
    monkeypatch.chdir(tmp_path)

    def run(given, *arguments, typed=None):
        write(tmp_path, given)
        return shipledger(*arguments, typed=typed), (tmp_path / "UNFORGET.md").read_bytes().decode()

    return run


def test_close_replaces_the_cell_and_keeps_the_old_words_in_the_history(edit):
    before = ledger(row("A1", status=f"{OPEN} `@likelihood:rare` seen twice"), A1=f"Jams.\n  {RECIPE}")
    _, after = edit(before, "close", "a1", "--verified", "device", "--note", "on the kiosk")
    assert after == ledger(
        row("A1", status="`@status:done-verified` `@verified:device` `@likelihood:rare` on the kiosk"),
        A1=f"**CLOSED {TODAY}: on the kiosk.** Jams.\n"
        f"  {TODAY}: open → done-verified. Status was: {OPEN} `@likelihood:rare` seen twice\n  {RECIPE}",
    )


def test_close_without_a_tier_still_blocks(edit):
    _, after = edit(ledger(row("A1")), "close", "A1")
    assert after == ledger(row("A1", status=OWED), A1=f"{TODAY}: open → done-unverified")


def test_demote_and_withdraw_give_the_gate_its_reason(edit, tmp_path):
    base = write(tmp_path.with_name("base"), ledger(row("A1"), row("A2")))
    edit(ledger(row("A1"), row("A2")), "demote", "A1", "--to", "later", "--reason", "printing is off")
    shipledger("withdraw", "A2", "--reason", "duplicate")
    result = shipledger("check", "--base", base, "--release", "--format", "json").json
    assert (result["verdict"], result["findings"]) == ("pass", [])
    assert [change["words"] for change in result["changes"]] == [
        "duplicate",
        f"{TODAY}: Demoted from THIS to LATER: printing is off",
    ]


@pytest.mark.parametrize(
    "pointer",
    ["** - **CLOSED 2026-05-01: done.**", " — CLOSED 2026-05-01 (done).**", "** - CLOSED 2026-05-01"],
)
def test_reopen_strikes_the_pointer(edit, pointer):
    before = ledger(row("A1", status=DONE), A1="x").replace("** - x", pointer)
    _, after = edit(before, "reopen", "A1", "--reason", "still broken")
    assert "~~CLOSED 2026-05-01~~" in after
    assert (ids(snapshot(after).blockers), snapshot(after).findings) == (["A1"], [])


def test_a_reason_that_would_contradict_the_token_goes_to_the_detail_block(edit):
    _, after = edit(ledger(row("A1")), "withdraw", "A1", "--reason", "the idea does not work")
    assert (snapshot(after).blockers, after.count("does not work")) == ([], 1)


def test_remarks_in_ratings_and_in_the_header_are_kept(edit):
    before = ledger(row("A1", NEXT).replace("HIGH", "HIGH (tax law)").replace("Small", "2 days"))
    _, after = edit(
        before.replace("(2.0)", "(2.0; signed by hand)"),
        "edit",
        "A1",
        "--urgency",
        "low",
        "--effort",
        "large",
    )
    _, after = edit(after, "promote", "--release", "2.2", "--yes")
    assert all(words in after for words in ("HIGH (tax law)", "2 days", "signed by hand"))


@pytest.mark.parametrize(
    ("details", "staying"),
    [
        ("- **A1** - Mended.\n- A2 - Steps.\n", "- A2 - Steps."),
        (
            "- **A1** - Mended.\n\n[1]: https://example.test\n\n- **A2** - See [1].\n",
            "[1]: https://example.test",
        ),
        ("- **A2** - Steps.\n- **A1** - Mended.\n\nAsk the till team.\n", "Ask the till team."),
        ("- **A1**, **A2** - One cause.\n", "One cause."),
        ("- **A2** - Steps.\n\n## Release notes\n\n- **A1** - Prints once.\n", "Prints once."),
    ],
)
def test_archive_moves_only_what_is_the_rows_own(edit, details, staying):
    result, after = edit(
        f"{ledger(row('A1', status=DONE), row('A2'))}\n### Detail\n\n{details}", "archive", "--yes"
    )
    assert (result.code, ids(snapshot(after).entries), staying in after, "Mended" in after) == (
        0,
        ["A2"],
        True,
        False,
    )


def test_add_takes_an_id_that_was_never_used(edit):
    files = {"UNFORGET.md": ledger(row("A1")), "UNFORGET-archive.md": archive(row("A7", status=DONE))}
    _, after = edit(files, "add", "A | b\nc", "--section", "audit", "--target", "this", "--urgency", "high")
    assert after == ledger(row("A1"), row("A8", title="A \\| b c"))


def test_add_makes_a_missing_section_in_its_place(edit):
    _, after = edit(ledger(row("A1")), "add", "Scale drifts")
    new = (
        f"## 2. Session spillover\n\n{HEADER}| S1 | ⚪ SOMEDAY | Scale drifts | ⚪ LOW | Small | {OPEN} |\n\n"
    )
    assert after == ledger(row("A1")).replace("## 3.", f"{new}## 3.")


def test_padding_dashes_and_line_ends_stay(edit):
    def saved(text):
        return "\ufeff" + text.replace("** - ", "** — ").replace("\n", "\r\n").rstrip()

    before = ledger(row("A1", "🔴 THIS    "), row("A2", "⚪ SOMEDAY "), A2="Old.")
    _, after = edit(saved(before), "demote", "A1", "--to", "LATER", "--reason", "rare")
    moved = f"{TODAY}: Demoted from THIS to LATER: rare"
    assert after == saved(ledger(row("A1", "🟡 LATER   "), row("A2", "⚪ SOMEDAY "), A2="Old.", A1=moved))


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("close A9", 2, "No entry matches"),
        ("close A1 --verified code", 2, "why reading the code is enough"),
        ("close A1 --verified session-claimed", 2, "not a tier"),
        ("close A1 --verified user --note reopened", 1, 'also says "reopened"'),
        ("edit A1 --status done-verified", 2, "needs a tier"),
        ("edit A1 --target NEXT", 2, "needs a reason"),
        ("edit A1 --urgency P0", 2, "not on the scale"),
        ("edit A1 --roi good", 1, "no ROI column"),
        ("edit A1", 2, "Nothing to change"),
        ("demote A1 --reason TBD", 1, "no reason"),
        ("demote A2 --to THIS --reason why", 1, "no demotion"),
        ("reopen A1", 1, "already open"),
        ("close A3", 1, "already resolved"),
        ("retire A1 --reason why", 1, "no retire command"),
        ("promote --release 3 --yes", 1, "A1 must first be resolved"),
        ("convert --preset compact", 1, "Lean ledger cannot be converted"),
        ("archive", 1, "--yes"),
    ],
)
def test_a_refusal_changes_nothing_and_says_why(edit, arguments, code, words):
    before = ledger(row("A1"), row("A2", NEXT), row("A3", status=DONE))
    result, after = edit(before, *arguments.split())
    assert (result.code, after) == (code, before)
    assert words in result.err


def test_dry_run_prints_a_diff_and_writes_nothing(edit):
    before = ledger(row("A1"), row("A2", NEXT))
    result, after = edit(before, "edit", "A2", "--effort", "large", "--dry-run")
    assert after == before
    changed = [f"-{row('A2', NEXT)}", f"+{row('A2', NEXT).replace('Small', 'Large')}"]
    assert result.out.splitlines()[2:] == [
        "@@ -10,3 +10,3 @@",
        " " + HEADER.split("\n")[1],
        f" {row('A1')}",
        *changed,
    ]


@pytest.mark.parametrize(("typed", "closed"), [("1\n", ["A2"]), ("2\n", ["A1"]), ("\n", []), ("", [])])
def test_words_act_only_after_confirmation(edit, typed, closed):
    before = ledger(row("A1", title="Drawer squeaks"), row("A2", title="Drawer sticks"), row("A3"))
    result, after = edit(before, "close", "drawer", "sticks", typed=typed)
    assert "1. A2  Drawer sticks\n2. A1  Drawer squeaks\n" in result.err
    assert [entry.id for entry in snapshot(after).entries if entry.status != "open"] == closed


def test_an_id_in_two_ledgers_must_be_qualified(edit):
    files = dict.fromkeys(["UNFORGET.md", "WEB-UNFORGET.md"], ledger(row("A1")))
    assert "UNFORGET.md:A1 or WEB-UNFORGET.md:A1" in edit(files, "close", "A1")[0].err
    assert OWED in edit(files, "close", "UNFORGET.md:A1")[1]


def test_show_finds_archived_rows_too(edit):
    result, _ = edit(
        {"UNFORGET.md": ledger(), "UNFORGET-archive.md": archive(row("A7", status=DONE))}, "show", "A7"
    )
    assert result.out.startswith("A7  Receipt A7 prints twice\nUNFORGET-archive.md:7\n")


CLOSED = "**CLOSED 2026-10-01: mended.**\n  More."
SHIPPED = ledger(
    row("A1", status=DONE),
    row("A2", NEXT, OWED),
    row("A3", LATER),
    row("A4", status="Fixed"),
    A1=CLOSED,
    A2="Kept.",
)


def test_promote(edit, tmp_path):
    result, after = edit(SHIPPED, "promote", "--release", "2.2", typed="y\n")
    expected = ledger(row("A2", status=OWED), row("A3", NEXT), row("A4", status="Fixed"), A2="Kept.")
    assert after == expected.replace("toward:** 2.1", "toward:** 2.2").replace(
        "2026-09-14 (2.0)", f"{TODAY} (2.1)"
    )
    assert (tmp_path / "UNFORGET-archive.md").read_text() == (
        f"# UNFORGET archive\n\n## Archived {TODAY} (promote)\n\n{HEADER}{row('A1', status=DONE)}\n\n"
        f"### Detail\n\n- **A1** - {CLOSED}\n"
    )
    assert "1 row with no status token will stay" in result.err


@pytest.mark.parametrize(
    "header",
    [
        "**Last promoted: {}**\n**Currently shipping toward: {}**",
        "**Last promoted:** {} · **Currently shipping toward:** {}",
        "> Last promoted: {}\\\n> Currently shipping toward: {}",
    ],
)
def test_promote_keeps_the_headers_style(edit, header):
    text = f"# UNFORGET\n\n{header}\n\n{HEADER}"
    _, after = edit(text.format("2026-09-14", "2.1"), "promote", "--release", "2.2", "--yes")
    assert after == text.format(f"{TODAY} (2.1)", "2.2")


@pytest.mark.parametrize(
    "cells", ["— | — | (none yet)", " | (none yet) | ", "(none) | — | —", " |  | none · yet"]
)
def test_a_placeholder_survives_conversion(edit, cells):
    names = (
        "# | Target | Finding | Urgency | Risk: Fix | Risk: No Fix | ROI | Blast Radius | Fix Effort | Status"
    )
    before = f"{TITLE}| {names} |\n{'|---' * 10}|\n| {cells} |{' — |' * 7}\n"
    _, compact = edit(before, "convert", "--preset", "compact")
    assert ("Target" in compact, snapshot(compact).entries) == (False, [])
    assert edit(compact, "convert", "--preset", "standard")[1] == before


def test_a_code_note_from_before_reopening_backs_no_new_claim(edit):
    _, closed = edit(ledger(row("A1")), "close", "A1", "--verified", "code", "--note", "a pure rename")
    _, reopened = edit(closed, "reopen", "A1")
    claimed = reopened.replace(OPEN, "`@status:done-verified` `@verified:code`", 1)
    assert (snapshot(closed).blockers, ids(snapshot(claimed).blockers)) == ([], ["A1"])


def test_promoting_twice_is_refused(edit):
    _, once = edit(ledger(row("A3", "⚪ SOMEDAY")), "promote", "--release", "2.2", "--yes")
    result, twice = edit(once, "promote", "--release", "2.2", "--yes")
    assert (result.code, twice) == (1, once)


def test_an_archive_that_stops_halfway_loses_and_doubles_nothing(edit, tmp_path, monkeypatch):
    replace = type(tmp_path).replace

    def fail_on_the_ledger(draft, file):
        if file.name == "UNFORGET.md":
            raise OSError(28, "No space left on device", file.name)
        return replace(draft, file)

    with monkeypatch.context() as patch:
        patch.setattr(type(tmp_path), "replace", fail_on_the_ledger)
        result, after = edit(SHIPPED, "archive", "--yes")
    assert (result.code, after, "No space left" in result.err) == (2, SHIPPED, True)
    assert "A1" not in edit(SHIPPED, "archive", "--yes")[1]
    assert (tmp_path / "UNFORGET-archive.md").read_text().count("A1 prints") == 1
    assert sorted(file.name for file in tmp_path.iterdir()) == ["UNFORGET-archive.md", "UNFORGET.md"]


SOUND = ledger(row("A1"), row("A2", title="`a\\|b`"))


@pytest.mark.parametrize(
    "broken",
    [
        SOUND.replace("\n| A2", "\n\n\n| A2"),
        SOUND.replace("|\n| A1", "|\n\n| A1"),
        SOUND.replace("\\|", "|"),
        SOUND.replace("| # |", "# |"),
        SOUND.replace("|---|---|", "|---|", 1),
        SOUND.replace("|---|---|---|---|---|---|\n", ""),
        SOUND.replace("| A2 |", "| |"),
    ],
)
def test_fix_mends_a_table(edit, broken):
    assert edit(broken, "fix")[1] == SOUND


def test_fix_splits_long_cells_and_links_back(edit):
    long = "The drawer sticks when it is cold; " + "and then some more, " * 30 + "the end"
    before = ledger(row("A1", title=long), row("A2", status=f"{OPEN} {long}"), A1="Spawns: A2")
    result, after = edit(before, "fix")
    assert "| The drawer sticks when it is cold → see detail block **A1** |" in after
    assert (after.count(long), snapshot(after).findings) == (2, [])
    assert result.out == "Done: Shorten the Finding of A1, shorten the Status of A2 and link A2 back to A1.\n"


@pytest.mark.parametrize(
    "status",
    [
        f"{DONE}. {'More words. ' * 40}Reopened.",
        f"Fixed. {'More words. ' * 40}Check owed.",
        "`@status:closed`",
    ],
)
def test_fix_never_decides_a_status(edit, status):
    before = ledger(row("A1", status=status))
    assert edit(before, "fix")[1] == before


def test_compact_has_the_badge_of_the_format(edit):
    rest = f"🟡 HIGH | ⚪ Low | ⚪ Low | 🟢 Good | ⚪ 1 file | Small | {OPEN} |\n"
    header = "Urgency | Risk: Fix | Risk: No Fix | ROI | Blast Radius | Fix Effort | Status |\n"
    standard = f"{TITLE}| # | Target | Finding | {header}{'|---' * 10}|\n| A1 | 🔴 THIS | Till | {rest}"
    compact = f"{TITLE}| # | Finding | {header}{'|---' * 9}|\n| A1 | **🔴 THIS · Till** | {rest}"
    assert edit(standard, "convert", "--preset", "compact")[1] == compact
    assert edit(compact, "convert", "--preset", "standard")[1] == standard


def test_a_table_with_no_place_for_a_target_is_left_alone(edit):
    before = "| # | Urgency | Effort | Status |\n|---|---|---|---|\n| A1 | HIGH | Small | `@status:open` |\n"
    result, after = edit(before, "edit", "A1", "--target", "NEXT")
    assert ("has no Finding column" in result.err, after) == (True, before)


def test_no_row_is_added_to_a_table_that_starts_in_a_list_item(edit):
    before = f"- {HEADER}{row('A1')}\n"
    result, after = edit(before, "add", "Paper jams")
    assert ("not a plain table row" in result.err, after) == (True, before)
