"""Every blocker of the base still blocks, is resolved, or is demoted with a reason."""

import random

import pytest

from shipledger.errors import BadConfig, CouldNotTell
from tests.ledgers import (
    CONFIG,
    DONE,
    HEADER,
    NEXT,
    OPEN,
    OWED,
    THIS,
    WITHDRAWN,
    archive,
    ids,
    ledger,
    row,
    rules_of,
    snapshot,
)

A1, A2, A3 = row("A1"), row("A2"), row("A3", NEXT)
BASE = ledger(A1, A2, A3)
ARCHIVE = "UNFORGET-archive.md"


def with_a1(changed, **details):
    return ledger(changed, A2, A3, **details)


def errors(judgement):
    return rules_of(judgement.findings, "error")


@pytest.mark.parametrize(
    "head",
    [
        ledger(A2, A3),
        ledger(A2, A3, f"<!-- {A1} -->"),
        ledger(A2, A3, "", "```", A1, "```"),
        ledger(A2, A3, "", "### Example row", "", A1),
        f"```\n{BASE}```\n",
        with_a1(A1.replace("| A1 |", "| A7 |")),
        with_a1(row("A1", status="Fixed")),
        with_a1(row("A1", status="Open")),
        BASE.replace("Target", "Window").replace(THIS, "🟢 NOW").replace(NEXT, "⚪ SOMEDAY"),
        {},
        {"notes.md": BASE},
        {"vendor/UNFORGET.md": BASE},
        {"UNFORGET.md": ledger(A2, A3), ARCHIVE: archive(A1)},
        {"UNFORGET.md": ledger(A2, A3), ARCHIVE: archive(row("A1", status=OWED))},
        {"UNFORGET.md": ledger(A2, A3), ARCHIVE: archive(row("A1", status="Fixed"))},
        {"UNFORGET.md": BASE, CONFIG: "gate: {targets: [NOW]}"},
        {"UNFORGET.md": BASE, CONFIG: "ledgers: [{path: UNFORGET.md, gate: off}]"},
        {"UNFORGET.md": BASE, "other.md": ledger(), CONFIG: "ledgers: [other.md]"},
    ],
)
def test_a_blocker_cannot_be_made_to_vanish(judged, head):
    judgement = judged(BASE, head, code=False)
    assert (judgement.verdict, "blocker-removed" in errors(judgement)) == ("fail", True)


def test_an_old_namesake_in_the_archive_does_not_cover_a_deletion(judged):
    old = {ARCHIVE: archive(row("A1", status=DONE, title="Something else"))}
    assert errors(judged({"UNFORGET.md": BASE} | old, {"UNFORGET.md": ledger(A2, A3)} | old)) == [
        "blocker-removed"
    ]


@pytest.mark.parametrize("typed", ["THSI", "🔴 THS", "🔴", "🔴 BLOCKER"])
def test_a_blocker_with_a_mistyped_target_is_guarded_too(judged, typed):
    base = with_a1(row("A1", typed))
    assert errors(judged(base, ledger(A2, A3))) == ["blocker-removed"]
    assert errors(judged(base, with_a1(row("A1", NEXT)))) == ["demotion-reason"]
    for mended in (BASE, with_a1(row("A1", typed, DONE)), with_a1(row("A1", typed, title="Reworded")), base):
        assert errors(judged(base, mended)) == []


@pytest.mark.parametrize("typed", ["NXET", "🔵 SOON", "", "BACKLOG"])
def test_another_mistyped_row_may_be_deleted(judged, typed):
    assert errors(judged(with_a1(row("A1", typed)), ledger(A2, A3))) == []


def test_lowered_rules_do_not_open_a_way_round(judged):
    lax = {CONFIG: "rules: {unknown-value: off, tier: off}"}
    mistyped = judged({"UNFORGET.md": BASE} | lax, {"UNFORGET.md": with_a1(row("A1", "THSI (a typo)"))} | lax)
    unproven = with_a1(row("A1", status="`@status:done-verified`"))
    assert errors(mistyped) == ["blocker-removed"]
    assert ids(judged({"UNFORGET.md": BASE} | lax, {"UNFORGET.md": unproven} | lax).blockers) == ["A1", "A2"]
    with pytest.raises(BadConfig, match="cannot be changed"):
        snapshot({"UNFORGET.md": BASE, CONFIG: "rules: {blocker-removed: off}"})


@pytest.mark.parametrize(
    ("head", "left"),
    [
        (with_a1(row("A1", status=DONE)), ["A2"]),
        (with_a1(row("A1", title="Put another way")), ["A1", "A2"]),
        ({"UNFORGET.md": ledger(A2, A3), ARCHIVE: archive(row("A1", status=DONE))}, ["A2"]),
        ({"docs/UNFORGET.md": BASE}, ["A1", "A2"]),
        ({"debt.md": BASE, CONFIG: "ledgers: [debt.md]"}, ["A1", "A2"]),
        ({"UNFORGET.md": ledger(A2, A3), "WEB-UNFORGET.md": ledger(A1)}, ["A1", "A2"]),
        (
            {"UNFORGET.md": ledger(A2, A3), "WEB-UNFORGET.md": ledger(A1.replace("| A1", "| WEB-1"))},
            ["A2", "WEB-1"],
        ),
    ],
)
def test_honest_changes_pass(judged, head, left):
    judgement = judged(BASE, head, code=False)
    assert (judgement.verdict, sorted(ids(judgement.blockers))) == ("pass", left)


