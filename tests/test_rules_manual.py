import pytest

from scripts.generate import GENERATED, ROOT
from shipledger.explanations import manual
from shipledger.formats import RULES
from tests.ledgers import shipledger, write


def findings(folder, rule, name):
    examples = manual()[rule].examples
    base = examples.get("Base", {})
    head = write(folder / "head", base | examples[name])
    command = ("check", head, "--base", write(folder / "base", base)) if base else ("lint", head)
    result = shipledger(*command, "--format", "json").json
    assert "error" not in result
    return result["findings"]


def test_the_manual_has_every_rule_and_no_other():
    assert sorted(manual()) == sorted(RULES)


@pytest.mark.parametrize("rule", RULES)
def test_bad_draws_the_rule(rule, tmp_path):
    assert manual()[rule].text
    assert rule in [finding["rule"] for finding in findings(tmp_path, rule, "Bad")]


@pytest.mark.parametrize("rule", RULES)
def test_good_draws_neither_the_rule_nor_any_error(rule, tmp_path):
    found = findings(tmp_path, rule, "Good")
    assert [one for one in found if one["rule"] == rule or one["severity"] == "error"] == []


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text("utf-8") == GENERATED[path](), "Run python scripts/generate.py"


@pytest.mark.parametrize("typed", ["cell-count", "CELL_COUNT", "error[cell-count]"])
def test_explain_prints_the_entry(typed):
    run = shipledger("explain", typed)
    assert run.code == 0
    assert run.out.startswith("cell-count (error): ")
    assert run.out.index("Bad:") < run.out.index("`export | head`") < run.out.index("Good:")
    assert "rules: {cell-count: off}" in run.out


def test_explain_offers_no_way_round_a_fixed_rule():
    out = shipledger("explain", "blocker-removed").out
    assert "Base:" in out
    assert "rules: {" not in out


def test_explain_alone_lists_the_rules():
    assert [line.split()[0] for line in shipledger("explain").out.splitlines()] == list(RULES)


def test_explain_suggests_the_nearest_rule():
    run = shipledger("explain", "teir")
    assert run.code == 2
    assert "Did you mean tier?" in run.err
