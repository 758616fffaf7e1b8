"""What the runner says has happened, and which mode that calls for."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from shipledger.errors import CouldNotTell
from shipledger.phrases import quote, suggestion

T = TypeVar("T")

MODES = ("auto", "check", "sync", "gate", "lint")

_BY_EVENT = {
    "pull_request": "check",
    "pull_request_target": "check",
    "pull_request_review": "check",
    "merge_group": "check",
    "schedule": "sync",
    "workflow_dispatch": "sync",
    "release": "gate",
    "deployment": "gate",
    "issue_comment": "command",
    "issues": "closed",
}


class Event(NamedTuple):
    name: str
    payload: Mapping[str, Any]
    ref: str
    commit: str

    def field(self, *keys: str) -> Any:
        value: Any = self.payload
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *keys: str) -> str:
        return value if isinstance(value := self.field(*keys), str) else ""

    def require(self, kind: type[T], *keys: str) -> T:
        if not isinstance(value := self.field(*keys), kind):
            raise CouldNotTell(f"The {self.name} event has no {'.'.join(keys)}, which this mode needs.")
        return value

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/") if self.ref.startswith("refs/heads/") else ""


def read_event(environment: Mapping[str, str]) -> Event:
    for name in ("GITHUB_EVENT_NAME", "GITHUB_REPOSITORY"):
        if not environment.get(name):
            raise CouldNotTell(f"{name} is not set. `shipledger action` runs inside GitHub Actions.")
    path = environment.get("GITHUB_EVENT_PATH")
    try:
        payload = dict(json.loads(Path(path).read_bytes())) if path else {}
    except (OSError, ValueError, TypeError):
        raise CouldNotTell(f"GITHUB_EVENT_PATH names {path}, which is not a readable JSON object.") from None
    event = Event(environment["GITHUB_EVENT_NAME"], payload, "", "")
    ref = environment.get("GITHUB_REF") or event.text("ref")
    return event._replace(ref=ref, commit=environment.get("GITHUB_SHA") or event.text("after"))


def mode_of(event: Event, asked: str, has_pull_request: bool, has_ref: bool = False) -> str:
    """A push to a branch is "push": only the repository knows whether that is the default branch."""
    if asked not in MODES:
        raise CouldNotTell(f"The mode {quote(asked)} is unknown. {suggestion(asked, MODES)}")
    # An input that was ignored would let a job pass on something else than its author meant.
    if has_pull_request and (has_ref or asked not in ("auto", "check")):
        raise CouldNotTell("The input `pull-request` goes with the mode check, and without `ref`.")
    if has_ref and asked not in ("auto", "gate", "lint"):
        raise CouldNotTell("The input `ref` goes with the mode gate or lint.")
    if asked != "auto":
        return asked
    if has_pull_request:
        return "check"
    if has_ref or (event.name in ("push", "workflow_dispatch") and event.ref.startswith("refs/tags/")):
        return "gate"
    if event.name == "push":
        return "push"
    if event.name not in _BY_EVENT:
        raise CouldNotTell(f"The {event.name} event has no mode of its own. Set the input `mode`.")
    return _BY_EVENT[event.name]
