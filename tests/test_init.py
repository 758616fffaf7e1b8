import pytest

from shipledger.formats.starter import USES
from tests.ledgers import CONFIG, commit, git, ledger, row, shipledger, snapshot, write

ACTION = "acme/shipledger@v1.2.0"
WORKFLOWS = ".github/workflows"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    commit(tmp_path / "kiosk", {"README.md": "# Kiosk\n"})
    return tmp_path / "kiosk"


def init(root, *options):
    return shipledger("init", root, "--yes", "--action", ACTION, *options)


def files(root):
    found = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in found}


@pytest.mark.parametrize("preset", USES)
def test_each_preset_is_clean_passes_doctor_and_can_block(root, preset):
    assert init(root, "--preset", preset.lower()).code == 0
    assert shipledger("lint", root, "--format", "json").json["findings"] == []
    commit(root, {})
    assert shipledger("doctor", root).code == 0
    assert shipledger("gate", root).code == 0

    ratings = "🟡 HIGH | ⚪ Low | 🟡 High | 🟢 Good | ⚪ 1 file | Small"
    cells = {
        "Standard": f"🔴 THIS | No slip | {ratings}",
        "Compact": f"**🔴 THIS · No slip** | {ratings}",
        "Lean": "🔴 THIS | No slip | 🟡 HIGH | Small",
        "Continuous": f"🟢 NOW | No slip | {ratings}",
    }
    write(
        root,
        files(root)["UNFORGET.md"].replace("---|\n", f"---|\n| P1 | {cells[preset]} | `@status:open` |\n", 1),
    )
    gate = shipledger("gate", root, "--format", "json").json
    assert ([one["id"] for one in gate["blockers"]], gate["findings"]) == (["P1"], [])


def test_it_writes_the_configuration_and_the_workflows(root):
    out = init(root).out
    written = files(root)
    config = snapshot(written).config
    assert (config.pull_requests, config.dashboard) == ("all", True)
    assert written[CONFIG].startswith("version: 1\n")
    workflows = {path: text for path, text in written.items() if path.startswith(WORKFLOWS)}
    assert len(workflows) == 4
    assert all(ACTION in text and "your-org" not in text for text in workflows.values())
    assert out.index("Left to do") < out.index("git add") < out.index("required") < out.index("doctor")


def test_it_overwrites_nothing_and_can_run_again(root):
    own = {
        "docs/UNFORGET.md": ledger(row("A1")),
        CONFIG: "# ours\n",
        f"{WORKFLOWS}/shipledger.yml": "# ours\n",
    }
    write(root, own)
    assert f"kept {WORKFLOWS}/shipledger.yml" in init(root, "--preset", "lean").out
    first = files(root)
    assert own.items() <= first.items()
    assert "UNFORGET.md" not in first
    assert "nothing was written" in shipledger("init", root, "--yes").out
    assert files(root) == first


def test_a_renamed_workflow_is_not_written_again_and_lends_its_action(root):
    init(root)
    (root / WORKFLOWS / "shipledger.yml").rename(root / WORKFLOWS / "ledger.yaml")
    (root / WORKFLOWS / "shipledger-mirror.yml").unlink()
    shipledger("init", root, "--yes")
    assert f"{WORKFLOWS}/shipledger.yml" not in files(root)
    assert ACTION in files(root)[f"{WORKFLOWS}/shipledger-mirror.yml"]


@pytest.mark.parametrize(
    "sign",
    [
        {".changeset/config.json": "{}"},
        {"release-please-config.json": "{}"},
        {f"{WORKFLOWS}/r.yml": "on: push\njobs: {r: {steps: [{uses: release-plz/action@v0.5}]}}"},
    ],
)
def test_a_release_tool_narrows_the_gate(root, sign):
    init(write(root, sign))
    assert snapshot(files(root)).config.pull_requests == "release"


def test_their_own_publish_job_gets_advice_and_no_second_release_workflow(root):
    write(root, {f"{WORKFLOWS}/npm.yml": "on: release\njobs: {npm: {steps: [{run: npm publish}]}}"})
    assert "make `npm` need a job" in init(root).out
    assert f"{WORKFLOWS}/shipledger-release.yml" not in files(root)


@pytest.mark.parametrize("branch", ["master", "1.10"])
def test_the_mirror_follows_the_default_branch(root, branch):
    git(root, "branch", "-m", branch)
    init(root)
    commit(root, {})
    assert f"A push to {branch} mirrors" in shipledger("doctor", root).out


@pytest.mark.parametrize(
    ("pattern", "path"), [("UNFORGET.md", "UNFORGET.md"), ("notes/", "notes/UNFORGET.md")]
)
def test_an_ignored_ledger_is_named_with_a_fix_that_works(root, pattern, path):
    write(root, {".gitignore": f"dist\n{pattern}\n", path: ledger(row("A1"))})
    out = init(root).out
    assert [name for name in files(root) if "UNFORGET" in name] == [path]
    commit(root, {})
    doctor = shipledger("doctor", root)
    assert doctor.code == 1
    for text in (out, doctor.out):
        assert f"`{pattern}` in .gitignore, line 2" in text
        assert f"git add -f {path}" in text
    git(root, "add", "-f", path)
    assert shipledger("doctor", root).code == 0


def test_questions(root):
    assert shipledger("init", root, typed=f"LEAN\nrelease\nnonsense\n{ACTION}\n").code == 0
    written = files(root)
    assert "ROI" not in written["UNFORGET.md"]
    assert snapshot(written).config.pull_requests == "release"
    assert ACTION in written[f"{WORKFLOWS}/shipledger.yml"]


def test_no_answer_writes_nothing(root):
    run = shipledger("init", root, typed="")
    assert (run.code, list(files(root))) == (2, ["README.md"])
    assert "--yes" in run.err


def test_a_bad_action_is_refused(root):
    run = shipledger("init", root, "--yes", "--action", "acme/shipledger")
    assert (run.code, list(files(root))) == (2, ["README.md"])
    assert "OWNER/REPO@REF" in run.err


def test_the_app_needs_no_workflows(root):
    init(root, "--app")
    assert sorted(files(root)) == [CONFIG, "README.md", "UNFORGET.md"]
    commit(root, {})
    assert (shipledger("doctor", root, "--app").code, shipledger("doctor", root).code) == (0, 1)


def test_it_writes_through_no_link(root, tmp_path):
    elsewhere = write(tmp_path / "elsewhere", {})
    (root / ".github").symlink_to(elsewhere)
    assert init(root).code == 2
    assert list(elsewhere.iterdir()) == []


def test_outside_git_it_says_to_start_a_repository(tmp_path):
    run = init(tmp_path)
    assert run.code == 0
    assert "git init" in run.out
