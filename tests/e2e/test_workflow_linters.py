"""Every workflow that we ship, run or document is clean under actionlint and zizmor."""

import re
import shutil
import subprocess

import pytest

from tests.e2e.programs import ROOT, program
from tests.ledgers import commit

pytestmark = pytest.mark.e2e

PLACEHOLDER = "your-org/shipledger@v1"


def workflows(uses):
    files = [*(ROOT / "examples/workflows").glob("*.yml"), *(ROOT / ".github/workflows").glob("*.yml")]
    texts = [file.read_text() for file in files]
    texts += re.findall(r"(?s)```yaml\n(name: .*?)```", (ROOT / "docs/action.md").read_text("utf-8"))
    return {f".github/workflows/{n}.yml": text.replace(PLACEHOLDER, uses) for n, text in enumerate(texts)}


def assert_clean(folder, *command):
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_actionlint(tmp_path):
    # As a local action, so that the inputs and outputs in use are checked against action.yml.
    commit(tmp_path, workflows("./"))
    shutil.copy(ROOT / "action.yml", tmp_path)
    assert_clean(tmp_path, program("actionlint"))


def test_zizmor(tmp_path):
    # Users pin their own copy by its hash, which a sample cannot know.
    commit(tmp_path, workflows(f"your-org/shipledger@{'0' * 40}"))
    shutil.copy(ROOT / "action.yml", tmp_path)
    assert_clean(tmp_path, program("zizmor"), "--offline", "--strict-collection", ".")
