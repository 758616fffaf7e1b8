"""The ways in which a workflow can look right and still let a release through."""

from collections.abc import Iterator, Mapping, Sequence

from shipledger.config import Config
from shipledger.phrases import count, listed
from shipledger.policy.diagnosis import Diagnosis, Outcome, or_else
from shipledger.policy.workflows import (
    CHECK_NAME,
    FOLDER,
    PLACEHOLDER,
    PULL_REQUEST_EVENTS,
    Job,
    Workflows,
    keys_of,
    words_of,
)

# Tools that open a release pull request, by a part of their Action's name.
RELEASE_TOOLS = {
    "release-please": "release-please",
    "changesets/action": "changesets",
    "release-plz": "release-plz",
}

_INIT = "Run `shipledger init`, which writes what is missing."
_DEFAULT_TYPES = ("opened", "synchronize", "reopened")
_RUNS_REGARDLESS = ("always()", "cancelled()", "failure()")


def _miss(topic: str, text: str, fix: str) -> Diagnosis:
    return Diagnosis(Outcome.MISS, topic, text, fix)


def _the(job: Job) -> str:
    return f"`{job.id}` in {job.path}"


def workflows(
    found: Workflows, samples: Mapping[str, Job], config: Config, branch: str
) -> Iterator[Diagnosis]:
    """`samples` holds our own job for each role, which says what that role needs."""
    for error in found.unreadable:
        outcome = Outcome.MISS if CHECK_NAME in error.path else Outcome.NOTE
        yield Diagnosis(outcome, "workflow", f"{error}.", f"Correct {error.path}: GitHub cannot run it.")
    if paths := {job.path for job, _ in found.uses(PLACEHOLDER.partition("@")[0])}:
        text = f"`{PLACEHOLDER}` is a placeholder, so {count(len(paths), 'workflow')} cannot start."
        yield _miss(
            "placeholder", text, f"In {FOLDER}, replace it with OWNER/REPO@REF of your copy of the Action."
        )
    yield from or_else(
        _check(found, samples["check"], branch), "check", "Every pull request and merge group gets the check."
    )
    if config.mirror_enabled:
        yield from or_else(
            _mirror(found, samples["mirror"], branch), "mirror", f"A push to {branch} mirrors the blockers."
        )
    for job in found.doing("commands"):
        yield from _permissions(job, samples["commands"])
    yield from _release_pull_requests(found)
    yield from publishing(found, config)


def _check(found: Workflows, sample: Job, branch: str) -> Iterator[Diagnosis]:
    checks = found.doing("check")
    job = next((one for one in checks if one.required_on), checks[0] if checks else None)
    if not job:
        yield _miss(
            "check", "No workflow checks pull requests.", f"{_INIT} If the App checks them, give --app."
        )
        return
    yield from _triggers(job, sample, branch)
    yield from _softened(job)
    yield from _permissions(job, sample)
    misnamed = {*PULL_REQUEST_EVENTS, "merge_group"} & job.events.keys() - set(job.required_on)
    if misnamed or "matrix" in keys_of(job.keys.get("strategy")):
        fix = f"Name the job `{CHECK_NAME}`, and give it no matrix."
        yield _miss("job-name", f"The check of {_the(job)} is not called `{CHECK_NAME}`.", fix)
    if events := [event for event in job.required_on if _passes_unchecked(job, event, branch)]:
        text = f"{_the(job)} also runs on {listed(events)}, where it can pass without judging a pull request."
        yield _miss("job-name", text, "Move that to a workflow of its own, with a job of another name.")
    if "needs" in job.keys:
        text = f"{_the(job)} is skipped when a job that it needs fails, and GitHub counts that as a pass."
        yield _miss("skippable", text, "Remove its `needs:`.")
    for other in found.jobs:
        if other.required_on and other is not job:
            text = f"{_the(other)} is also called `{CHECK_NAME}`, so it can satisfy the required check."
            yield _miss("job-name", text, "Rename that job.")


def _passes_unchecked(job: Job, event: str, branch: str) -> bool:
    """Whether the event can start the job on a pull request's commit, to do something else than check it."""
    if job.mode != "auto" or event != "push":
        return job.mode == "auto" and event == "workflow_dispatch"
    push = job.events[event]
    branches = words_of(push.get("branches"))
    return branches != [branch] if branches else "tags" not in push or "branches-ignore" in push


def _triggers(job: Job, sample: Job, branch: str) -> Iterator[Diagnosis]:
    event = next(name for name in PULL_REQUEST_EVENTS if name in job.events)
    filters = job.events[event]
    for key in filter(filters.__contains__, ("paths", "paths-ignore")):
        text = f"{job.path} has a path filter, so other pull requests get no verdict."
        yield _miss("path-filter", text, f"Remove `{key}:` under `{event}:`.")
    if not job.covers(event, branch):
        text = f"{job.path} does not run for pull requests into {branch}."
        yield _miss("branch-filter", text, f"Remove the branch filter under `{event}:`.")
    wanted = words_of(sample.events["pull_request"].get("types"))
    if absent := [kind for kind in wanted if kind not in (words_of(filters.get("types")) or _DEFAULT_TYPES)]:
        text = f"{job.path} keeps an old verdict on the events {listed(absent)}."
        yield _miss("event-types", text, f"Put `types: [{', '.join(wanted)}]` under `{event}:`.")
    if "merge_group" not in job.events:
        text = f"{job.path} does not run in a merge queue, which would wait for it in vain."
        yield _miss("merge-group", text, "Add `merge_group:` under `on:`.")