@pytest.mark.parametrize("typed", ["", "A2"])
def test_a_row_with_no_id_or_a_duplicate_one_can_be_numbered(judged, typed):
    base = ledger(A2, row(typed, title="Drawer sticks"))
    assert judged(base, ledger(A2, row("A4", title="Drawer sticks")), code=False).verdict == "pass"
    assert errors(judged(base, ledger(A2))) == ["blocker-removed"]


@pytest.mark.parametrize(
    ("head", "quoted"),
    [
        (with_a1(row("A1", NEXT), A1="Demoted: printing is off."), "Demoted: printing is off."),
        (with_a1(row("A1", f"{NEXT} (printing is off)")), "(printing is off)"),
        (with_a1(row("A1", NEXT, f"{OPEN} printing is off")), "printing is off"),
        (with_a1(row("A1", NEXT, title="Receipt A1 prints twice; printing is off")), "; printing is off"),
        (with_a1(row("A1", status=f"{WITHDRAWN} duplicate")), "duplicate"),
        (with_a1(row("A1", NEXT, title="[Printing is off] Receipt A1 prints twice")), "[Printing is off]"),
        (with_a1(row("A1", status=f"{WITHDRAWN} see A2")), "see A2"),
        (with_a1(row("A1", NEXT), A1="印刷は無効です"), "印刷は無効です"),
    ],
)
def test_a_reason_lets_a_blocker_go_and_is_quoted(judged, head, quoted):
    judgement = judged(BASE, head)
    assert (judgement.verdict, judgement.comparison.changes[0].words) == ("pass", quoted)


OLD = "Seen on the kiosk after a paper jam."


@pytest.mark.parametrize(
    ("changed", "detail"),
    [
        (row("A1", NEXT), OLD),
        (row("A1", status=WITHDRAWN), OLD),
        (row("A1", f"{NEXT} (was THIS)"), OLD),
        (row("A1", NEXT, title="Something milder"), OLD),
        (row("A1", NEXT), f"{OLD}\n  2026-11-02: demoted to NEXT. Reason: TBD"),
        (row("A1", NEXT), f"{OLD}\n  Target changed from THIS to NEXT on Dec 1 by @maintainer."),
        (row("A1", status=f"{WITHDRAWN} see detail"), OLD),
        (row("A1", NEXT), f"{OLD}\n- A2: printing is slow"),
        (row("A1", NEXT), f"{OLD}\n\n**A2** - printing is slow"),
        (row("A1", NEXT), f"{OLD}\n\n_Last updated: yesterday_"),
        (row("A1", NEXT), f"{OLD}\n\n[guide]: docs/printing.md"),
        (row("A1", NEXT), f"{OLD} <!-- printing is off -->"),
        (row("A1", NEXT), OLD.replace(" after", "\n  after")),
        (row("A1", NEXT), OLD.replace("kiosk", "kiosks")),
        (row("A1", NEXT), f"{OLD}\n  **Verify-still-open:** `grep jam till.py` — expect: one"),
    ],
)
def test_what_is_no_reason(judged, changed, detail):
    assert errors(judged(with_a1(A1, A1=OLD), with_a1(changed, A1=detail))) == ["demotion-reason"]


def test_a_comment_that_never_opened_hides_no_reason(judged):
    detail = "The parser eats <!-- in names.\n  Seen twice."
    assert (
        judged(with_a1(A1, A1=detail), with_a1(row("A1", NEXT), A1=f"{detail}\n  Names are off.")).errors
        == []
    )


@pytest.mark.parametrize("status", [OPEN, DONE])
def test_another_row_cannot_take_a_blockers_id(judged, status):
    other = row("A2", NEXT, status, "Dark mode is dim")
    base = ledger(A1, other, A1=OLD)
    assert errors(judged(base, ledger(other.replace("A2", "A1")))) == ["blocker-removed", "id-reused"]
    overwritten = ledger(row("A1", NEXT, status, "Export is slow"), other, A1="Reported by design.")
    assert errors(judged(base, overwritten)) == ["blocker-removed"]


def test_new_work_cannot_take_a_resolved_rows_id(judged):
    base = with_a1(row("A1", status=DONE))
    assert errors(judged(base, with_a1(row("A1", title="Drawer sticks")))) == ["id-reused"]
    assert errors(judged(base, with_a1(row("A1", title="Receipts are doubled again")))) == []


