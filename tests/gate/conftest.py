import pytest

from shipledger.flows.versions import load_versions
from shipledger.policy.comparison import compare
from shipledger.policy.gate import Standing, judge
from shipledger.source import Texts, differences
from tests.ledgers import files_of


@pytest.fixture(scope="session")
def judged():
    """Judge a change from `fork` (by default the base) to `head`. It touches code too, unless told not to."""

    def judge_change(base, head, fork=None, code=True, **standing):
        at_base, at_head = Texts(files_of(base)), Texts(files_of(head) | ({"till.py": "new"} if code else {}))
        at_fork = at_base if fork is None else Texts(files_of(fork))
        versions = load_versions(at_base, at_fork, at_head, differences(at_fork, at_head), "the test")
        return judge(compare(versions), Standing(**standing))

    return judge_change
