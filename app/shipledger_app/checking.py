"""Jobs that end in a verdict: the `shipledger` check run, or a deployment's review."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from shipledger.errors import CouldNotTell, Denied, GitHubError, Missing, NoLedger
from shipledger.flows import check_run
from shipledger.flows.pull_request import Checked, Conversation, check_merge_group, untold
from shipledger.flows.recheck import touches_ledgers
from shipledger.flows.release import gate_commit
from shipledger.flows.shared_commit import pull_requests_on
from shipledger.github import checks, deployments, pulls
from shipledger.github.files import GitHubCommit
from shipledger.github.repository import Repository
from shipledger.load import load
from shipledger.model import Verdict
from shipledger.render import inert, wording
from shipledger_app.jobs import LAG_SECONDS, Kind, spread
from shipledger_app.work import Work, failed_run

log = logging.getLogger(__name__)

CHECKING = {"checks": "write", "contents": "read", "issues": "read", "pull_requests": "write"}
REVIEWING = {"actions": "read", "contents": "read", "deployments": "write"}

_STRICTEST_FIRST = ("failure", "success", "neutral")
_QUEUED_ON = re.compile(r"gh-readonly-queue/.*/pr-\d+-([0-9a-f]{40,64})$")


class Judged(NamedTuple):
    subject: str
    run: checks.CheckRun
    checked: Checked | None  # None if there is no ledger.


def pull_request(work: Work) -> None:
    repository = work.repository(CHECKING)
    conversation = Conversation(repository, work.job.number)
    work.owed = conversation.pull.head if conversation.pull.is_open else ""
    head = conversation.pull.head
    if conversation.pull.is_open and work.job.commit not in ("", head):
        # The event is late, or the API is. If the API, no other event will bring the new commit's check.
        work.submit(work.job._replace(commit="", delay=LAG_SECONDS))
    _report(work, repository, head, pull_requests_on(repository, head, conversation))


def left_commit(work: Work) -> None:
    """A pull request has moved on, so any that shared its commit no longer share its verdict."""
    repository, commit = work.repository(CHECKING), work.job.commit
    _report(work, repository, commit, pull_requests_on(repository, commit))


def merge_group(work: Work) -> None:
    _report_group(work, work.repository(CHECKING), work.job.base)


def tag(work: Work) -> None:
    repository = work.repository(CHECKING)
    try:
        commit = work.owed = repository.commit_of(f"tags/{work.job.ref}")
    except Missing:
        if work.job.failures:  # Not merely too new to be seen, so it was deleted.
            return
        raise
    # With the pull requests, or a tag on one's head would replace its verdict.
    _report(work, repository, commit, pull_requests_on(repository, commit), [_release(repository, commit)])


def rerun(work: Work) -> None:
    """The event names only a commit, and lists no pull request that comes from a fork."""
    repository, commit = work.repository(CHECKING), work.job.commit
    if queued := _QUEUED_ON.search(work.job.ref):
        _report_group(work, repository, queued[1])
    else:
        found = pull_requests_on(repository, commit)
        _report(work, repository, commit, found, [] if found else [_release(repository, commit)])


def recheck(work: Work) -> None:
    """No event reaches a pull request when its base moves. With no branch, this takes them all."""
    job, repository = work.job, work.repository(CHECKING)
    waiting = list(pulls.still_open(repository, **({"base": job.ref} if job.ref else {})))
    if not waiting or (job.base and not _may_differ(repository, job.ref, job.base)):
        return
    jobs = [
        job.then(Kind.PULL_REQUEST, number=one.number, commit=one.head, in_background=True) for one in waiting
    ]
    work.submit(*(jobs if job.ref else spread(jobs)))


def _may_differ(repository: Repository, branch: str, before: str) -> bool:
    try:
        snapshot = load(GitHubCommit(repository, repository.commit_of(f"heads/{branch}")))
        return touches_ledgers(snapshot, repository, before)
    except CouldNotTell:
        return True  # Each pull request's own check will say what is wrong.


def _judged(subject: str, judge: Callable[[], Checked]) -> Judged:
    try:
        checked = judge()
    except NoLedger as error:
        return Judged(subject, checks.CheckRun("neutral", "No ledger", inert.inline(str(error))), None)
    except GitHubError:
        raise
    except CouldNotTell as error:
        checked = untold(error)
    return Judged(subject, check_run.check_run(checked), checked)


def _release(repository: Repository, commit: str) -> Judged:
    return _judged("the release gate", partial(gate_commit, repository, commit))


def _report_group(work: Work, repository: Repository, base: str) -> None:
    commit = work.job.commit
    judge = partial(check_merge_group, repository, work.job.ref, base, commit)
    group = _judged("the merge queue", judge)
    _report(work, repository, commit, pull_requests_on(repository, commit), [group])


def _report(
    work: Work,
    repository: Repository,
    commit: str,
    conversations: Sequence[Conversation],
    others: Sequence[Judged] = (),
) -> None:
    judged = [_judged(f"#{one.pull.number}", one.check) for one in conversations]
    if judged or others:
        work.publish(repository, commit, _strictest([*judged, *others]))
    # The verdict stands, whatever becomes of the comments.
    work.owed = ""
    for conversation, (_, _, checked) in zip(conversations, judged, strict=True):
        try:
            if checked:
                conversation.publish(checked)
            else:
                conversation.retract()
        except Denied as error:  # A locked conversation, say.
            log.warning("The comment was not posted. %s", error)


def _strictest(judged: Sequence[Judged]) -> checks.CheckRun:
    """A check belongs to a commit, so everything that stands on the commit shares it."""
    subject, run, checked = min(judged, key=lambda one: _STRICTEST_FIRST.index(one.run.conclusion))
    if not checked or len({one.run.conclusion for one in judged}) == 1:
        return run
    return check_run.check_run(checked._replace(whose=subject))


def show_failure(work: Work, problem: str) -> None:
    if work.owed:
        repository = work.repository({"checks": "write"})
        work.publish(repository, work.owed, failed_run(problem))


def deployment(work: Work) -> None:
    job, repository = work.job, work.repository(REVIEWING)
    _, run, checked = _release(repository, job.commit)
    if not checked:
        # This environment asked for the gate, so a missing ledger is no pass.
        deployments.review(repository, job.number, job.ref, False, run.summary)
        return
    judgement = checked.judgement
    lines = [f"{wording.headline(judgement)}.", judgement.problem]
    lines += [f"{entry.name}: {entry.title}" for entry in judgement.blockers[:10]]
    lines += [f"{error.path}:{error.line}: {error.message}" for error in judgement.errors[:10]]
    comment = "\n\n".join(inert.inline(line, 300) for line in lines if line)
    deployments.review(repository, job.number, job.ref, judgement.verdict is Verdict.PASS, comment)


def reject_deployment(work: Work, problem: str) -> None:
    comment = inert.inline(f"Could not tell. {problem} Run the job again.")
    deployments.review(work.repository(REVIEWING), work.job.number, work.job.ref, False, comment)