def _softened(job: Job, may_be_skipped: bool = False) -> Iterator[Diagnosis]:
    if any(keys.get("continue-on-error", "false") != "false" for keys in (job.keys, job.ours)):
        yield _miss(
            "continue-on-error", f"A failure of {_the(job)} is ignored.", "Remove `continue-on-error`."
        )
    if "if" in job.ours or ("if" in job.keys and not may_be_skipped):
        yield _miss("skippable", f"A condition can skip {_the(job)}, and that passes.", "Remove its `if:`.")


def _permissions(job: Job, sample: Job) -> Iterator[Diagnosis]:
    needed = keys_of(sample.permissions).items()
    if absent := [f"`{scope}: {level}`" for scope, level in needed if not job.may(scope, level)]:
        fix = f"Add {listed(absent)} under the job's `permissions:`."
        yield _miss("permissions", f"The token of {_the(job)} lacks a permission.", fix)


def _mirror(found: Workflows, sample: Job, branch: str) -> Iterator[Diagnosis]:
    jobs = found.doing("mirror")
    if not jobs:
        yield _miss(
            "mirror", "No workflow mirrors blockers to issues.", f"{_INIT} Or set `mirror.enabled: false`."
        )
    elif not any(job.covers("push", branch) for job in jobs):
        text = f"{jobs[0].path} does not run on a push to {branch}."
        yield _miss("branch-filter", text, f"Put `branches: [{branch}]` under `push:`.")
    for job in jobs:
        yield from _permissions(job, sample)
        if not job.keys.get("concurrency") and not job.workflow.get("concurrency"):
            text = f"Two runs of {_the(job)} at once can each open an issue for one blocker."
            yield _miss(
                "concurrency", text, f"Add `concurrency: {sample.workflow['concurrency']}` to the job."
            )


def _release_pull_requests(found: Workflows) -> Iterator[Diagnosis]:
    for action, tool in RELEASE_TOOLS.items():
        for job, step in found.uses(action)[: not found.doing("release-pr")]:
            token = str(
                keys_of(step.get("with")).get("token") or keys_of(step.get("env")).get("GITHUB_TOKEN", "")
            )
            if not token or "secrets.GITHUB_TOKEN" in token or "github.token" in token:
                text = f"{tool} opens its pull request with GITHUB_TOKEN, which starts no check."
                fix = (
                    f"In {job.path}, add a job that gives the Action that number as its `pull-request` input."
                )
                yield Diagnosis(Outcome.NOTE, "release-pull-request", text, fix)


def publishing(found: Workflows, config: Config, uses_app: bool = False) -> Iterator[Diagnosis]:
    gates = found.doing("gate")
    publishers = [job for job in found.jobs if job.publishes]
    if not gates and not publishers:
        outcome = Outcome.MISS if config.pull_requests == "off" else Outcome.NOTE
        fix = "Make the job that publishes need one that runs the Action with `mode: gate`."
        yield Diagnosis(outcome, "publish", "No workflow gates a tag or a release.", fix)
        return
    faults = [fault for job in gates for fault in _softened(job, may_be_skipped=True)]
    for job in publishers:
        if uses_app and "environment" in job.keys:
            fix = "See that the App is one of that environment's deployment protection rules."
            faults.append(Diagnosis(Outcome.NOTE, "publish", f"{_the(job)} deploys to an environment.", fix))
        elif not _is_held(job, found.jobs):
            fix = f"In {job.path}, make `{job.id}` need a job that runs the Action with `mode: gate`."
            faults.append(_miss("publish", f"{_the(job)} publishes whatever the ledger says.", fix))
        elif any("Replace this step" in str(step.get("run")) for step in job.steps):
            fix = "Give it the steps that publish a release, or delete that workflow."
            faults.append(Diagnosis(Outcome.NOTE, "publish", f"{_the(job)} is still the sample.", fix))
    waiting = f"The strict gate comes before {listed([_the(job) for job in publishers], most=3)}."
    fine = waiting if publishers else "A workflow runs the strict gate."
    yield from faults or [Diagnosis(Outcome.OK, "publish", fine)]


def _is_held(job: Job, jobs: Sequence[Job]) -> bool:
    """Whether a failed gate keeps the job from publishing."""
    others = {other.id: other for other in jobs if other.path == job.path}
    waiting = [job]
    while waiting:
        one = waiting.pop()
        # On a tag, no mode means the strict gate.
        is_gate = one.ours and one.mode in ("gate", "auto") and one.role != "release-pr"
        if is_gate and (one is not job or _gates_first(job)):
            return True
        needs = (name for name in words_of(one.keys.get("needs")) if _waits_for(one, name))
        waiting += [others.pop(name) for name in needs if name in others]
    return False


def _waits_for(job: Job, need: str) -> bool:
    """A job that runs whatever happened is held only by the results that its condition asks for."""
    condition = "".join(str(job.keys.get("if", "")).split())
    asks = (
        f"needs.{need}.result=='success'",
        f"needs.{need}.result!='failure'",
        "!contains(needs.*.result,'failure')",
        "!failure()",
    )
    return any(ask in condition for ask in asks) or not any(call in condition for call in _RUNS_REGARDLESS)


def _gates_first(job: Job) -> bool:
    before = job.steps[: job.steps.index(job.ours)]
    return not job._replace(keys={"steps": before}).publishes
