"""A new user who follows only README.md gets a blocked check, and then a passing one."""

import json
import subprocess
import sys

import pytest

from tests.e2e.programs import LOOPBACK_ONLY, ROOT
from tests.e2e.test_action_under_act import stage_action

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readme")
    stage_action(folder)
    command = [*LOOPBACK_ONLY, sys.executable, "-m", "tests.e2e.readme_routes", folder]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


@pytest.fixture(params=["by_pasting", "by_init"])
def happened(routes, request):
    return routes[request.param]


def test_each_command_exits_as_the_readme_says(happened):
    assert any("shipledger doctor" in step["line"] for step in happened["typed"])
    for step in happened["typed"]:
        assert step["code"] == int("# exit 1" in step["line"]), step


def test_a_push_mirrors_under_another_name_than_the_required_check(happened):
    assert happened["mirror"]["code"] == 0, happened["mirror"]["log"]
    assert "/mirror]" in happened["mirror"]["log"]
    assert [title[:3] for title in happened["issues"]].count("S1:") == 1


def test_the_check_blocks_and_then_passes(happened):
    unrelated, resolving = happened["unrelated"], happened["resolving"]
    assert (unrelated["code"], "S1 blocks the release" in unrelated["log"]) == (1, True), unrelated["log"]
    assert resolving["code"] == 0, resolving["log"]
    assert "[shipledger/shipledger]" in resolving["log"]
