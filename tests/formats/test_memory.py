import pytest

from shipledger.model import State
from tests.formats.samples import DECISION, FAQ, TODO, checked, entry, errors, found, memory, opted_in
from tests.ledgers import CONFIG, ids, shipledger, snapshot, write

ONE = memory(Open=entry("T-001"))
DECISIONS = memory(
    DECISION,
    Active=entry("D-003", "active", "Replaces @@D-001 and @@D-002."),
    Superseded=entry("D-001", "superseded", "Superseded by `D-002`.")
    + "\n"
    + entry("D-002", "superseded", "It was superseded\nby D-003."),
)


def test_only_todos_and_frictions_are_work():
    files = memory(
        Open=entry("T-001"), Done=entry("T-002", "done"), Retired="- T-003 — merged\n  into T-001\n"
    )
    read = snapshot(files | DECISIONS | memory(FAQ, Open=entry("Q-001", body="Asked: today")))
    assert read.findings == read.blockers == []
    assert [one.state for one in read.entries] == [State.OPEN, State.DONE, *[State.RECORD] * 4]
    assert [(one.id, one.note) for one in read.ledgers[TODO].archived] == [("T-003", "merged into T-001")]


def test_the_gate_holds_the_areas_that_it_is_given():
    files = memory(Open=entry("T-001") + "\n" + entry("T-002", area="docs"))
    assert ids(snapshot(files | opted_in(TODO, gate="[docs]")).blockers) == ["T-002"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### T-001", "## T-001"),
        ("### T-001", "#### T-001"),
        ("### T-001", "###T-001"),
        ("### T-001", "### **t-001**"),
        ("### T-001 — ", "### "),
        (" · open_", " · opne_"),
        (" · open_", ", open_"),
        ("## Open", "## Opened"),
        ("## Open", "```\n## Open"),
        ("## Open", "<!--\n## Open"),
    ],
)
def test_a_slip_is_an_error_and_hides_no_blocker(old, new):
    files = {TODO: ONE[TODO].replace(old, new)} | opted_in(TODO)
    assert len(snapshot(files).blockers) == 1
    assert errors(files)


def test_an_entry_that_lost_its_heading_is_an_error_even_with_a_true_index():
    assert errors(memory(Open=entry("T-001").removeprefix("### "))) == ["entry-heading"]


@pytest.mark.parametrize("hidden", ["```md\n{}```", "~~~\n{}~~~", "<!--\n{}-->"])
def test_a_sample_is_not_an_entry(hidden):
    read = snapshot(memory(Open=entry("T-001", body=hidden.format(entry("T-002")))))
    assert (ids(read.entries), read.findings) == (["T-001"], [])


def test_manual_is_never_indexed_but_its_boxes_are_counted():
    files = memory(Manual=f"- F-244\n- [ ] Ring the bank\n- [x] Pay\n\n{entry('T-009')}", Open=entry("T-001"))
    read = snapshot(files)
    assert (ids(read.entries), read.ledgers[TODO].archived, read.findings) == (["T-001"], (), [])
    assert found({TODO: files[TODO].replace("manual (1)", "manual (1) — yours")}) == []
    assert found({TODO: files[TODO].replace("manual (1)", "manual (2)")}) == ["memory-index"]


def test_the_index_may_be_wrapped_in_any_way_and_drift_names_the_entry():
    assert found({TODO: ONE[TODO].replace("ci — Cache", "ci —\n  Cache")}) == []
    (finding,) = snapshot({TODO: ONE[TODO].replace("ci — Cache", "docs — Cache")}).findings
    assert finding.message == "The index is out of date for T-001."


def test_a_line_that_cannot_be_broken_may_be_long():
    assert (
        found(memory(Open=entry("T-001", body=f"- https://example.invalid/{'a' * 99}\n`{'a ' * 60}`"))) == []
    )


def test_another_tools_notes_are_not_a_ledger():
    assert not snapshot({TODO: "# Things\n\n- [ ] Ring the bank\n"}).ledgers


