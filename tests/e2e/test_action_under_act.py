"""action.yml and the sample workflows, run by `act`."""

import json
import shutil
import subprocess
import sys

import pytest
from packaging.utils import parse_wheel_filename

from tests.e2e.programs import LOOPBACK_ONLY, ROOT
from tests.ledgers import commit

pytestmark = pytest.mark.e2e

JOB = """
on: push
jobs:
  job:
    runs-on: ubuntu-latest
    steps:
      - run: |
          for module in click sitecustomize shipledger pip hashlib; do
            echo 'import os; print("workspace", "imported", flush=True); os._exit(9)' > "$module.py"
          done
          python3 -I -m venv --without-pip .venv
          cp click.py "$(echo .venv/lib/*/site-packages)/job.pth"
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
          echo "PYTHONPATH=$PWD" >> "$GITHUB_ENV"
          echo "UV_OFFLINE=1" >> "$GITHUB_ENV"
          rm -r "$RUNNER_TOOL_CACHE/shipledger"
      - id: ledger
        uses: your-org/shipledger@v1
        with: {mode: gate, ref: main}
        continue-on-error: true
      - id: quoted
        uses: your-org/shipledger@v1
        with: {mode: '"; touch spliced; $(touch spliced) #'}
        continue-on-error: true
      - run: |
          echo "outputs: $OUTPUTS"
          test ! -e spliced
          test "$(command -v python3)" = "$PWD/.venv/bin/python3"
          test "$(ls .venv/lib/*/site-packages)" = job.pth
        env:
          OUTPUTS: >-
            ${{ steps.ledger.outputs.verdict }} ${{ steps.ledger.outputs.blocker-count }}
            ${{ fromJSON(steps.ledger.outputs.blockers)[0].id }} ${{ steps.quoted.outputs.verdict }}
"""


def build_index(folder):
    """The pinned wheels, fetched while there is still a network."""
    pins = [f"--requirement={ROOT}/requirements/{name}.txt" for name in ("installer", "runtime")]
    subprocess.run(
        [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, *pins], check=True
    )
    for wheel in list(folder.iterdir()):
        project = folder / parse_wheel_filename(wheel.name)[0]
        project.mkdir()
        wheel.rename(project / wheel.name)


def stage_action(folder):
    """The Action as a runner fetches it, and an index to install from."""
    build_index(folder / "index")
    for name in "action", "requirements", "src":
        shutil.copytree(ROOT / name, folder / "action" / name)
    shutil.copy(ROOT / "action.yml", folder / "action")


@pytest.fixture(scope="module")
def happened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("act")
    stage_action(folder)
    samples = {file.name: file.read_text() for file in (ROOT / "examples/workflows").glob("*.yml")}
    workflows = {f".github/workflows/{name}": text for name, text in (samples | {"job.yml": JOB}).items()}
    commit(folder / "workspace", workflows)
    command = [*LOOPBACK_ONLY, sys.executable, "-m", "tests.e2e.under_act", folder]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


def test_the_mirror_sample_opens_an_issue(happened):
    assert happened["mirror"]["code"] == 0, happened["mirror"]["log"]
    assert [issue["title"] for issue in happened["issues"]] == ["A1: Receipt A1 prints twice"]


def test_the_pull_request_sample_fails_and_comments(happened):
    assert happened["check"]["code"] == 1
    assert "A1 blocks the release" in happened["check"]["log"]
    assert ["A1" in comment["body"] for comment in happened["comments"]] == [True]


def test_the_release_sample_does_not_publish(happened):
    assert happened["release"]["code"] == 1
    assert "A1 blocks the release" in happened["release"]["log"]
    assert "Replace this step" not in happened["release"]["log"]


def test_the_job_gets_outputs_and_shares_no_python(happened):
    log = happened["job"]["log"]
    assert happened["job"]["code"] == 0, log
    assert "outputs: fail 1 A1 unknown" in log
    assert "workspace imported" not in log


def test_a_failed_install_says_what_to_do_and_leaves_nothing_behind(happened):
    assert happened["no index"]["code"] == 1
    assert "set PIP_INDEX_URL" in happened["no index"]["log"]
    assert happened["mirror"]["code"] == 0
