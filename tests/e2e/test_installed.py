"""The package, installed outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.e2e.programs import ROOT, program
from tests.ledgers import commit, ledger, row, write

pytestmark = pytest.mark.e2e


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def succeed(*command):
    ran = run(*command)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_runs_on_its_declared_dependencies_alone(tmp_path, github, repo, origin):
    if origin == "wheel":  # By way of the source distribution, so that both are tried.
        succeed(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    else:
        ignored = shutil.ignore_patterns(".*", "node_modules", "__pycache__")
        commit(shutil.copytree(ROOT, tmp_path / "clone", symlinks=True, ignore=ignored), {})
        package = f"git+{(tmp_path / 'clone').as_uri()}"
    venv = tmp_path / "venv"
    succeed(sys.executable, "-m", "venv", "--without-pip", venv)
    pins = ROOT / "requirements/runtime.txt"
    succeed(program("uv"), "pip", "install", "--python", venv, "--constraints", pins, package)

    project = write(tmp_path / "project", ledger(row("A1")))
    gate = run(venv / "bin/shipledger", "gate", cwd=project)
    assert (gate.returncode, "A1" in gate.stdout) == (1, True), gate.stderr
    repo.commit({"UNFORGET.md": ledger(row("A1"))})
    with github.serve():
        synced = run(venv / "bin/shipledger", "sync", cwd=project, env=github.environment(repo))
    assert (synced.returncode, len(repo.issues)) == (0, 1), synced.stderr
    shipped = {file.name for file in venv.glob("lib/*/site-packages/shipledger/workflows/*.yml")}
    assert shipped == {file.name for file in (ROOT / "examples/workflows").glob("*.yml")} != set()
