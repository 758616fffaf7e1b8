"""What a repository's GitHub Actions workflows do with shipledger. They are read, and never run."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import yaml

from shipledger.errors import Unreadable
from shipledger.markdown import clean
from shipledger.model import NOTHING
from shipledger.source import Source
from shipledger.yaml_nodes import compose

FOLDER = ".github/workflows"
CHECK_NAME = "shipledger"
PLACEHOLDER = "your-org/shipledger@v1"
PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target")

_PUBLISHES = re.compile(
    r"pypi-publish|action-gh-release|goreleaser|gh release create|twine upload|(?:docker|gem|nuget) push"
    r"|\b(?:npm|pnpm|yarn|cargo|uv|poetry|hatch|gradlew?) publish|mvn deploy"
)
_IF_TAG = re.compile(r"(?<!!)startsWith\(github\.ref, *'refs/tags|ref_type *== *'tag'")
_RUNS_GATE = re.compile(r"(?m)^[^#\n]*\bshipledger gate\b[^|\n]*$")
_BY_EVENT = re.compile(r"\$\{\{ *github\.event_name *([=!])= *'(\w+)' *&& *'([^']+)' *\|\| *'([^']+)' *\}\}")

Keys = Mapping[str, Any]


def keys_of(value: Any) -> Keys:
    return value if isinstance(value, dict) else {}


def words_of(value: Any) -> list[str]:
    """Workflows take one word, a list or a mapping in many places."""
    return [str(word) for word in value] if isinstance(value, list | dict) else [value] if value else []


class Job(NamedTuple):
    path: str
    id: str
    keys: Keys
    workflow: Keys
    ours: Keys = NOTHING  # The step that runs shipledger.

    def name_on(self, event: str) -> str:
        """The name of its check. A job that also mirrors takes another one for that."""
        name = str(self.keys.get("name") or self.id).strip()
        if choice := _BY_EVENT.fullmatch(name):
            return choice[3] if (choice[2] == event) == (choice[1] == "=") else choice[4]
        return name

    @property
    def required_on(self) -> list[str]:
        """The events on which it reports under the required check's name."""
        return [event for event in self.events if self.name_on(event) == CHECK_NAME]

    @property
    def steps(self) -> list[Keys]:
        steps = self.keys.get("steps")
        return list(map(keys_of, steps)) if isinstance(steps, list) else []

    @property
    def events(self) -> dict[str, Keys]:
        given = self.workflow.get("on")
        return {event: keys_of(keys_of(given).get(event)) for event in words_of(given)}

    def input(self, name: str) -> str:
        return str(keys_of(self.ours.get("with")).get(name, ""))

    @property
    def mode(self) -> str:
        return "gate" if "run" in self.ours else self.input("mode").lower() or "auto"

    @property
    def runs_on_releases(self) -> bool:
        on_tags = "tags" in self.events.get("push", {}) or _IF_TAG.search(str(self.keys.get("if")))
        return "release" in self.events or bool(on_tags)

    @property
    def role(self) -> str:
        """check, release-pr, gate, mirror or commands, or "" if it does none of these."""
        events = self.events.keys()
        if not self.ours:
            return ""
        if self.input("pull-request"):
            return "release-pr"
        if self.mode in ("auto", "check") and not events.isdisjoint(PULL_REQUEST_EVENTS):
            return "check"
        if self.mode == "gate" or (self.mode == "auto" and self.runs_on_releases):
            return "gate"
        if self.mode == "sync" or (self.mode == "auto" and not events.isdisjoint(("push", "schedule"))):
            return "mirror"
        return "commands" if "issue_comment" in events else ""

    @property
    def mirrors(self) -> bool:
        """With no mode, one job can check pull requests and also mirror on a push."""
        push = self.events.get("push")
        on_branches = push is not None and ("tags" not in push or "branches" in push)
        return self.role == "mirror" or (
            self.role in ("check", "gate") and self.mode == "auto" and on_branches
        )

    @property
    def publishes(self) -> bool:
        texts = (f"{step.get('uses')} {step.get('run')}" for step in self.steps)
        is_named = not self.ours and self.id.lower().startswith(("publish", "deploy"))
        return self.runs_on_releases and (is_named or any(map(_PUBLISHES.search, texts)))

    @property
    def permissions(self) -> Any:
        return self.keys.get("permissions", self.workflow.get("permissions"))

    def may(self, scope: str, level: str) -> bool:
        given = self.permissions
        if given is None:  # What a repository grants unless its settings say otherwise.
            return (scope, level) == ("contents", "read")
        held = given.removesuffix("-all") if isinstance(given, str) else keys_of(given).get(scope)
        return held in (level, "write")

    def covers(self, event: str, branch: str) -> bool:
        """Whether the event's branch filter lets this branch through."""
        filters = self.events.get(event)
        if filters is None or any(
            fnmatchcase(branch, one) for one in words_of(filters.get("branches-ignore"))
        ):
            return False
        patterns = words_of(filters.get("branches")) or ["*"]
        matching = [one for one in patterns if fnmatchcase(branch, one.removeprefix("!"))]
        return bool(matching) and not matching[-1].startswith("!")


class Workflows(NamedTuple):
    jobs: Sequence[Job]
    unreadable: Sequence[Unreadable]

    def doing(self, role: str) -> list[Job]:
        return [job for job in self.jobs if job.role == role or (role == "mirror" and job.mirrors)]

    def uses(self, action: str) -> list[tuple[Job, Keys]]:
        return [(job, step) for job in self.jobs for step in job.steps if action in str(step.get("uses"))]


def read_workflows(source: Source) -> Workflows:
    jobs: list[Job] = []
    unreadable = []
    for path in source.folder(FOLDER):
        try:
            jobs += _jobs(source, path) if path.endswith((".yml", ".yaml")) else ()
        except Unreadable as error:
            unreadable.append(error)
    # A copy of the Action may have any name. The one step of the job named after us gives it away.
    alone = (job.steps[0] for job in jobs if job.id == CHECK_NAME and len(job.steps) == 1)
    actions = {str(step["uses"]) for step in alone if "uses" in step}
    with suppress(Unreadable):
        actions |= {"./", "$/"} if _document(source, "action.yml").get("name") == CHECK_NAME else set()
    return Workflows([job._replace(ours=_our_step(job, actions)) for job in jobs], unreadable)


def _our_step(job: Job, actions: Collection[str]) -> Keys:
    for step in job.steps:
        uses = str(step.get("uses", ""))
        is_action = CHECK_NAME in uses.lower() or (uses in actions and not uses.startswith("actions/"))
        if is_action or _RUNS_GATE.search(str(step.get("run", ""))):
            return step
    return {}


def _jobs(source: Source, path: str) -> Iterator[Job]:
    workflow = _document(source, path)
    for job_id, keys in keys_of(workflow.get("jobs")).items():
        yield Job(path, job_id, keys_of(keys), workflow)


def _document(source: Source, path: str) -> Keys:
    return keys_of(_plain(compose(path, clean(source.text(path)))))


def _plain(node: yaml.Node | None) -> Any:
    """Every value stays text, so that the key `on` is not taken for true."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _plain(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return list(map(_plain, node.value))
    return node.value if node else None
