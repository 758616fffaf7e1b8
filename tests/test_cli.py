"""The command line's contract: exit codes, JSON, and clear words for bad input."""

import subprocess
import sys

import pytest

from shipledger.policy.gate import lint
from shipledger.render.wording import headline
from tests.ledgers import CONFIG, DONE, NEXT, commit, git, ledger, row, shipledger, snapshot, write

BLOCKED = ledger(row("A1"), row("A2", NEXT), row("A3", status=DONE))


def test_a_blocker_fails_the_gate_but_not_the_lint(tmp_path):
    write(tmp_path, BLOCKED)
    assert [shipledger(command, tmp_path).code for command in ("lint", "list", "gate")] == [0, 0, 1]
    assert shipledger("gate", tmp_path, "--format", "json").json == {
        "schema": 1,
        "verdict": "fail",
        "reason": "release-blocked",
        "findings": [],
        "blockers": [
            {
                "id": "A1",
                "path": "UNFORGET.md",
                "line": 11,
                "format": "unforget",
                "ledger": "UNFORGET.md",
                "title": "Receipt A1 prints twice",
                "status": "open",
                "target": "THIS",
                "blocking": True,
            }
        ],
    }


def test_text_shows_the_row_and_the_fix_with_no_colour(tmp_path):
    faulty = row("A1", "THSI")
    result = shipledger("lint", write(tmp_path, ledger(faulty)))
    assert result.code == 1
    assert result.out.splitlines()[:3] == [
        'UNFORGET.md:11: error[unknown-value] A1 has the unknown Target "THSI".',
        f"  │ {faulty}",
        "  fix: Did you mean THIS?",
    ]


def test_github_format(tmp_path):
    first = shipledger("gate", write(tmp_path, BLOCKED), "--format", "github").out.splitlines()[0]
    assert first == "::error file=UNFORGET.md,line=11,title=A1 blocks the release::Receipt A1 prints twice"


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ("--blockers", "A1"),
        ("--unresolved", "A1 A2"),
        ("--target next", "A2"),
        ("--search kiosk", "A3"),
        ("--status open", "A1 A2"),
    ],
)
def test_list_filters(tmp_path, options, listed):
    entries = shipledger("list", write(tmp_path, BLOCKED), *options.split(), "--format=json").json["entries"]
    assert [entry["id"] for entry in entries] == listed.split()


def test_several_paths_keep_their_own_configuration(tmp_path, monkeypatch):
    write(tmp_path / "a", BLOCKED)
    write(tmp_path / "b", {"UNFORGET.md": BLOCKED, CONFIG: "gate: {targets: [NEXT]}"})
    monkeypatch.chdir(tmp_path)
    blockers = shipledger("gate", "a", "b", "--format", "json").json["blockers"]
    assert [(one["path"], one["id"]) for one in blockers] == [
        ("a/UNFORGET.md", "A1"),
        ("b/UNFORGET.md", "A2"),
    ]


def test_the_default_path_is_the_git_root_and_a_ref_is_read_from_git(tmp_path, monkeypatch):
    commit(tmp_path, {"UNFORGET.md": BLOCKED, "src/a.py": ""})
    git(tmp_path, "tag", "v1")
    write(tmp_path, ledger())
    monkeypatch.chdir(tmp_path / "src")
    assert [shipledger("gate", *more).code for more in ([], ["--ref", "v1"], ["--ref", "v9"])] == [0, 1, 2]


def test_a_git_ignored_ledger_still_gates_on_this_machine(tmp_path):
    commit(tmp_path, {".gitignore": "UNFORGET.md\nbuild/\n", "UNFORGET.md": BLOCKED, "build/UNFORGET.md": ""})
    assert shipledger("gate", tmp_path).code == 1


def test_untracking_and_ignoring_the_ledger_deletes_it_for_everyone_else(tmp_path):
    commit(tmp_path, BLOCKED)
    git(tmp_path, "rm", "--cached", "UNFORGET.md")
    write(tmp_path, {".gitignore": "UNFORGET.md\n"})
    assert "deletes its ledger" in shipledger("check", tmp_path, "--base", "main").out


