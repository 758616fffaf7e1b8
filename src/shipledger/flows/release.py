"""The strict gate, or the lint alone, on one exact commit on GitHub."""

from collections.abc import Callable

from shipledger.errors import BadConfig
from shipledger.flows.pull_request import Checked
from shipledger.github.files import GitHubCommit
from shipledger.github.repository import Repository
from shipledger.load import load, require_ledger
from shipledger.policy.gate import Judgement, could_not_tell, strict
from shipledger.policy.mirror import Plan
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot


def gate_commit(
    repository: Repository, commit: str, decide: Callable[[Snapshot], Judgement] = strict
) -> Checked:
    try:
        snapshot = load(GitHubCommit(repository, commit))
        judgement = decide(require_ledger(snapshot, f"{repository.name} at {commit[:7]}"))
    except BadConfig as error:
        judgement = could_not_tell(str(error))
    return Checked(judgement, Plan(), Links(repository.url, commit))
