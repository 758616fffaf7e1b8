"""Which jobs a webhook event calls for. Nothing here does I/O."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from shipledger import commands, markers
from shipledger.flows import overrides
from shipledger.github import checks
from shipledger.policy.mirror import LABEL
from shipledger_app.jobs import LAG_SECONDS, Job, Kind, survey
from shipledger_app.mirroring import MIRROR_CHECK

T = TypeVar("T")

_PULL_REQUEST_ACTIONS = ("opened", "reopened", "synchronize", "edited", "labeled", "unlabeled", "closed")
_COMMIT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_CALLBACK = re.compile(r"/actions/runs/(\d{1,18})/deployment_protection_rule$")


class Malformed(Exception):
    """The payload lacks something that its event always has."""


class Event(NamedTuple):
    name: str
    payload: dict[str, Any]
    delivery: str
    login: str  # The App's own, or "" while it is not known yet.

    def get(self, path: str, default: T) -> T:
        value: Any = self.payload
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value if type(value) is type(default) else default

    def text(self, path: str) -> str:
        return self._required(path, self.get(path, ""))

    def number(self, path: str) -> int:
        return self._required(path, max(self.get(path, 0), 0))

    def commit(self, path: str, required: bool = True) -> str:
        found = self.get(path, "")
        found = found if _COMMIT.fullmatch(found) and found.strip("0") else ""
        return self._required(path, found) if required else found

    def _required(self, path: str, value: T) -> T:
        if not value:
            raise Malformed(f"The {self.name} event has no valid {path}.")
        return value

    @property
    def action(self) -> str:
        return self.text("action")

    @property
    def is_ours(self) -> bool:
        return bool(self.login) and self.get("sender.login", "") == self.login

    def job(self, kind: Kind, **fields: Any) -> Job:
        place = (
            self.number("installation.id"),
            self.number("repository.id"),
            self.text("repository.full_name"),
        )
        return Job(kind, *place, delivery=self.delivery, **fields)


def _pull_request(event: Event) -> Iterator[Job]:
    # Our own pull requests and commits need their check like any other. A closed one may share its
    # commit with an open one, whose verdict then stands alone.
    if event.action in _PULL_REQUEST_ACTIONS:
        head = event.commit("pull_request.head.sha", required=False)
        yield event.job(Kind.PULL_REQUEST, number=event.number("pull_request.number"), commit=head)
    if event.action == "synchronize" and (left := event.commit("before", required=False)):
        yield event.job(Kind.LEFT_COMMIT, commit=left, in_background=True, delay=LAG_SECONDS)


def _merge_group(event: Event) -> Iterator[Job]:
    if event.action == "checks_requested":
        base, head = event.commit("merge_group.base_sha"), event.commit("merge_group.head_sha")
        yield event.job(Kind.MERGE_GROUP, ref=event.text("merge_group.head_ref"), base=base, commit=head)


def _check_run(event: Event) -> Iterator[Job]:
    if event.action not in ("rerequested", "requested_action"):
        return
    name, commit = event.text("check_run.name"), event.commit("check_run.head_sha")
    if name == MIRROR_CHECK:
        yield event.job(Kind.SYNC, commit=commit, is_asked_for=True)
    elif name == checks.NAME:
        branch = event.get("check_run.check_suite.head_branch", "")
        yield event.job(Kind.RERUN, commit=commit, ref=branch, is_asked_for=True)


def _check_suite(event: Event) -> Iterator[Job]:
    if event.action == "rerequested":
        commit, branch = event.commit("check_suite.head_sha"), event.get("check_suite.head_branch", "")
        yield event.job(Kind.RERUN, commit=commit, ref=branch, is_asked_for=True)
        if branch == event.get("repository.default_branch", ""):
            yield event.job(Kind.SYNC, commit=commit, is_asked_for=True)


def _push(event: Event) -> Iterator[Job]:
    space, _, name = event.text("ref").removeprefix("refs/").partition("/")
    if event.get("deleted", False):
        return
    if space == "tags":
        yield event.job(Kind.TAG, ref=name, commit=event.commit("head_commit.id", required=False))
    elif space == "heads" and not name.startswith("gh-readonly-queue/"):
        is_default = name == event.get("repository.default_branch", name)
        if is_default:
            yield event.job(Kind.SYNC)
        # No pull request can be waiting on a branch that did not exist.
        if is_default or not event.get("created", False):
            yield event.job(Kind.RECHECK, ref=name, base=event.commit("before", required=False))


def _release(event: Event) -> Iterator[Job]:
    if event.action == "published":
        yield event.job(Kind.TAG, ref=event.text("release.tag_name"))


def _deployment(event: Event) -> Iterator[Job]:
    if event.action != "requested":
        return
    # Only the number is taken from this address: a token goes to the configured API and nowhere else.
    if not (run := _CALLBACK.search(event.text("deployment_callback_url"))):
        raise Malformed("The deployment_callback_url names no workflow run.")
    commit = event.commit("deployment.sha", required=False) or event.commit("sha")
    yield event.job(Kind.DEPLOYMENT, number=int(run[1]), ref=event.text("environment"), commit=commit)


def _commands(comment: str) -> list[commands.Command]:
    # Most comments are not worth parsing as markdown.
    return commands.parse(comment) if "/ledger" in comment.lower() else []


def _issue_comment(event: Event) -> Iterator[Job]:
    body, number = event.get("comment.body", ""), event.number("issue.number")
    if event.is_ours:
        return
    if event.action == "created":
        if event.get("comment.user.type", "") != "Bot" and _commands(body):
            yield event.job(Kind.COMMAND, number=number, comment=event.number("comment.id"))
    elif event.get("issue.pull_request", {}) and any(
        map(overrides.is_in, (body, event.get("changes.body.from", "")))
    ):
        yield event.job(Kind.PULL_REQUEST, number=number)


def _issues(event: Event) -> Iterator[Job]:
    if event.action not in ("closed", "reopened", "deleted", "transferred") or event.is_ours:
        return
    labels: list[Any] = event.get("issue.labels", [])
    is_labelled = any(isinstance(label, dict) and str(label.get("name")).lower() == LABEL for label in labels)
    if not is_labelled and not markers.has("issue", event.get("issue.body", "")):
        return
    if event.action == "closed":
        yield event.job(Kind.CLOSED_ISSUE, number=event.number("issue.number"))
    else:
        yield event.job(Kind.SYNC)


def _repository(event: Event) -> Iterator[Job]:
    if event.action == "unarchived" or event.get("changes.default_branch", {}):
        yield from survey([event.job(Kind.SYNC)])


def _installation(event: Event) -> Iterator[Job]:
    if event.action in ("created", "unsuspend", "new_permissions_accepted"):
        yield Job(Kind.INSTALLATION, event.number("installation.id"), delivery=event.delivery)


def _installation_repositories(event: Event) -> Iterator[Job]:
    added: list[Any] = event.get("repositories_added", [])
    each = (event._replace(payload=event.payload | {"repository": one}) for one in added)
    yield from survey(one.job(Kind.SYNC) for one in each)


ROUTES: dict[str, Callable[[Event], Iterator[Job]]] = {
    "check_run": _check_run,
    "check_suite": _check_suite,
    "deployment_protection_rule": _deployment,
    "installation": _installation,
    "installation_repositories": _installation_repositories,
    "issue_comment": _issue_comment,
    "issues": _issues,
    "merge_group": _merge_group,
    "pull_request": _pull_request,
    "push": _push,
    "release": _release,
    "repository": _repository,
}


def jobs_for(event: Event) -> list[Job]:
    return list(ROUTES[event.name](event)) if event.name in ROUTES else []
