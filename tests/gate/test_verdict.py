"""Who may merge while blockers stand, and which errors count against a change."""

import pytest

from shipledger.config import Config
from shipledger.errors import BadConfig, NoLedger
from shipledger.policy.gate import is_release, named_blockers
from tests.ledgers import (
    CONFIG,
    DONE,
    NEXT,
    OPEN,
    OWED,
    commit,
    git,
    ids,
    ledger,
    row,
    rules_of,
    shipledger,
    snapshot,
    write,
)

A1, A2, A3 = row("A1"), row("A2"), row("A3", NEXT)
BASE = ledger(A1, A2, A3)
FAULTY = row("A4", NEXT, "`@status:done-verified`")


@pytest.mark.parametrize(
    ("head", "options", "verdicts"),
    [
        (BASE, {}, "fail pass pass"),
        (BASE, {"is_release": True}, "fail fail pass"),
        (ledger(row("A1", status=DONE), A2, A3), {"is_release": True}, "fail fail pass"),
        (ledger(A1, A2, A3, row("A4")), {"code": False}, "pass pass pass"),
        (ledger(A1, A2, A3, row("A4"), A4="A new one."), {}, "fail pass pass"),
        (ledger(row("A1", status=OWED), A2, A3), {}, "pass pass pass"),
        (ledger(A1, A2, A3, A1="Traced to the driver."), {}, "pass pass pass"),
        (ledger(A1, A2, A3, A1="2026-12-01: #123"), {}, "pass pass pass"),
        (ledger(A1, A2, A3, A3="Traced to the driver."), {}, "fail pass pass"),
        (ledger(A1.replace("Small", "Large"), A2, A3), {}, "fail pass pass"),
        (BASE, {"named": snapshot(BASE).blockers[:1]}, "pass pass pass"),
        (BASE, {"named": snapshot(BASE).blockers[:1], "may_name": False}, "fail pass pass"),
        (BASE, {"named": snapshot(BASE).blockers[:1], "is_release": True}, "fail fail pass"),
        (ledger(A1, A2, A3, FAULTY), {"code": False}, "fail fail fail"),
    ],
)
def test_by_mode(judged, head, options, verdicts):
    def verdict(mode):
        config = {CONFIG: f"gate:\n  pull_requests: {mode}\n"}
        return judged({"UNFORGET.md": BASE} | config, {"UNFORGET.md": head} | config, **options).verdict

    assert [verdict(mode) for mode in ("all", "release", "off")] == verdicts.split()


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({CONFIG: "mirror: {dashboard: true}"}, "pass"),
        ({".github/workflows/gate.yml": "steps:\n  - uses: acme/shipledger@v1\n"}, "pass"),
        ({".github/workflows/deploy.yml": "# shipledger\n"}, "fail"),
        ({"README.md": "# Till\n<!-- unforget-registry:begin -->\n<!-- unforget-registry:end -->\n"}, "pass"),
        (
            {"README.md": "# Other\n<!-- unforget-registry:begin -->\n<!-- unforget-registry:end -->\n"},
            "fail",
        ),
    ],
)
def test_our_own_set_up_is_exempt(judged, files, verdict):
    base = {"UNFORGET.md": BASE, "README.md": "# Till\n"}
    assert judged(base, base | files, code=False).verdict == verdict


def test_the_configuration_comes_from_the_base_and_loosening_is_called_out(judged):
    judgement = judged(
        BASE, {"UNFORGET.md": BASE, CONFIG: "gate: {pull_requests: off}\nrules: {tier: warning}"}
    )
    assert judgement.verdict == "fail"
    assert judgement.comparison.loosened == [
        "`gate.pull_requests` goes from `all` to `off`",
        "the rule `tier` goes from `error` to `warning`",
    ]


def test_the_changes_own_configuration_counts_if_the_base_has_none_that_works(judged):
    head = {"UNFORGET.md": BASE, CONFIG: "gate: {pull_requests: release}"}
    assert judged({}, head).verdict == "pass"
    assert judged({"UNFORGET.md": BASE, CONFIG: "gates: 1"}, head).verdict == "pass"
    with pytest.raises(BadConfig):
        judged(BASE, {"UNFORGET.md": BASE, CONFIG: "gates: 1"})
    with pytest.raises(NoLedger):
        judged({}, {})


def test_an_old_error_fails_only_a_release_wherever_it_moves(judged):
    base = ledger(A3, FAULTY)
    assert judged(base, {"docs/UNFORGET.md": ledger(row("A5", NEXT), A3, FAULTY)}).findings == []
    assert rules_of(judged(base, base, is_release=True).old_errors) == ["tier"]
    assert judged(base, base, is_release=True).verdict == "fail"
    assert judged(base, ledger(A3, row("A4", NEXT, DONE)), is_release=True).verdict == "pass"


