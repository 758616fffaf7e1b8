"""Each format through the Action: a pull request, and a mirror that was opted in to."""

import pytest

from tests.action_runs import check, propose, push, states
from tests.formats.samples import (
    DECISION,
    PLAN,
    RESEARCHES,
    TODO,
    entry,
    memory,
    opted_in,
    plan,
    research,
    task,
)
from tests.ledgers import CONFIG, ledger

QUESTION = "- OQ-1 — Do consoles allow cloud slots?"
EACH = memory(Open=entry("T-001")) | plan(task(1)) | research(QUESTION)


def test_nothing_is_gated_or_mirrored_until_asked(repo):
    assert push(repo, EACH).code == 0
    pull = propose(repo)
    assert check(pull).code == 0
    assert repo.issues == pull.comments == []


@pytest.mark.parametrize("glob", [TODO, "docs/plans/*", f"{RESEARCHES}/*"])
def test_an_opted_in_gate_holds_a_pull_request(repo, glob):
    repo.commit(EACH | opted_in(glob))
    step = check(propose(repo))
    assert (step.code, step.outputs["blocker-count"]) == (1, "1")


def test_an_edited_entry_shows_what_cites_it_at_a_fixed_cost(github):
    def requests(files):
        repo = github.repository(f"acme/demo{files}")
        code = {f"src/{n}.py": f"# {n}\n" for n in range(files)} | {"till.py": "pass\n# @@D-001\n"}
        repo.commit(code | memory(DECISION, Active=entry("D-001", "active", "Round once.")))
        pull = propose(repo, memory(DECISION, Active=entry("D-001", "active", "Round each line.")))
        assert check(pull).code == 0
        assert "is edited. Re-read what cites it: [`till.py:2`]" in pull.comments[0].body
        return len(github.requests)

    assert requests(10) == requests(100)


def test_a_dangling_citation_fails_its_pull_request(repo):
    repo.commit(EACH)
    step = check(propose(repo, {"till.py": "# @@T-002\n"}))
    assert step.code == 1
    assert "file=till.py" in step.commands("error")[0]


def test_memory_is_mirrored(repo):
    theirs = repo.open_issue("Theirs: slow tables")
    linked = entry("T-003", body=f"Planned in [#1]({theirs.html_url}).")
    push(repo, memory(Open=entry("T-001") + entry("T-002") + linked) | opted_in(TODO))
    assert states(repo) == ["Theirs open", "T-001 open", "T-002 open"]
    done = entry("T-001", "done") + linked.replace("open", "done")
    push(repo, memory(Done=done, Retired="- T-002 — retired 2026-04-01 — the vendor fixed it\n"))
    assert states(repo) == ["Theirs completed", "T-001 completed", "T-002 not_planned"]
    assert repo.issues[2].title == "T-002: Cache table T-002"


def test_a_plans_pull_request_shows_progress_and_the_graph(repo):
    later = task(2, 1, name="""'Say "hi"]; click'"""), task(3, 2)
    repo.commit(plan(task(1), *later))
    pull = propose(repo, plan(task(1, status="completed"), *later))
    assert check(pull).code == 0
    body = pull.comments[0].body
    assert "1 of 3 tasks finished (was 0). Now ready: **2** Say" in body
    assert '  n0["✓ 1: Step 1"]\n  n1["2: Say #34;hi#34;#93;#59; click"]' in body
    assert "  n0 --> n1\n  n1 --> n2\n```" in body


@pytest.mark.parametrize("path", [PLAN, "docs/plans/export/plan-01.yaml"])
@pytest.mark.parametrize("others", [{}, plan(task(9, status="completed"), path="docs/plans/b.yaml")], ids=len)
@pytest.mark.parametrize(("status", "state"), [("completed", "completed"), ("pending", "open")])
def test_a_deleted_plan_closes_the_issues_of_its_finished_tasks(repo, path, others, status, state):
    push(repo, plan(task(1), path=path) | others | opted_in("docs/plans/*"))
    assert states(repo) == ["1 open"]
    repo.commit(plan(task(1, status=status), path=path))
    step = push(repo, {path: None})
    assert states(repo) == [f"1 {state}"]
    assert step.code == 0 or state == "open"


def test_a_pull_request_may_delete_the_last_plan_once_it_is_finished(repo):
    repo.commit(plan(task(1, status="completed")) | opted_in("docs/plans/*"))
    assert check(propose(repo, {PLAN: None})).code == 0


def test_a_rewritten_session_fails_its_pull_request(repo):
    repo.commit(research(QUESTION))
    pull = propose(repo, research(QUESTION, "### 2026-03-03 09:00 — A better story"))
    assert check(pull).code == 1
    assert "log-rewritten" in pull.comments[0].body


def test_research_is_mirrored_while_it_is_active(repo):
    push(repo, research(f"{QUESTION}\n- RISK-1 — Loss") | opted_in(f"{RESEARCHES}/*"))
    assert states(repo) == ["OQ-1 open"]
    push(repo, research(QUESTION, header="Lifecycle: paused\n"))
    assert states(repo) == ["OQ-1 not_planned"]
    push(repo, research(QUESTION))
    assert states(repo) == ["OQ-1 open"]
    push(repo, research(f"{QUESTION} Answered: yes."))
    assert states(repo) == ["OQ-1 completed"]


def test_ordinary_yaml_costs_no_request(github):
    def requests(name, files):
        repo = github.repository(name, {"UNFORGET.md": ledger(), CONFIG: "version: 1"} | files)
        assert check(propose(repo)).code == 0
        return len(github.requests)

    ordinary = dict.fromkeys(("compose.yaml", "k8s/planet.yml", ".github/workflows/tf-plan.yml"), "a: 1")
    assert requests("acme/with", ordinary) == requests("acme/without", {})
