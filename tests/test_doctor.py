import pytest

from benchmarks.formats import memory
from scripts.generate import ROOT
from shipledger.config import Config
from shipledger.flows.samples import sample_jobs, sample_texts
from shipledger.formats.starter import blank
from shipledger.policy.workflow_diagnosis import workflows
from shipledger.policy.workflows import PLACEHOLDER, read_workflows
from shipledger.sources.directory import Directory
from tests.ledgers import CONFIG, commit, ledger, row, shipledger, write

CHECK, MIRROR, RELEASE = (f".github/workflows/shipledger{name}.yml" for name in ("", "-mirror", "-release"))
OTHER = ".github/workflows/other.yml"
README_WORKFLOW = (ROOT / "README.md").read_text().split("```yaml\n")[1].partition("```")[0]
USES = "- uses: acme/shipledger@v1"
SOUND = {"UNFORGET.md": ledger(row("A1"))} | {
    path: text.replace(PLACEHOLDER, "acme/shipledger@v1") for path, text in sample_texts().items()
}


def doctor(root, env=None):
    run = shipledger("doctor", root, "--format", "json", env=env or {"GITHUB_TOKEN": None})
    misses = [one for one in run.json["checks"] if one["outcome"] == "miss"]
    assert all(one["fix"] for one in misses)
    return run.code, sorted({one["check"] for one in misses})


def edited(path, old, new):
    assert old in SOUND[path]
    return {path: SOUND[path].replace(old, new, 1)}


def in_check(after, line):
    return edited(CHECK, after, f"{after}\n{line}")


NO_MIRROR = "mirror: {enabled: false}"
BY_EVENT = "${{{{ github.event_name == '{}' && 'other' || 'shipledger' }}}}"
AFTER_BOTH = "needs: [gate, build]\n    if: always() && "
FAULTS = [
    ("placeholder", edited(MIRROR, "acme/shipledger@v1", PLACEHOLDER)),
    ("check", {CHECK: "name: nothing"}),
    ("check", in_check(USES, "        with: {mode: lint}")),
    ("path-filter", in_check("  pull_request:", "    paths: [UNFORGET.md]")),
    ("path-filter", in_check("  pull_request:", "    paths-ignore: ['**.md']")),
    ("branch-filter", in_check("  pull_request:", "    branches: ['**', '!main']")),
    ("branch-filter", edited(MIRROR, "[main]", "[master]")),
    ("event-types", edited(CHECK, ", labeled", "")),
    ("merge-group", edited(CHECK, "  merge_group:\n", "")),
    ("permissions", edited(CHECK, "pull-requests: write", "pull-requests: read")),
    ("permissions", edited(MIRROR, "issues: write", "issues: none")),
    ("skippable", in_check("ubuntu-latest", "    if: github.actor != 'x'")),
    ("skippable", in_check("ubuntu-latest", "    needs: test")),
    ("continue-on-error", in_check(USES, "        continue-on-error: true")),
    ("continue-on-error", edited(RELEASE, USES, f"{USES}\n        continue-on-error: true")),
    ("job-name", in_check("ubuntu-latest", "    name: Ledger")),
    ("job-name", {OTHER: "on: push\njobs: {test: {name: shipledger}}"}),
    ("job-name", in_check("  merge_group:", "  push: {branches: ['**']}") | {CONFIG: NO_MIRROR}),
    ("job-name", in_check("  merge_group:", "  workflow_dispatch:")),
    ("job-name", in_check("ubuntu-latest", f"    name: {BY_EVENT.format('merge_group')}")),
    ("job-name", in_check("ubuntu-latest", f"    name: {BY_EVENT.format('pull_request')}")),
    ("publish", edited(RELEASE, "needs: gate", f"{AFTER_BOTH}needs.build.result == 'success'")),
    ("publish", edited(RELEASE, "needs: gate", f"{AFTER_BOTH}needs.gate.result != 'skipped'")),
    ("concurrency", edited(MIRROR, "concurrency: shipledger-mirror", "")),
    ("mirror", {MIRROR: ""}),
    ("publish", edited(RELEASE, "needs: gate", "")),
    ("publish", edited(RELEASE, "needs: gate", "needs: gate\n    if: always()")),
    ("publish", {OTHER: "on: push\njobs: {a: {if: github.ref_type == 'tag', steps: [{run: uv publish}]}}"}),
    ("publish", {OTHER: "on: release\njobs: {a: {steps: [{run: uv publish}, {run: shipledger gate}]}}"}),
    ("publish", {CONFIG: "gate: {pull_requests: off}", RELEASE: ""}),
    ("workflow", {".github/workflows/shipledger-commands.yml": "on: [push"}),
    ("configuration", {CONFIG: "gait: {}"}),
    ("left-out", {CONFIG: "ledgers: [UNFORGET.md]", "ios/UNFORGET.md": ledger()}),
    ("ledger", {CONFIG: "ledgers: [UNFORGET.md, GONE.md]"}),
    ("ledger", {"UNFORGET.md": "No table."}),
    ("targets", {"UNFORGET.md": blank("Continuous")}),
    ("targets", {CONFIG: "ledgers: [{path: UNFORGET.md, gate: false}]"}),
]


@pytest.mark.parametrize(("check", "files"), FAULTS, ids=[check for check, _ in FAULTS])
def test_each_fault_is_the_only_miss(tmp_path, check, files):
    commit(tmp_path, SOUND | files)
    assert doctor(tmp_path) == (1, [check])


