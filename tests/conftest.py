import time

import pytest

from shipledger.flows.versions import load_versions
from shipledger.policy.comparison import compare
from shipledger.policy.gate import Standing, judge
from shipledger.source import Texts, differences
from tests.fake_github import FakeGitHub
from tests.ledgers import files_of


@pytest.fixture
def github(request, monkeypatch):
    """A fake GitHub at `github.url`. Outside e2e tests, `time.sleep` only advances its clock."""
    fake = FakeGitHub()
    if not request.node.get_closest_marker("e2e"):
        monkeypatch.setattr(time, "sleep", fake.clock.sleep)
    with fake.intercept():
        yield fake


@pytest.fixture
def repo(github):
    """acme/demo, with a README on `main`."""
    return github.repository("acme/demo")


@pytest.fixture(scope="session")
def judged():
    """Judge a change from `fork` (by default the base) to `head`. It touches code too, unless told not to."""

    def judge_change(base, head, fork=None, code=True, **standing):
        at_base, at_head = Texts(files_of(base)), Texts(files_of(head) | ({"till.py": "new"} if code else {}))
        at_fork = at_base if fork is None else Texts(files_of(fork))
        versions = load_versions(at_base, at_fork, at_head, differences(at_fork, at_head), "the test")
        return judge(compare(versions), Standing(**standing))

    return judge_change
