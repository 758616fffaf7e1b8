"""The strict gate, or the lint alone, on one exact commit on GitHub."""

from collections.abc import Callable

from shipledger.errors import BadConfig
from shipledger.flows.pull_request import Checked, untold
from shipledger.github.files import GitHubCommit
from shipledger.github.repository import Repository
from shipledger.load import load, require_ledger
from shipledger.policy.gate import Judgement, strict
from shipledger.policy.mirror import Plan
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot


def gate_commit(
    repository: Repository, commit: str, decide: Callable[[Snapshot], Judgement] = strict
) -> Checked:
    try:
        snapshot = load(GitHubCommit(repository, commit))
    except BadConfig as error:
        return untold(error)
    judgement = decide(require_ledger(snapshot, f"{repository.name} at {commit[:7]}"))
    return Checked(judgement, Plan(), Links(repository.url, commit))
