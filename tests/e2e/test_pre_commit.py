"""The hooks, installed and run by real pre-commit."""

import os
import shutil
import subprocess

import pytest

from tests.e2e.programs import ROOT, program
from tests.ledgers import commit, git, ledger, row

pytestmark = pytest.mark.e2e


def test_hooks(tmp_path):
    hooks, kiosk = tmp_path / "hooks", tmp_path / "kiosk"
    for folder in ("src", "app"):
        shutil.copytree(ROOT / folder, hooks / folder, ignore=shutil.ignore_patterns("__pycache__"))
    names = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE")
    revision = commit(hooks, {name: (ROOT / name).read_bytes() for name in names})
    listed = "[{id: shipledger-lint}, {id: shipledger-check}]"
    config = f"repos: [{{repo: {hooks}, rev: {revision}, hooks: {listed}}}]"
    base = commit(kiosk, {".pre-commit-config.yaml": config, "UNFORGET.md": ledger(row("A1"))})
    git(kiosk, "update-ref", "refs/remotes/origin/HEAD", base)

    def run(files, hook, stage):
        commit(kiosk, files)
        command = [program("pre-commit"), "run", hook, "--all-files", "--hook-stage", stage]
        env = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
        done = subprocess.run(command, cwd=kiosk, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout

    code, out = run({}, "shipledger-lint", "pre-commit")
    assert (code, "Passed" in out) == (0, True), out
    code, out = run(ledger(row("A1"), row("A1")), "shipledger-lint", "pre-commit")
    assert (code, "duplicate-id" in out) == (1, True), out
    code, out = run(ledger(), "shipledger-check", "pre-push")
    assert (code, "blocker-removed" in out) == (1, True), out