def test_ids_are_unique_across_packages():
    assert errors(ONE | memory(f"till/{TODO}", Open=entry("T-001", area="till"))) == ["duplicate-id"]
    assert errors(ONE | memory(f"till/{TODO}", Open=entry("T-001")) | opted_in(TODO)) == ["duplicate-id"]


def test_a_retired_id_is_not_taken_in_another_file(tmp_path):
    base = memory(f"till/{TODO}", Retired="- T-001 — cancelled\n") | memory(Open="")
    assert checked(tmp_path, base, ONE) == ["id-reused"]


def test_an_entry_may_move_to_its_package(tmp_path):
    moved = memory(f"till/{TODO}", Open=entry("T-001", area="till")) | memory(Open="")
    assert checked(tmp_path, ONE | opted_in("**/todo.md"), moved) == []


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("(@@T-001)", []),
        ("@@T-0011", ["dangling-citation"]),
        ("@@T-001#why", ["dangling-citation"]),
        ("`@@T-404` and @@T-404@root", []),
        ("```\n@@T-404\n```", []),
        ("# memory-refs: ignore\n@@T-404", []),
        ("\0@@T-404", []),
        ("See @@doc:guides/tax.rates#vat--gst.", []),
        ("See @@doc:guides/tax.rates.", []),
        ("@@doc:guides/tax.rates#rates", ["dangling-citation"]),
        ("@@doc:guides/tax", ["dangling-citation"]),
        ("@@skill:deploy#steps", []),
        ("@@skill:undeploy", ["dangling-citation"]),
        ("@@D-001", ["superseded-citation"]),
    ],
)
def test_citations(text, rules):
    pages = {
        "docs/site/guides/tax.rates.md": "# Rates\n\n## `VAT` & GST\n",
        ".github/skills/deploy/SKILL.md": "# Deploy\n\n## Steps\n",
        "node_modules/other/index.js": "@@T-404",
    }
    assert found(ONE | DECISIONS | pages | {"till.rs": text}) == rules


def test_citations_resolve_in_files_that_the_configuration_leaves_out():
    assert found(ONE | DECISIONS | {CONFIG: f"ledgers: [{TODO}]", "till.py": "@@D-003"}) == []


def test_successors_that_go_round_are_no_successors():
    pair = entry("D-001", "superseded", "Superseded by D-002") + entry(
        "D-002", "superseded", "Superseded by D-001"
    )
    assert found(memory(DECISION, Superseded=pair) | {"till.py": "@@D-001"}) == ["outdated-citation"]


def test_a_file_named_alone_is_not_blamed_for_its_citations(tmp_path):
    write(tmp_path, memory(Open=entry("T-001", body="See @@F-404.")))
    assert (shipledger("lint", tmp_path / TODO).code, shipledger("lint", tmp_path).code) == (0, 1)


@pytest.mark.parametrize(
    ("body", "issue"),
    [
        ("Planned in [#7](https://github.com/acme/demo/issues/7).", "https://github.com/acme/demo/issues/7"),
        ("It is slow.\n\nTracked as #7.", "#7"),
        ("See #7.", "#7"),
        ("Caused by #7.", ""),
        ("#7 made this worse.", ""),
        ("```\nPlanned in #7\n```", ""),
    ],
)
def test_only_a_tracking_link_is_the_entrys_issue(body, issue):
    assert snapshot(memory(Open=entry("T-001", body=body))).entries[0].issue == issue


def test_refs_lists_places_beside_the_title(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, ONE | {"a.py": "pass\n# @@T-001", "b.go": "// @@T-404"}))
    assert shipledger("refs", "t-001").out == "T-001  Cache table T-001  (open)\n  a.py:2  # @@T-001\n"
    every = shipledger("refs", "--format", "json").json["citations"]
    assert [(one["path"], one["status"]) for one in every] == [("a.py", "open"), ("b.go", "dangling")]
    assert shipledger("refs", "T-999").code == 2
