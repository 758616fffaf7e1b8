import time

import pytest

from tests.fake_github import FakeGitHub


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
