import pytest

from shipledger.model import State
from tests.formats.samples import PLAN, checked, errors, found, opted_in, plan, task
from tests.ledgers import ids, shipledger, snapshot, write

FIRST, SECOND = (f"docs/plans/export/plan-0{n}.yaml" for n in (1, 2))
STRICT = "planner_compliance: {planner_version: 4.0.0, strict_enforcement: true, required_features: [%s]}\n"


def test_numbers_keep_their_spelling_and_their_lines():
    read = snapshot(plan(task("1.1"), task("1.10", "1.1"), task('"2"', "1.10"), task(3, "2.0")))
    assert [(one.id, one.line) for one in read.entries] == [("1.1", 3), ("1.10", 7), ("2", 11), ("3", 15)]
    assert read.findings == read.blockers == []


def test_only_completed_and_skipped_are_finished():
    statuses = ("completed", "skipped", "failed", "Completed", "null")
    read = snapshot(plan(*(task(n, status=status) for n, status in enumerate(statuses))))
    assert [one.state for one in read.entries] == [State.DONE, State.WITHDRAWN, *[State.OPEN] * 3]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/plans/pricing.yaml", "plan:\n  price: 5\n"),
        ("plan.yml", "plan:\n  tasks:\n    - get: repo\n"),
        ("docs/plans/old.yaml", "plan:\n#  - task_number: 1\n"),
        ("docs/plans/export/index.yaml", "plan_index:\n  tasks:\n    - task_number: 1\n"),
        ("docs/plans/broken.yaml", "{{ template }}: ["),
    ],
)
def test_other_yaml_is_not_a_plan(path, text):
    assert not snapshot({path: text}).ledgers


@pytest.mark.parametrize(
    "form", ["{}", '"{}"', "{{file: plan-01.yaml, task: {}}}", '"file:plan-01.yaml:task:{}"']
)
def test_a_folder_shares_its_numbers(form):
    first = plan(task(1), path=FIRST)
    assert found(first | plan(task(2, form.format(1)), path=SECOND)) == []
    assert found(first | plan(task(2, form.format(9)), path=SECOND)) == ["missing-dependency"]
    assert found(first | plan(task(1), path=SECOND)) == ["duplicate-id"]


def test_plans_side_by_side_are_separate():
    files = plan(task(1), path="docs/plans/plan-tax.yaml") | plan(task(1), path="docs/plans/plan-till.yaml")
    assert (len(snapshot(files).ledgers), found(files)) == (2, [])


def test_naming_one_part_reads_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, plan(task(1), path=FIRST) | plan(task(2, 1), path=SECOND)))
    for path in (SECOND, "docs/plans/export"):
        assert [one["id"] for one in shipledger("list", path, "--format", "json").json["entries"]] == [
            "1",
            "2",
        ]


def test_a_markdown_part_is_a_warning_unless_it_is_a_copy():
    files = plan(task(2, 1), path=SECOND) | {SECOND.replace("yaml", "md"): "## Task 2: Step\n"}
    assert found(files | {FIRST.replace("yaml", "md"): "## Task 1: Step\n"}) == ["plan-part"]


def test_tasks_in_a_mapping_still_count():
    files = plan(task(1), path=FIRST) | {SECOND: "tasks:\n  task_2: {name: Step, depends_on: [1]}\n"}
    assert (ids(snapshot(files).entries), found(files)) == (["1", "2"], ["plan-part"])


def test_each_cycle_is_shown():
    findings = snapshot(plan(task(1, 3), task(2, 1), task(3, 2), task(4, 4), task(5, 1))).findings
    assert [one.message.partition(": ")[2] for one in findings] == ["1 → 3 → 2 → 1.", "4 → 4."]


def test_overlap_needs_one_wave_and_ignores_spelling():
    assert errors(plan(task(1, files="[a.py]"), task(2, files="[./a.py]"))) == ["file-overlap"]
    assert errors(plan(task(1, files="[a.py, a.py]"), task(2), task(3, 2, files="[a.py]"))) == []


@pytest.mark.parametrize(("needs", "rules"), [((2,), []), ((), ["data-flow"])])
def test_a_consumer_may_depend_on_its_producer_indirectly(needs, rules):
    registry = "data_flow_registry: {producers: {Row: [{task: 1}]}, consumers: {Row: [{task: '3'}]}}\n"
    assert found(plan(task(1), task(2, 1), task(3, *needs), top=registry)) == rules