@pytest.mark.parametrize("command", ["lint", "list", "gate"])
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": ""}, "git-ignores"),
        (BLOCKED.encode("utf-16"), "not UTF-8"),
        (b"\x89PNG\r\n\x00\xff", "not UTF-8"),
        (b"x" * (20 * 2**20 + 1), "limit of 20 MB"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "gate:\n  pull_request: all"}, "line 2: unknown key"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "gate: {targets: [THSI]}"}, "Did you mean THIS?"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "gate: {targets: []}"}, "nothing would ever block"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "rules: {tiers: off}"}, "Did you mean tier?"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "mirror: {}\nmirror: {}"}, "given twice"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "ledgers: [{path: UNFORGET.md, gate: [THSI]}]"}, "no Target"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "version: 2"}, "Upgrade shipledger"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "gate: [\n"}, "not valid YAML"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "ledgers: [../UNFORGET.md]"}, "outside the repository"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "ledgers: [UNFORGET.md, gone.md]"}, "does not exist"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "ledgers: " + "[" * 5000}, "limit of 100 levels"),
        ({"UNFORGET.md": BLOCKED, CONFIG: "ledgers: &a [*a]"}, "aliases"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_cannot_tell_and_says_why(tmp_path, command, files, cause):
    write(tmp_path, files)
    text, data = shipledger(command, tmp_path), shipledger(command, tmp_path, "--format", "json")
    assert (text.code, data.code, data.json["verdict"]) == (2, 2, "unknown")
    assert cause in text.out + text.err


def test_a_link_is_never_followed(tmp_path):
    write(tmp_path / "elsewhere", ledger())
    write(tmp_path / "repo", {CONFIG: "ledgers: [UNFORGET.md, docs/UNFORGET.md]"})
    (tmp_path / "repo/UNFORGET.md").symlink_to(tmp_path / "elsewhere/UNFORGET.md")
    (tmp_path / "repo/docs").symlink_to(tmp_path / "elsewhere")
    result = shipledger("gate", tmp_path / "repo")
    assert (result.code, result.out.count("symbolic link")) == (2, 2)


def test_a_usage_error_is_json_too():
    result = shipledger("check", "--format", "json")
    assert (result.code, "--base" in result.json["error"]) == (2, True)


@pytest.mark.parametrize(
    "text",
    ["", "# nothing\n", "gate:\n", "\ufeffRules:\r\n  Tier: OFF\r\n", "gate:\n\xa0\xa0targets: 🔴 this"],
)
def test_a_configuration_as_people_type_it(tmp_path, text):
    assert shipledger("gate", write(tmp_path, {"UNFORGET.md": BLOCKED, CONFIG: text})).code == 1


def test_local_commands_import_nothing_heavy(tmp_path):
    write(tmp_path, BLOCKED)
    for command in (["lint"], ["gate"], ["check", "--base", "."], ["close", "A1"]):
        started = [sys.executable, "-X", "importtime", "-m", "shipledger", *command]
        log = subprocess.run(started, cwd=tmp_path, capture_output=True, text=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "mistune" in imported
        assert not imported & {"github", "requests", "yaml", "jinja2", "flask", "dbos", "re2"}


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("{path: 'plans/*', format: plan}", 0),
        ("{path: 'plans/*'}", 2),
        ("{path: '*.md', format: unforget}", 2),
    ],
)
def test_only_ledgers_that_come_and_go_may_all_be_absent(tmp_path, setting, code):
    assert shipledger("gate", write(tmp_path, {CONFIG: f"ledgers: [{setting}]"})).code == code


def test_a_clean_lint_does_not_claim_that_the_release_is_ready():
    assert headline(lint(snapshot(BLOCKED))) == "No errors; 1 blocker left before the release"


def test_check_takes_a_ledger_for_its_folder(tmp_path):
    before, after = write(tmp_path / "before", BLOCKED), write(tmp_path / "after", ledger())
    result = shipledger("check", after / "UNFORGET.md", "--base", before / "UNFORGET.md")
    assert (result.code, "blocker-removed" in result.out) == (1, True)
