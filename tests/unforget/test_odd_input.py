"""Text built to exhaust a parser gets an answer, and the blocker beside it is still seen."""

import pytest

from shipledger.policy.mirror import assumed_preview
from shipledger.render import comment
from shipledger.render.links import Links
from tests.ledgers import DONE, NEXT, ids, ledger, row, snapshot


@pytest.mark.parametrize("piece", ["`", "` ", "[", "[a](", "|", "<!--", "*", "~~a ", "<a ", "@status:open "])
@pytest.mark.parametrize("length", [9_900, 200_000])
def test_a_huge_cell(judged, piece, length):
    run = (piece * length)[:length]
    head = ledger(row("A1", title=run), row("A2", NEXT, f"{DONE} {run}"), row("A3"), A3=run)
    judgement = judged(ledger(), head)
    assert (judgement.verdict, {"A1", "A3"} <= set(ids(judgement.blockers))) == ("fail", True)
    text = comment.comment(
        judgement, assumed_preview(judgement.comparison), Links("https://example.test", "main")
    )
    assert len(text.encode()) < 65_535


def test_a_cell_too_long_to_parse_resolves_nothing():
    read = snapshot(ledger(row("A1", status=f"~~{DONE}~~ {'x' * 10_000}")))
    assert ids(read.blockers) == ["A1"]
    assert "limit of 10,000 characters" in read.findings[0].message


@pytest.mark.parametrize(
    "line", ["> " * 100_000, "- " * 100_000, "a\n\n" * 30_000, "a\n <b>\n" * 30_000], ids=len
)
def test_deep_or_endless_blocks(line):
    assert ids(snapshot(f"{ledger(row('A1'), A1='x')}\n{line}\n").blockers) == ["A1"]