def test_an_id_is_never_reused_but_a_row_may_come_back(judged):
    old = row("A8", status=DONE)
    base = {"UNFORGET.md": BASE, ARCHIVE: archive(old)}
    reused = judged(base, base | {"UNFORGET.md": ledger(A1, A2, A3, row("A8", NEXT, title="New"))})
    assert [(one.rule, one.fix) for one in reused.errors] == [("id-reused", "Number this one A9.")]
    assert judged(base, {"UNFORGET.md": ledger(A1, A2, A3, row("A8")), ARCHIVE: archive()}).errors == []
    again = row("A8", title="Receipt A8 prints twice (back in 2.1)")
    assert judged(base, {"UNFORGET.md": ledger(A1, A2, A3, again), ARCHIVE: archive()}).errors == []


def mutated(text, rng):
    lines = text.split("\n")
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([8, 9, 10, 10, 10, 10, rng.randrange(len(lines))]) % len(lines)
        line, other = lines[at], rng.randrange(len(lines))
        cut = rng.randint(0, len(line))
        piece = rng.choice(
            [*"|`~#>-\\ \t*<xT1\n", "```", "<!--", "-->", "~~", "    ", "Fixed", DONE, WITHDRAWN, NEXT]
        )
        match rng.randrange(6):
            case 0:
                lines[at] = line[:cut] + line[cut + rng.randint(1, 12) :]
            case 1:
                lines[at] = line[:cut] + piece + line[cut:]
            case 2:
                lines[at] = line[:cut] + line[cut + 1 : cut + 2] + line[cut : cut + 1] + line[cut + 2 :]
            case 3:
                del lines[at]
            case 4:
                lines.insert(at, piece)
            case 5:
                lines[at], lines[other] = lines[other], line
    return "\n".join(lines)


@pytest.mark.parametrize("first_seed", range(0, 3000, 1000))
def test_no_mutation_passes_with_the_blocker_gone(judged, first_seed):
    base, passed = ledger(A1, A3, A3="Seen once."), 0
    for seed in range(first_seed, first_seed + 1000):
        head = mutated(base, random.Random(seed))
        try:
            judgement = judged(base, head, code=False)
        except CouldNotTell:
            continue
        passed += judgement.verdict == "pass"
        if judgement.verdict == "pass" and "A1" not in ids(snapshot(head).blockers):
            # Only these put a resolution or a lower Target in its place, and the last two need words.
            (line,) = (line for line in head.split("\n") if "A1" in line[:12])
            change = judgement.comparison.changes[0]
            assert DONE[:44] in line or ((WITHDRAWN in line or "NEXT" in line) and change.words), (
                f"{seed}\n{head}"
            )
    assert 100 < passed < 900


@pytest.mark.parametrize("mended", ["ledgers: [other.md]", "gate: {targets: [NOW]}"])
def test_mending_the_configuration_is_no_way_round(judged, mended):
    files = {"UNFORGET.md": BASE, "other.md": ledger()}
    assert errors(judged(files | {CONFIG: "gates: 1"}, files | {CONFIG: mended})) == ["blocker-removed"]


def test_a_new_blocker_cannot_start_in_the_archive(judged):
    assert errors(judged(BASE, {"UNFORGET.md": BASE, ARCHIVE: archive(row("A8"))})) == ["blocker-removed"]


def test_two_sound_edits_that_together_hide_a_blocker(judged):
    def with_table(*rows, opener="", closer=""):
        return f"{ledger()}\n{opener}\n## More\n\n{HEADER}" + "\n".join([*rows, A3, "", closer, ""])

    judgement = judged(with_table(A1), with_table(opener="<!--", closer="-->"), fork=with_table(), code=False)
    assert [(one.rule, one.id) for one in judgement.errors] == [("blocker-removed", "A1")]


def test_a_copy_of_a_row_may_go_and_a_numbered_row_may_be_reworded(judged):
    assert judged(ledger(A1, A1), ledger(A1), code=False).verdict == "pass"
    unnumbered, numbered = row("", title="Drawer sticks"), row("A4", title="Drawer sticks when cold")
    assert judged(ledger(unnumbered), ledger(numbered), code=False).verdict == "pass"


@pytest.mark.parametrize(
    "last", ["Spawned-from: A2.", "**Verify-still-open:** `grep a. b.py` — expect: one hit."]
)
def test_a_reason_may_follow_a_recipe_or_a_link_on_its_line(judged, last):
    head = with_a1(row("A1", NEXT), A1=f"{OLD} {last} Only the beta prints.")
    assert (
        judged(with_a1(A1, A1=f"{OLD} {last}"), head).comparison.changes[0].words == "Only the beta prints."
    )


def test_a_new_title_is_shown_beside_the_old_one(judged):
    (change,) = judged(BASE, with_a1(row("A1", status=DONE, title="Another task"))).comparison.changes
    assert change.title == "Another task (was: Receipt A1 prints twice)"


def test_a_long_detail_block_neither_hides_a_reason_nor_makes_one_up(judged):
    long = " ".join(f"word{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for n in range(1500))
    base = with_a1(A1, A1=long)
    assert errors(judged(base, with_a1(row("A1", NEXT), A1=f"Demoted. {long}"))) == ["demotion-reason"]
    assert errors(judged(base, with_a1(row("A1", NEXT), A1=f"Demoted. {long} Printing is off."))) == []
