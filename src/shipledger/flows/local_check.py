"""The pull-request verdict for a working tree, against a git ref or another directory."""

from pathlib import Path

from shipledger.flows.local import directory
from shipledger.flows.versions import load_versions
from shipledger.policy import mirror
from shipledger.policy.comparison import compare
from shipledger.policy.gate import Judgement, Standing, judge, named_blockers
from shipledger.source import Source, differences
from shipledger.sources.git import GitCommit, merge_base


def check(root: Path, base: str, is_release: bool, description: str) -> tuple[Judgement, mirror.Plan]:
    head = directory(root)
    at_base: Source
    fork: Source
    if _is_directory(base, root):
        at_base = fork = directory(
            Path(base).resolve() if Path(base).is_dir() else Path(base).resolve().parent
        )
        changed = differences(fork, head)
    else:
        at_base = GitCommit(root, base)
        forked_at = merge_base(root, at_base.commit)
        fork = at_base if forked_at == at_base.commit else GitCommit(root, forked_at)
        changed = head.changes_since(fork)
    change = compare(load_versions(at_base, fork, head, changed, str(root)))
    standing = Standing(is_release, named_blockers(description, change.blockers, {}))
    return judge(change, standing), mirror.assumed_preview(change)


def _is_directory(base: str, root: Path) -> bool:
    """A branch may share its name with a folder of the repository, such as `docs`. The branch wins."""
    path = Path(base)
    is_ambiguous = (root / ".git").exists() and path.resolve().is_relative_to(root) and base[:1] not in "./"
    return path.exists() and not is_ambiguous