@pytest.mark.parametrize(
    "files",
    [
        {},
        {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in SOUND.items()},
        {path: text.replace("acme/shipledger", "acme/ledger-gate") for path, text in SOUND.items()},
        {CONFIG: NO_MIRROR, MIRROR: ""},
        {CHECK: README_WORKFLOW.replace(PLACEHOLDER, "acme/shipledger@v1"), MIRROR: ""},
        edited(RELEASE, "needs: gate", f"{AFTER_BOTH}needs.gate.result == 'success'"),
        edited(RELEASE, "needs: gate", f"{AFTER_BOTH}${{{{ !contains(needs.*.result, 'failure') }}}}"),
        {CONFIG: "ledgers: [UNFORGET.md]", "examples/UNFORGET.md": ledger()},
        {OTHER: "on: release\njobs: {a: {steps: [{run: shipledger gate}, {run: uv publish}]}}"},
        {OTHER: "on: [push]\njobs: {a: 1, b: {steps: 2, needs: {}}, c: {steps: [x], permissions: []}}"},
        edited(
            RELEASE,
            "  publish:\n    needs: gate",
            "  build:\n    needs: [gate]\n  publish:\n    needs: build",
        ),
    ],
)
def test_a_sound_set_up_has_no_miss(tmp_path, files):
    commit(tmp_path, SOUND | files)
    assert doctor(tmp_path) == (0, [])


def test_a_misspelt_area(tmp_path):
    commit(tmp_path, SOUND | memory(4) | {CONFIG: "ledgers: [{path: .github/memory/todo.md, gate: [cii]}]"})
    assert "Did you mean ci?" in shipledger("doctor", tmp_path, env={"GITHUB_TOKEN": None}).out


def test_a_ledger_under_another_name_is_pointed_out(tmp_path):
    others = {
        "UNFORGET-ios.md": ledger(row("A1")),
        "template.md": ledger(),
        "a.md": f"```\n{ledger(row('A1'))}```",
    }
    commit(tmp_path, SOUND | others)
    run = shipledger("doctor", tmp_path, "--format", "json", env={"GITHUB_TOKEN": None})
    (note,) = (one["message"] for one in run.json["checks"] if one["check"] == "misnamed")
    assert (run.code, note.partition(":")[0]) == (0, "UNFORGET-ios.md")


def test_no_ledger(tmp_path):
    commit(tmp_path, {path: text for path, text in SOUND.items() if path != "UNFORGET.md"})
    assert doctor(tmp_path) == (1, ["ledger"])


def test_an_uncommitted_ledger(tmp_path):
    commit(tmp_path, SOUND)
    assert doctor(write(tmp_path, {"ios/UNFORGET.md": ledger()})) == (1, ["tracked"])


def test_without_a_token_it_claims_no_protection(tmp_path):
    commit(tmp_path, SOUND)
    assert shipledger("doctor", tmp_path, env={"GITHUB_TOKEN": None}).out.endswith("is not known.\n")


def test_our_own_workflows_are_sound():
    found = workflows(read_workflows(Directory(ROOT)), sample_jobs(), Config(), "main")
    assert [(one.topic, one.outcome) for one in found] == [
        ("check", "ok"),
        ("mirror", "ok"),
        ("publish", "ok"),
    ]


@pytest.fixture
def online(tmp_path, github, repo):
    """The variables for a repository whose set-up is pushed and whose issues are in step."""
    commit(tmp_path, SOUND)
    repo.commit(SOUND)
    env = {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": "acme/demo", "GITHUB_SERVER_URL": None}
    assert shipledger("sync", env=env | {"GITHUB_TOKEN": github.token()}).code == 0
    return env | {"GITHUB_TOKEN": github.token(permissions={"contents": "read", "issues": "read"})}


@pytest.mark.parametrize(("ruleset", "means"), [(True, "a ruleset"), (False, "branch protection")])
def test_either_kind_of_rule_protects(tmp_path, github, repo, online, ruleset, means):
    repo.require_checks("tests", ruleset=not ruleset)
    repo.require_checks("tests", "shipledger", ruleset=ruleset)
    writes = len(github.writes)
    run = shipledger("doctor", tmp_path, env=online)
    assert (run.code, len(github.writes)) == (0, writes)
    assert f"required on main, by {means}" in run.out
    assert "Protected" in run.out


def test_a_check_that_is_not_required(tmp_path, repo, online):
    repo.require_checks("tests")
    assert doctor(tmp_path, online) == (1, ["required"])


@pytest.mark.parametrize(
    ("check", "pushed"),
    [
        ("issues", {"UNFORGET.md": ledger(row("A1"), row("A2"))}),
        ("pushed", {"UNFORGET.md": None}),
        ("pushed", {CHECK: None}),
    ],
)
def test_what_github_has_counts(tmp_path, repo, online, check, pushed):
    repo.commit(pushed)
    repo.require_checks("shipledger")
    assert doctor(tmp_path, online) == (1, [check])


@pytest.mark.parametrize("permissions", [None, {"issues": "read"}])
def test_a_token_that_cannot_see_is_never_a_pass(tmp_path, github, online, permissions):
    token = github.token(permissions=permissions) if permissions else "expired"
    assert doctor(tmp_path, online | {"GITHUB_TOKEN": token}) == (2, [])
