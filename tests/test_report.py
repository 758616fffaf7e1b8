import html
import os
import re
from xml.etree import ElementTree

import pytest

from shipledger.flows.burn_down import burn_down
from shipledger.flows.local import Place, read
from shipledger.policy import board
from shipledger.policy.chains import chains
from shipledger.render.board import MOST_FORMATTED, prose
from tests.ledgers import CONFIG, DONE, LATER, NEXT, commit, git, ledger, row, shipledger, snapshot, write

OFFLINE = {"GITHUB_REPOSITORY": None, "GITHUB_SERVER_URL": None}


def page(root, *options, env=OFFLINE):
    return shipledger("report", root, "--output", "-", *options, env=env).out


def blockers(number):
    return ledger(*(row(f"A{place}") for place in range(1, number + 1)))


def counts(root, most=None):
    return [number for _, number in burn_down(root, "HEAD", read(Place(root)), most)]


@pytest.mark.parametrize(
    ("text", "code", "answer", "message"),
    [
        (ledger(row("A1", NEXT)), 0, "Ready to ship", "ready to ship"),
        (blockers(2), 0, "Not ready to ship", "2 blockers"),
        (ledger(row("A1", "SOON")), 0, "Not ready to ship", "1 error"),
        ("No table.", 2, "Could not tell", "could not tell"),
    ],
)
def test_board_and_badge_give_the_strict_verdict(tmp_path, text, code, answer, message):
    output, badge = tmp_path / "site/index.html", tmp_path / "site/badge.svg"
    assert shipledger("report", write(tmp_path, text), "-o", output, "--badge", badge).code == code
    assert f"<title>{answer} · " in output.read_text("utf-8")
    assert ElementTree.parse(badge).findtext("{*}title") == f"release: {message}"


def test_a_green_board_does_not_outlive_its_ledger(tmp_path):
    command = ("report", write(tmp_path, ledger()), "-o", tmp_path / "b.html", "--badge", tmp_path / "b.svg")
    shipledger(*command)
    write(tmp_path, {"UNFORGET.md": None})
    assert shipledger(*command).code == 2
    assert "could not tell" in (tmp_path / "b.svg").read_text("utf-8")
    assert "No ledger found" in (tmp_path / "b.html").read_text("utf-8")


def test_it_will_not_write_over_the_ledger(tmp_path):
    assert shipledger("report", write(tmp_path, blockers(1)), "-o", tmp_path / "UNFORGET.md").code == 2
    assert (tmp_path / "UNFORGET.md").read_text("utf-8") == blockers(1)


def test_lanes_put_the_gate_first_and_the_most_urgent_on_top():
    critical = row("A4", LATER).replace("🟡 HIGH", "🔴 CRITICAL")
    rows = (row("A1", NEXT), row("A2", LATER, DONE), row("A3", LATER), critical, row("A5", "SOON"))
    read = snapshot({"UNFORGET.md": ledger(*rows), CONFIG: "gate: {targets: [LATER]}"})
    lanes = board.lanes(read, board.cards(read))
    assert [(lane.name, [card.entry.id for card in lane.cards]) for lane in lanes] == [
        ("LATER", ["A4", "A3", "A2"]),
        ("NEXT", ["A1"]),
        ("No Target", ["A5"]),
    ]
    assert board.settled(read, lanes) == 1


def test_chains_run_from_cause_to_consequence_and_survive_a_cycle():
    links = {"A1": "A3", "A2": "A1, A3", "A4": "A5", "A5": "A4", "A6": "A99"}
    details = {name: f"Spawned-from: {parents}" for name, parents in links.items()}
    read = snapshot(ledger(*(row(f"A{number}") for number in range(1, 7)), **details))
    drawn = [
        [(one.card.entry.id, one.track, one.after) for one in chain]
        for chain in chains(read, board.cards(read))
    ]
    assert drawn[0] == [("A3", 0, []), ("A1", 1, [0]), ("A2", 0, [1, 0])]
    assert [[name for name, *_ in chain] for chain in drawn[1:]] == [["A4", "A5"]]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**a** `<b>` ~~c~~<br>d<!-- e -->", "<strong>a</strong> <code>&lt;b&gt;</code> <del>c</del><br>d"),
        ("[a](javascript:alert(1)) [b](docs/b.md)", "a b"),
        (
            "![a](https://a.invalid/a.png)",
            '<a href="https://a.invalid/a.png" rel="noopener noreferrer">a</a>',
        ),
        ("<img src=x>", "&lt;img src=x&gt;"),
        ("a &lt;b&gt; & c", "a &lt;b&gt; &amp; c"),
        ("a\u202eb", "a\ufffdb"),
    ],
)
def test_prose(text, shown):
    assert prose.inline(text) == shown


