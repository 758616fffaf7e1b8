from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shipledger.errors import Refused
from shipledger.flows.editing import Proposal
from shipledger.model import Edit
from tests.formats.samples import DECISION, FAQ, TODO, entry, memory
from tests.ledgers import ids, shipledger, snapshot, write

TWO = memory(
    Manual="-   ring the bank  \n", Open=entry("T-001", body="Slow.") + "\n" + entry("T-002"), Done=""
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command on some files, which must then lint without error, and returns them all."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        write(tmp_path, files)
        ran = shipledger(*arguments)
        assert ran.code == 0, ran.err
        assert shipledger("lint").code == 0
        saved = (file for file in tmp_path.rglob("*") if file.is_file())
        return {file.relative_to(tmp_path).as_posix(): file.read_bytes().decode() for file in saved}

    return run


def test_close_moves_the_entry_and_adds_the_note(run):
    assert run(TWO, "close", "T-001", "--note", "Cached.") == memory(
        Manual="-   ring the bank  \n", Open=entry("T-002"), Done=entry("T-001", "done", "Slow.\n\nCached.")
    )


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip],
    ids=["clean", "windows", "no final newline"],
)
def test_close_and_reopen_give_the_same_bytes_back(run, saved):
    files = {TODO: saved(TWO[TODO])}
    assert run(files, "close", "T-002") != files
    assert run({}, "reopen", "T-002") == files


def test_add_takes_a_number_that_no_file_has_had(run):
    files = TWO | memory(f"till/{TODO}", Retired="- T-041 — cancelled\n") | memory(FAQ, Open="")
    after = run(files, "add", "Trim the log")
    assert f"### T-042 — Trim the log\n\n> _{date.today()} · cross-cutting · open_\n\n## Done" in after[TODO]


def test_add_starts_the_file_for_a_kind_and_area(run):
    after = run(TWO | {"till/a.py": ""}, "add", "Use cents", "--kind", "decision", "--area", "till")
    assert after[f"till/{DECISION}"].startswith("# Decisions — till\n\n<!-- memory:index -->")
    assert ids(snapshot(after).entries) == ["T-001", "T-002", "D-001"]


def test_a_question_is_added_with_its_asked_line(run):
    assert f'Asked: {date.today()} — "Why cents?"' in run(TWO, "add", "Why cents?", "--kind", "faq")[FAQ]


def test_retire_leaves_the_id_and_its_fate(run):
    after = run(TWO, "retire", "T-002", "--reason", "duplicate of T-001")
    assert after[TODO].endswith(
        f"## Done\n\n## Retired\n\n- T-002 — retired {date.today()} — duplicate of T-001\n"
    )
    assert run({"a.py": "# @@T-002\n"}, "fix")["a.py"] == "# @@T-001\n"
    assert "### T-003" in run({}, "add", "Another")[TODO]


def test_superseding_a_decision_moves_its_citations_on(run):
    files = memory(
        DECISION, Active=entry("D-001", "active") + "\n" + entry("D-002", "active", "Unlike @@D-001.")
    )
    after = run(files | {"a.py": "# @@D-001, `@@D-001`, @@D-001\r\n"}, "close", "D-001", "--by", "D-002")
    assert after["a.py"] == "# @@D-002, `@@D-001`, @@D-002\r\n"
    assert "Unlike @@D-001." in after[DECISION]
    assert after[DECISION].endswith("· superseded_\n\nSuperseded by D-002.\n")


def test_fix_regenerates_the_index_and_then_has_nothing_to_do(run):
    assert run({TODO: TWO[TODO].replace("open (2)", "open (7)")}, "fix") == TWO
    assert shipledger("fix", "--format", "json").json["files"] == []


def test_fix_follows_a_chain_and_leaves_manual_alone():
    old = entry("D-001", "superseded", "Superseded by D-002.") + entry(
        "D-002", "superseded", "Superseded by D-1000"
    )
    files = memory(DECISION, Active=entry("D-1000", "active"), Superseded=old)
    files |= memory(Manual="- read @@D-001\n", Open=entry("T-001", body=f"{'word ' * 18}on @@D-001"))
    fixed = Proposal.of(snapshot(files)).then(Edit("fix"), "", date.today()).files[TODO]
    assert "- read @@D-001\n" in fixed
    assert fixed.endswith("on\n@@D-1000\n")


def test_fix_overwrites_no_entry_that_is_inside_the_markers():
    end = "<!-- /memory:index -->\n"
    files = {TODO: TWO[TODO].replace(end, "") + end}
    assert Proposal.of(snapshot(files)).then(Edit("fix"), "", date.today()).files == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "long " * 20), "80 characters"),
        (("add", "Trim", "--area", "../up"), "not an area"),
        (("add", "Trim", "--kind", "frition"), "Did you mean friction?"),
        (("add", "Trim", "--body", "```sh"), "never closes"),
        (("close", "T-001", "--by", "T-404"), "not another current entry"),
        (("reopen", "T-001"), "already open"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, arguments, cause):
    ran = shipledger(*arguments, "--ledger", write(tmp_path, TWO))
    assert ran.code and cause in ran.err
    assert (tmp_path / TODO).read_bytes().decode() == TWO[TODO]


def test_the_next_heading_is_no_meta_line():
    files = {TODO: "# Todo\n\n## Open\n\n### T-001 — Bare\n\n### T-002 — Cut · copy · paste\n"}
    with pytest.raises(Refused, match="no line of date, area and status"):
        Proposal.of(snapshot(files)).then(Edit("close", "T-001"), TODO, date.today())


PIECES = [
    "## Done",
    "### T-900 — x",
    "<!-- /memory:index -->",
    "<!--",
    "```",
    "-",
    "word " * 19,
    "\n",
    "\r",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_body_stays_text(body):
    try:
        added = Proposal.of(snapshot(TWO)).then(
            Edit("add", text="Trim", values={"body": body}), "", date.today()
        )
    except Refused as refusal:
        assert "never closes" in str(refusal)
    else:
        assert (ids(added.after.entries), added.after.findings) == (["T-001", "T-002", "T-003"], [])
