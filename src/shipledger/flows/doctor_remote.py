"""Examines what only GitHub knows of a repository's set-up. It writes nothing."""

from collections.abc import Iterator

from shipledger.errors import CouldNotTell, GitHubError
from shipledger.flows import sync
from shipledger.github.protection import required_by
from shipledger.github.repository import Repository
from shipledger.phrases import listed
from shipledger.policy.diagnosis import Diagnosis, Outcome
from shipledger.policy.workflows import CHECK_NAME, read_workflows
from shipledger.render.wording import step_phrase


def examine(repository: Repository, uses_app: bool) -> Iterator[Diagnosis]:
    for topic, question in (
        ("required", _required(repository)),
        ("issues", _published(repository, uses_app)),
    ):
        try:
            yield from question
        except GitHubError as error:
            yield Diagnosis(Outcome.UNKNOWN, topic, str(error))


def _required(repository: Repository) -> Iterator[Diagnosis]:
    branch = repository.default_branch
    if means := required_by(repository, branch, CHECK_NAME):
        yield Diagnosis(Outcome.OK, "required", f"The check is required on {branch}, by {means}.")
        return
    text = f"The check is not required on {branch}, so a failing pull request can still merge."
    fix = f"At {repository.url}/settings/rules, have a ruleset for {branch} require the check `{CHECK_NAME}`."
    yield Diagnosis(Outcome.MISS, "required", text, fix)


def _published(repository: Repository, uses_app: bool) -> Iterator[Diagnosis]:
    branch, source = repository.default_branch, sync.default_branch(repository)
    merge = f"Merge your set-up into {branch}."
    if not uses_app and not read_workflows(source).doing("check"):
        yield Diagnosis(Outcome.MISS, "pushed", f"On GitHub, {branch} has no workflow for the check.", merge)
    try:
        synced = sync.sync(repository, source, dry_run=True)
    except GitHubError:
        raise
    except CouldNotTell as error:
        yield Diagnosis(Outcome.MISS, "pushed", str(error), merge)
        return
    if not synced.snapshot.config.mirror_enabled:
        return
    found = [Diagnosis(Outcome.NOTE, "issues", doubt) for doubt in synced.plan.doubts]
    if steps := [step_phrase(step, step.marker.id) for step in synced.plan.steps]:
        text = f"The issues are behind the ledger: the mirror has yet to {listed(steps, most=3)}."
        found.append(
            Diagnosis(Outcome.MISS, "issues", text, "Run `shipledger sync`, or the mirror's workflow.")
        )
    yield from found or [Diagnosis(Outcome.OK, "issues", f"The issues match the ledger on {branch}.")]
