"""A job says only where to look. Whoever runs it reads the current state, so order and repeats do no harm."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Kind(StrEnum):
    PULL_REQUEST = "pull_request"
    LEFT_COMMIT = "left_commit"
    MERGE_GROUP = "merge_group"
    TAG = "tag"
    RERUN = "rerun"
    DEPLOYMENT = "deployment"
    RECHECK = "recheck"
    SYNC = "sync"
    COMMAND = "command"
    CLOSED_ISSUE = "closed_issue"
    INSTALLATION = "installation"
    RECONCILE = "reconcile"
    CATCH_UP = "catch_up"


class Lane(StrEnum):
    """A repository runs one job at a time in each lane, so a check never waits for a sync."""

    CHECKS = "checks"
    WRITES = "writes"
    UPKEEP = "upkeep"


_LANES = {
    **dict.fromkeys((Kind.SYNC, Kind.COMMAND, Kind.CLOSED_ISSUE), Lane.WRITES),
    **dict.fromkeys((Kind.INSTALLATION, Kind.RECONCILE, Kind.CATCH_UP), Lane.UPKEEP),
}
_AT_ONCE, _SECONDS_APART = 20, 5
# Time for GitHub's API to show a push that an event has told of.
LAG_SECONDS = 10


class Job(NamedTuple):
    """Stored by field name. Add fields with defaults and rename none, since jobs outlive an upgrade."""

    kind: Kind
    installation: int = 0
    repository_id: int = 0
    repository: str = ""
    number: int = 0  # Of a pull request, an issue or a workflow run. For a catch-up, the hours to cover.
    comment: int = 0
    ref: str = ""  # A branch, a tag or an environment.
    commit: str = ""
    base: str = ""  # The commit that a merge group or a push builds on.
    delivery: str = ""
    in_background: bool = False  # Nobody is waiting for it, so it lets other jobs go first.
    is_asked_for: bool = False  # Someone pressed a button to run the check again.
    delay: float = 0
    failures: int = 0
    is_fatal: bool = False  # It keeps taking its worker down, so only its failure is left to report.

    @property
    def lane(self) -> Lane:
        return _LANES.get(self.kind, Lane.CHECKS)

    @property
    def key(self) -> str:
        """Jobs with one key would do the same, so only one of them needs to wait."""
        commit = "" if self.kind is Kind.PULL_REQUEST else self.commit
        same = self._replace(repository="", commit=commit, delivery="", delay=0, failures=0)
        return hashlib.sha256(ascii(list(map(str, same))).encode()).hexdigest()[:32]

    def then(self, kind: Kind, **fields: Any) -> "Job":
        """Another job for the same repository and delivery."""
        place = Job(kind, self.installation, self.repository_id, self.repository)
        return place._replace(delivery=self.delivery, in_background=self.in_background)._replace(**fields)

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value}


def restored(stored: Mapping[str, Any]) -> Job:
    known = {name: value for name, value in stored.items() if name in Job._fields}
    return Job(**known)._replace(kind=Kind(stored["kind"]))


def spread(jobs: Iterable[Job]) -> Iterator[Job]:
    """Over time, so that going through a whole organisation leaves its rate limit to live events."""
    for place, job in enumerate(jobs):
        yield job._replace(delay=max(place - _AT_ONCE, 0) * _SECONDS_APART, in_background=True)


def survey(repositories: Iterable[Job]) -> Iterator[Job]:
    """All that is owed to repositories whose events we may not have seen."""
    return spread(place.then(kind) for place in repositories for kind in (Kind.SYNC, Kind.RECHECK))