def test_a_change_is_laid_on_the_base_as_it_is_now(judged):
    base = ledger(row("A1", status=DONE), A2, row("A3"), row("A4"))
    judgement = judged(base, ledger(A1, row("A2", status=DONE), A3, A3="Seen again."), fork=BASE)
    assert (judgement.verdict, sorted(ids(judgement.blockers))) == ("pass", ["A3", "A4"])
    assert [(change.entry.id, change.kind) for change in judgement.comparison.changes] == [
        ("A2", "resolved"),
        ("A3", "noted"),
    ]


def test_deleting_a_row_that_has_since_become_a_blocker_fails(judged):
    judgement = judged(ledger(A1, A2, row("A3")), ledger(A1, A2), fork=BASE, code=False)
    assert [(one.rule, one.id) for one in judgement.errors] == [("blocker-removed", "A3")]


def test_a_ledger_that_moved_on_the_base_is_followed(judged):
    moved = {"docs/UNFORGET.md": BASE}
    assert rules_of(judged(moved, ledger(A2, A3), fork=BASE).errors) == ["blocker-removed"]
    assert ids(judged(moved, ledger(row("A1", status=DONE), A2, A3), fork=BASE).blockers) == ["A2"]


def test_two_changes_that_take_one_id(judged):
    base = ledger(A3, row("A4", NEXT, title="Theirs"))
    clash = judged(base, ledger(A3, row("A4", NEXT, title="Ours")), fork=ledger(A3))
    assert [(one.rule, one.fix) for one in clash.errors] == [("id-reused", "Number this one A5.")]
    assert judged(base, base, fork=ledger(A3)).findings == []


CONFLICTED = ledger(
    A3, "<<<<<<< HEAD", A2, "=======", row("A2", status=f"{OPEN} seen again"), ">>>>>>> topic"
)


@pytest.mark.parametrize(
    ("repair", "code"), [(BASE, 0), (ledger(A2, A3), 1), (ledger(A1, A3), 1), (CONFLICTED + "\n", 2)]
)
def test_a_repair_is_judged_against_the_last_readable_base_and_what_the_broken_text_shows(
    tmp_path, repair, code
):
    commit(tmp_path, ledger(A1, A3))
    commit(tmp_path, CONFLICTED)
    assert shipledger("check", write(tmp_path, repair), "--base", "main").code == code


def test_check_against_a_branch_that_has_moved_on(tmp_path):
    commit(tmp_path, {"UNFORGET.md": ledger(A3), "docs/a.md": "x"})
    git(tmp_path, "branch", "topic")
    commit(tmp_path, ledger(A3, A1))
    git(tmp_path, "checkout", "-q", "topic")
    write(tmp_path, {"till.py": "new"})
    result = shipledger("check", tmp_path, "--base", "main", "--format", "json")
    assert (result.code, [one["id"] for one in result.json["blockers"]], result.json["findings"]) == (
        1,
        ["A1"],
        [],
    )
    assert shipledger("check", tmp_path, "--base", "main", "--description", "Ledger: A1").code == 0


@pytest.mark.parametrize(
    ("head", "into_default", "labels", "expected"),
    [
        ("release-please--branches--main", True, [], True),
        ("develop", True, [], True),
        ("release/2.1", False, [], False),
        ("topic", False, ["Autorelease: pending"], True),
        ("hotfix/x", True, ["bug"], False),
    ],
)
def test_what_is_a_release(head, into_default, labels, expected):
    assert is_release(Config(), head, into_default, labels) is expected


@pytest.mark.parametrize(
    ("description", "named"),
    [
        ("Intro.\r\n\r\nLedger: a1, A2.", ["A1", "A2"]),
        ("**Ledger:** `A2`", ["A2"]),
        ("Fixes #12", ["A1"]),
        ("closes: https://example.test/acme/demo/issues/12", ["A1"]),
        ("Ledger: A3, A11", []),
        ("See A1 and #12. Fixes #123, fixes other/repo#12", []),
        ("<!--\nLedger: A1\n-->\n> Ledger: A1\n\n```\nFixes #12\n```", []),
    ],
)
def test_naming_a_blocker(description, named):
    blockers = snapshot(BASE).blockers
    assert ids(named_blockers(description, blockers, {blockers[0]: 12}, "acme/demo")) == named


def test_errors_that_only_the_merge_has(judged):
    note = {"A1": "Seen once.\n  Code-is-sufficient: a constant\n  More."}
    head = ledger(row("A1", status="`@status:done-verified` `@verified:code`"), **note)
    assert rules_of(judged(ledger(A1, A1="Seen once.\n  More."), head, fork=ledger(A1, **note)).errors) == [
        "tier"
    ]
    twice = judged(ledger(A3, A1, A2), ledger(A1, A2, A3), fork=ledger(A1, A2), code=False)
    assert rules_of(twice.errors) == ["duplicate-id", "id-reused"]


def test_old_errors_stay_old_through_a_repair_or_a_new_row(judged):
    assert judged(CONFLICTED + FAULTY, ledger(A3, A2, FAULTY), code=False).verdict == "pass"
    assert judged(ledger(A1, "", A2), ledger(A1, "", A3, A2), code=False).verdict == "pass"
