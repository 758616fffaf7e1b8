"""Work that is in an unusual place still counts, and an edit takes no other text with it."""

import pytest

from tests.formats.samples import INDEX, PLAN, TODO, entry, found, memory, opted_in, plan, research, task
from tests.ledgers import CONFIG, ids, ledger, shipledger, snapshot, write

FINISHED = plan(task(1, status="completed"))[PLAN]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("name", "glob", "files", "blocker"),
    [
        ("plan", "work/*.yaml", plan(task(1), path="work/export.yaml") | {"work/ci.yaml": "a: 1"}, "1"),
        ("memory", "notes/*.md", {"notes/todo.md": memory(Open=entry("T-001"))[TODO]}, "T-001"),
        ("research", "notes/*", research("- OQ-1 — Which slot?", path="notes/saves/RESEARCH.md"), "OQ-1"),
    ],
)
def test_a_glob_finds_ledgers_outside_their_usual_folder(name, glob, files, blocker, named):
    config = f'ledgers: [{{path: "{glob}", gate: true{f", format: {name}" * named}}}]'
    read = snapshot(files | {CONFIG: config})
    assert (len(read.ledgers), ids(read.blockers)) == (1, [blocker])


@pytest.mark.parametrize(
    "text",
    [
        f"plan:\n  phases:\n  - tasks:\n{task(2)}",
        f"plan:\n  task:\n{task(2)}",
        f"Plan:\n  tasks:\n{task(2)}",
        f"{FINISHED}tasks:\n{task(2)}",
        f"{FINISHED}      subtasks:\n      - {{task_number: 2, name: Write, files: [b.py]}}\n",
    ],
)
def test_a_task_under_another_key_counts_with_a_warning(text):
    read = snapshot({PLAN: text} | opted_in("docs/plans/*"))
    assert (ids(read.blockers), [one.rule for one in read.findings]) == (["2"], ["plan-part"])


def test_a_mention_of_a_task_is_not_another_task():
    read = snapshot({PLAN: f"{FINISHED}commits:\n- {{task_number: 1, name: Rows}}\n- {{task_number: 9}}\n"})
    assert (ids(read.entries), list(read.findings)) == (["1"], [])


def test_an_indented_plan_is_found():
    assert ids(snapshot({PLAN: f"# Export\n  plan:\n   tasks:\n{task(2)}"}).entries) == ["2"]


def test_a_linked_plan_is_refused_but_other_linked_yaml_is_left_alone(tmp_path):
    root = write(tmp_path / "root", {"UNFORGET.md": ledger(), "docs/plans/README.md": ""})
    (root / "plan.yaml").symlink_to(write(tmp_path, plan(task(1))) / PLAN)
    assert shipledger("gate", root).code == 0
    (root / "plan.yaml").rename(root / PLAN)
    run = shipledger("gate", root)
    assert (run.code, "symbolic link" in run.out) == (2, True)


def test_only_a_todo_file_has_a_manual_section():
    path = ".github/memory/friction.md"
    assert ids(snapshot(memory(path, Manual=entry("F-001")) | opted_in(path)).blockers) == ["F-001"]


def retired(root, text, monkeypatch):
    monkeypatch.chdir(write(root, memory(Open=text)))
    return shipledger("retire", "T-002", "--reason", "the table is gone"), (root / TODO).read_text()


def test_retiring_spares_text_under_a_heading_of_its_own(tmp_path, monkeypatch):
    run, text = retired(tmp_path, f"{entry('T-002')}\n### Later ideas\n\nPrint in colour.\n", monkeypatch)
    assert (run.code, "Later ideas" in run.err, "Print in colour." in text) == (1, True, True)


def test_retiring_spares_a_footer(tmp_path, monkeypatch):
    run, text = retired(tmp_path, f"{entry('T-002')}\n---\n\nEach todo needs a test.\n", monkeypatch)
    assert (run.code, "needs a test" in run.err, "needs a test" in text) == (1, True, True)


def test_retiring_keeps_the_link_definitions_that_other_entries_use(tmp_path, monkeypatch):
    links = "[rates]: docs/rates.md\n[own]: docs/own.md"
    entries = f"{entry('T-001', body='See [Rates].')}\n{entry('T-002', body=links)}"
    run, text = retired(tmp_path, entries, monkeypatch)
    assert (run.code, "See [Rates].\n\n[rates]: docs/rates.md\n\n## Retired" in text) == (0, True)
    assert "own.md" not in text


CARD = "---\n\n### Gone\n- **Path**: `gone/`\n"
TABLE = "| Research | Updated |\n|---|---|\n| [Gone](gone/RESEARCH.md) | 2026-01-01 10:00 |\n"
GUIDE = "### How to read this\n\n- Tip: newest first\n"
OWNERS = "### Owners\n\nAsk first.\n\n| Team | Topic |\n|---|---|\n| Engine | Saves |\n"


@pytest.mark.parametrize(
    "parts",
    [(GUIDE, CARD, OWNERS), (CARD, GUIDE, CARD, OWNERS), (GUIDE, TABLE, OWNERS), (OWNERS, TABLE, GUIDE)],
)
def test_rendering_an_index_keeps_all_that_is_not_the_index(tmp_path, parts):
    files = research("") | {INDEX: "\n".join(("# Researches\n", *parts))}
    assert shipledger("fix", "--ledger", write(tmp_path, files)).code == 0
    text = (tmp_path / INDEX).read_text()
    assert (GUIDE in text, OWNERS in text, "Gone" in text) == (True, True, False)
    assert found(files | {INDEX: text}) == []
