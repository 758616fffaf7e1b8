"""Pull requests."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from shipledger.github.repository import Repository, User, user


class PullRequest(NamedTuple):
    number: int
    is_open: bool
    description: str
    author: User
    labels: tuple[str, ...]
    head: str
    head_branch: str
    base_branch: str
    into_default: bool
    is_fork: bool


def _pull_request(repository: Repository, raw: dict[str, Any]) -> PullRequest:
    base, head = raw["base"], raw["head"]
    home = base.get("repo") or {}
    return PullRequest(
        number=raw["number"],
        is_open=raw.get("state", "open") == "open",
        description=raw.get("body") or "",
        author=user(raw.get("user")),
        labels=tuple(label["name"] for label in raw.get("labels", ())),
        head=head["sha"],
        head_branch=head["ref"],
        base_branch=base["ref"],
        into_default=base["ref"] == (home.get("default_branch") or repository.default_branch),
        is_fork=(head.get("repo") or {}).get("full_name") != home.get("full_name", repository.name),
    )


def get(repository: Repository, number: int) -> PullRequest:
    return _pull_request(repository, repository.get(f"/pulls/{number}"))


def still_open(repository: Repository, **filters: str) -> Iterator[PullRequest]:
    found = repository.client.items(f"{repository.path}/pulls", state="open", **filters)
    return (_pull_request(repository, raw) for raw in found)


def create(repository: Repository, branch: str, title: str, body: str) -> PullRequest:
    fields = {"head": branch, "base": repository.default_branch, "title": title, "body": body}
    return _pull_request(repository, repository.write("POST", "/pulls", fields))
