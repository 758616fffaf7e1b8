"""Many small ledgers must not cost a request each."""

from benchmarks.formats import research
from tests.action_runs import action


def test_requests_do_not_grow_with_the_number_of_ledgers(github):
    def requests(items):
        repo = github.repository(f"acme/r{items}", files=research(items))
        assert action(repo, "release").code == 0
        return len(github.requests)

    assert requests(200) == requests(800) < 6