@pytest.mark.parametrize("unit", ["> ", "- ", "[", "*a ", "`", "<!--", "<div>\n"])
@pytest.mark.parametrize("times", [1500, 20_000])
def test_a_detail_of_piled_up_marks_still_shows(unit, times):
    assert "<div>" not in prose.blocks(f"first\n\n{unit * times} last")
    assert "last" in prose.blocks(f"first\n\n{unit * times} last")


def test_details_past_the_limit_are_shown_as_typed(tmp_path):
    names = [f"A{number}" for number in range(MOST_FORMATTED + 1)]
    text = page(write(tmp_path, ledger(*map(row, names), **dict.fromkeys(names, "**see** <b>"))))
    assert text.count("<strong>see</strong> &lt;b&gt;") == MOST_FORMATTED
    assert text.count("**see** &lt;b&gt;") == 1


def test_the_burn_down_follows_a_move_and_skips_what_cannot_be_read(tmp_path):
    for change in (
        {"app.py": ""},
        blockers(3),
        {"app.py": "pass"},
        "Broken.",
        blockers(2),
        {"UNFORGET.md": None, "my docs/UNFORGET.md": blockers(1)},
    ):
        commit(tmp_path, change)
    assert counts(tmp_path) == [3, 2, 1]


def test_the_burn_down_counts_a_branch_when_it_merges(tmp_path):
    commit(tmp_path, blockers(1))
    git(tmp_path, "switch", "-qc", "work")
    commit(tmp_path, blockers(9))
    commit(tmp_path, blockers(2))
    git(tmp_path, "switch", "-q", "main")
    git(
        tmp_path,
        "merge",
        "--no-ff",
        "-m",
        "Merge",
        "work",
        env=os.environ | {"GIT_COMMITTER_DATE": "2026-05-04T12:00Z"},
    )
    assert counts(tmp_path) == [1, 2]
    assert "4 May 2026: 2 blockers" in page(tmp_path)


def test_a_long_history_is_sampled_from_end_to_end(tmp_path):
    for number in range(1, 8):
        commit(tmp_path, blockers(number))
    assert (counts(tmp_path, 3), counts(tmp_path, 0)) == ([1, 4, 7], [])


def test_ref_shows_that_commit_and_links_to_it(tmp_path):
    first = commit(tmp_path, blockers(1))
    commit(tmp_path, blockers(0))
    env = {"GITHUB_REPOSITORY": "acme/demo", "GITHUB_SERVER_URL": "https://git.invalid"}
    text = page(tmp_path, "--ref", first, env=env)
    assert "Not ready to ship · acme/demo" in text
    links = map(html.unescape, re.findall(r'href="(http[^"]+)"', text))
    assert list(links) == [f"https://git.invalid/acme/demo/blob/{first}/UNFORGET.md?plain=1#L11"]


def test_uncommitted_changes_are_owned_up_to(tmp_path):
    commit(tmp_path, blockers(1))
    assert "uncommitted changes" not in page(tmp_path)
    assert "uncommitted changes" in page(write(tmp_path, blockers(0)))


def test_the_burn_down_of_one_file_counts_no_other(tmp_path):
    commit(tmp_path, {"UNFORGET.md": blockers(1), "ios/UNFORGET.md": blockers(5)})
    points = burn_down(tmp_path, "HEAD", read(Place(tmp_path, ("UNFORGET.md",))), None)
    assert [number for _, number in points] == [1]


def test_a_plan_has_its_own_lane_and_its_dependencies():
    tasks = "".join(
        f"    - {{task_number: {number}, name: Step {number}, depends_on: {after}}}\n"
        for number, after in ((1, []), (2, [1]), (3, [1, 2, 9]))
    )
    read = snapshot({"docs/plans/till.yaml": f"plan:\n  tasks:\n{tasks}", "UNFORGET.md": blockers(1)})
    cards = board.cards(read)
    assert [(lane.name, lane.is_gated) for lane in board.lanes(read, cards)] == [
        ("THIS", True),
        ("docs/plans/till.yaml", False),
    ]
    assert [[link.after for link in chain] for chain in chains(read, cards)] == [[[], [0], [0, 1]]]


def test_a_mistyped_path_writes_nothing(tmp_path):
    assert shipledger("report", tmp_path / "nowhere", "-o", tmp_path / "board.html").code == 2
    assert list(tmp_path.iterdir()) == []