POINTS = "{key_points: [{point: Voided receipts skipped}]}"


@pytest.mark.parametrize(
    ("feature", "bad", "repair"),
    [
        ("", {"type": "integration"}, {"integration_criteria": "[Both agree]"}),
        ("", {"integration_criteria": "[Both agree]"}, {"type": "Integration"}),
        (
            "success_criteria",
            {"implementation": POINTS, "success_criteria": "[It works]"},
            {"success_criteria": "[{criterion: No voided row is left}]"},
        ),
        (
            "documentation_targets",
            {"files": "[README.md]"},
            {"runtime_metadata": "{documentation_targets: [a]}"},
        ),
        (
            "dependency_checks",
            {"description": "Depends on rows."},
            {"runtime_metadata": "{dependency_checks: [a]}"},
        ),
    ],
)
def test_strict_mode(feature, bad, repair):
    sound = {"runtime_metadata": "{}", "implementation": POINTS}

    def broken(fields, top=STRICT % feature):
        return errors(plan(task(1, **sound), task(2, 1, **sound | fields), top=top))

    assert (broken(bad), broken(bad | repair), broken(bad, "")) == (["strict-plan"], [], [])


@pytest.mark.parametrize(
    "files",
    [
        plan(task(1), "    - {name: No number}\n"),
        plan(task(1), "    - just text\n"),
        plan(task(1, name='""')),
        plan(task(1, files="a.py")),
        plan(task(1, type="chore")),
        plan(task(1, commit="{type: feat}")),
        plan(task(1), task(2, "{task: 1}")),
        plan(task(1, status="pending") + "      status: completed\n"),
        plan(task(1), top="conductor: {quality_control: {agents: {mode: explicit}}}\n"),
        plan(task(1), top="planner_compliance: {strict: true}\n"),
    ],
)
def test_what_conductor_refuses_is_an_error(files):
    assert errors(files) == ["plan-shape"]


def test_merged_keys_count():
    read = snapshot(plan(task(1, **{"<<": "*done"}), top="done: &done {status: completed, name: Other}\n"))
    assert [(one.title, one.state) for one in read.entries] == [("Step 1", State.DONE)]


def test_a_long_chain_needs_no_recursion():
    chain = [task(n, n - 1) for n in range(2, 1500)]
    assert found(plan(task(1), *chain)) == []
    assert found(plan(task(1, 1499), *chain)) == ["dependency-cycle"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        (BOMB, "limit of 100,000 values"),
        ("a: &a {<<: *a}\n", "limit of 100,000 values"),
        ("a: " + "[" * 200_000, "limit of 100 levels"),
        ("a:\n" + "- " * 200_000, "limit of 100 levels"),
        ("a: 1\nb: \x01\n", "not valid YAML on line 2"),
        ("a:\n\tb: 1\n", "a tab indents"),
        ("a:\xa01\nb: 2\n", "no-break space"),
        ("<<<<<<< HEAD\na: 1\n=======\n", "unfinished merge"),
    ],
    ids=["bomb", "loop", "flow", "block", "control", "tab", "no-break space", "merge"],
)
def test_bad_yaml_is_refused_by_name(top, cause):
    assert cause in snapshot(plan(task(1), top=top + "\n")).unreadable[0].message


def test_a_gated_task_is_not_deleted_or_skipped_in_silence(tmp_path):
    base = plan(task(1), task(2)) | opted_in("docs/plans/*")
    assert checked(tmp_path, base, plan(task(1))) == ["blocker-removed"]
    assert checked(tmp_path, base, {PLAN: None}) == ["blocker-removed"] * 2
    assert checked(tmp_path, base, plan(task(1), task(2, status="skipped"))) == ["demotion-reason"]
    assert (
        checked(tmp_path, base, plan(task(1), task(2, status="skipped", reason="The vendor does it"))) == []
    )


def test_a_glob_of_files_gates_their_folder():
    assert ids(snapshot(plan(task(1), path=FIRST) | opted_in("docs/plans/**/*.yaml")).blockers) == ["1"]
