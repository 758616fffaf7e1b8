"""Brings the issues in line with the default branch's ledgers."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import date
from typing import NamedTuple

from shipledger.errors import CouldNotTell, Denied, GitHubError, Missing, RateLimited
from shipledger.flows import dashboard
from shipledger.flows.gone_ledgers import GoneLedgers
from shipledger.flows.issue_writer import IssueWriter
from shipledger.flows.mirrored import MirroredIssues
from shipledger.flows.namesakes import Namesakes
from shipledger.github.files import GitHubCommit
from shipledger.github.issues import Locked
from shipledger.github.repository import Repository
from shipledger.load import load, require_ledger
from shipledger.model import Verdict
from shipledger.policy.matching import linked_number
from shipledger.policy.mirror import Action, Mirror, Plan, Step
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot

# GitHub allows 500 writes an hour, and a repository has other uses for them.
MOST_WRITES = 150

Progress = Callable[[Step, int, int], None]


class Synced(NamedTuple):
    snapshot: Snapshot
    plan: Plan
    done: Sequence[Step] = ()
    remaining: int = 0
    failure: GitHubError | None = None

    @property
    def verdict(self) -> Verdict:
        if isinstance(self.failure, Denied | Missing):
            return Verdict.UNKNOWN
        return Verdict.FAIL if self.failure else Verdict.PASS


def default_branch(repository: Repository) -> GitHubCommit:
    return GitHubCommit(repository, repository.commit_of(f"heads/{repository.default_branch}"))


def sync(
    repository: Repository,
    source: GitHubCommit | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    most_writes: int = MOST_WRITES,
    planned: Callable[[Snapshot, Plan], None] = lambda snapshot, plan: None,
) -> Synced:
    """Only one may run at a time for a repository. `source` is the default branch, if already at hand.

    `planned` is called before the first write, for work that must not wait behind the mirror's.
    """
    source = source or default_branch(repository)
    where = f"{repository.name} on {repository.default_branch}"
    with nullcontext() if dry_run else dashboard.showing_doubt(source):
        snapshot = _readable(source, where)
        if not snapshot.config.mirror_enabled:
            planned(require_ledger(snapshot, where), Plan())
            return Synced(snapshot, Plan())
        found = MirroredIssues(repository, snapshot.config).look()
        mirror, plan = _plan(snapshot, source, found)
        if not plan.steps:
            require_ledger(snapshot, where)
    planned(snapshot, plan)
    if dry_run:
        return Synced(snapshot, plan, remaining=len(plan.steps))
    writer = IssueWriter(found, mirror, Links(repository.url, source.commit))
    synced = _apply(Synced(snapshot, plan), writer, progress, repository.client.writes + most_writes)
    if snapshot.config.dashboard and not synced.failure:
        try:
            dashboard.update(found, snapshot, source, synced.done, date.today())
        except GitHubError as error:
            return synced._replace(failure=error, remaining=synced.remaining + 1)
    return synced


def _readable(source: GitHubCommit, where: str) -> Snapshot:
    snapshot = load(source)
    if unreadable := snapshot.unreadable:
        first = unreadable[0]
        raise CouldNotTell(f"{first.path}:{first.line}: {first.message} No issue was changed. {first.fix}")
    return snapshot if snapshot.config.path else require_ledger(snapshot, where)


def _plan(snapshot: Snapshot, source: GitHubCommit, found: MirroredIssues) -> tuple[Mirror, Plan]:
    name = found.repository.name
    known = {issue.number for issue in found}
    linked = {
        linked_number(entry, name) for entry in snapshot.entries if entry.issue and snapshot.tracks(entry)
    }
    for number in sorted(filter(None, linked - known)):
        found.refresh(number)
    gone, namesakes = GoneLedgers(snapshot, source), Namesakes(snapshot, source)

    def planned() -> tuple[Mirror, Plan]:
        mirror, plan = gone.plan(found, name)
        if numbers := namesakes.displaced(plan, mirror):
            return gone.plan((issue._replace(is_displaced=issue.number in numbers) for issue in found), name)
        return mirror, plan

    mirror, plan = planned()
    if any(step.action is Action.CREATE for step in plan.steps):
        found.look_everywhere()
        return planned()
    return mirror, plan


def _apply(synced: Synced, writer: IssueWriter, progress: Progress | None, last_write: int) -> Synced:
    steps, done = synced.plan.steps, []
    failures: list[GitHubError] = []
    tried = 0
    for step in steps:
        if writer.repository.client.writes >= last_write or len(failures) >= 3:
            break
        tried += 1
        try:
            applied = writer.apply(step)
        except GitHubError as error:
            failures.insert(0, error)
            if isinstance(error, Denied | RateLimited | Missing) and not isinstance(error, Locked):
                break
            continue
        if applied:
            done.append(applied)
            if progress:
                progress(applied, tried, len(steps))
    remaining = len(steps) - tried + len(failures)
    return synced._replace(done=done, remaining=remaining, failure=failures[0] if failures else None)
