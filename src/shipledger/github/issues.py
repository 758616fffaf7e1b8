"""Issues, their comments and milestones."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from shipledger.errors import Denied, GitHubError, Missing
from shipledger.github.client import PAGE, as_list
from shipledger.github.repository import Repository, User, user


class Locked(Denied):
    """One conversation takes no comments, which says nothing of the token."""


class Posted(NamedTuple):
    """An issue as GitHub has it, before anything in it is trusted."""

    number: int
    title: str
    body: str
    is_open: bool
    labels: tuple[str, ...]
    milestone: str
    author: User
    has_comments: bool
    is_pull_request: bool
    state_reason: str
    closed_by: User | None
    closed_at: str


class Comment(NamedTuple):
    id: int
    body: str
    author: User
    created_at: str
    is_edited: bool


def _posted(raw: dict[str, Any]) -> Posted:
    return Posted(
        number=raw["number"],
        title=raw.get("title") or "",
        body=raw.get("body") or "",
        is_open=raw["state"] == "open",
        labels=tuple(label["name"] if isinstance(label, dict) else label for label in raw.get("labels", ())),
        milestone=(raw.get("milestone") or {}).get("title", ""),
        author=user(raw.get("user")),
        has_comments=raw.get("comments") != 0,
        is_pull_request=bool(raw.get("pull_request")),
        state_reason=raw.get("state_reason") or "",
        closed_by=user(raw["closed_by"]) if raw.get("closed_by") else None,
        closed_at=raw.get("closed_at") or "",
    )


def _comment(raw: dict[str, Any]) -> Comment:
    created, updated = raw["created_at"], raw["updated_at"]
    # GitHub's stamps have whole seconds. Where they are finer, storing a new comment can set them apart.
    is_edited = datetime.fromisoformat(updated) - datetime.fromisoformat(created) >= timedelta(seconds=1)
    return Comment(raw["id"], raw.get("body") or "", user(raw.get("user")), created, is_edited)


def listed(repository: Repository, **filters: str) -> Iterator[Posted]:
    # Oldest first: a new issue then cannot push another across a page break.
    query = {"state": "all", "sort": "created", "direction": "asc", **filters}
    return map(_posted, repository.client.items(f"{repository.path}/issues", **query))


def recent(repository: Repository, sort: str = "updated") -> tuple[list[Posted], bool]:
    """The issues that were last updated, or created, and whether these are all that there are."""
    query = {"state": "all", "sort": sort, "direction": "desc", "per_page": PAGE}
    page, following = repository.client.page(f"{repository.path}/issues", query)
    return list(map(_posted, as_list(page))), following is None


def get(repository: Repository, number: int) -> Posted | None:
    """Current, unlike a list. None if it was deleted or moved to another repository."""
    try:
        return _here(repository, number)
    except Missing:
        return None


def _here(repository: Repository, number: int) -> Posted | None:
    raw = repository.get(f"/issues/{number}")
    # A transfer redirects, and so does a rename, so only the repository's present name tells them apart.
    home = (raw.get("repository_url") or repository.path).lower()
    is_here = home.endswith(repository.path.lower())
    is_here = is_here or home.endswith(f"/{repository.get('')['full_name']}".lower())
    return _posted(raw) if is_here and raw["number"] == number else None


def above(repository: Repository, number: int, gap: int = 2) -> Iterator[Posted]:
    """Issues too new for the lists, which lag. It ends at `gap` missing numbers, which may be discussions."""
    misses = 0
    while misses < gap:
        number += 1
        try:
            posted = _here(repository, number)
        except (Missing, Denied) as error:  # Denied: a pull request, which the token may not read.
            if "disabled" in str(error).lower():
                return
            misses = 0 if error.status == 410 else misses + 1
            continue
        misses = 0
        if posted:
            yield posted


def create(repository: Repository, **fields: Any) -> Posted:
    try:
        return _posted(repository.write("POST", "/issues", fields))
    except Missing as error:
        if error.status != 410:
            raise
        raise Missing(
            f"Issues are switched off in {repository.name}. Switch them on, or set mirror.enabled to false. "
            "The gate works either way.",
            410,
        ) from None


def update(repository: Repository, number: int, **fields: Any) -> None:
    repository.write("PATCH", f"/issues/{number}", fields, repeatable=True)


def comments(repository: Repository, number: int) -> Iterator[Comment]:
    return map(_comment, repository.client.items(f"{repository.path}/issues/{number}/comments"))


def comment(repository: Repository, comment_id: int) -> Comment | None:
    """Current, unlike a list. None if it was deleted."""
    try:
        return _comment(repository.get(f"/issues/comments/{comment_id}"))
    except Missing:
        return None


def add_comment(repository: Repository, number: int, body: str) -> None:
    try:
        repository.write("POST", f"/issues/{number}/comments", {"body": body})
    except Denied as error:
        if "is locked" not in str(error):
            raise
        raise Locked(f"#{number} is locked, so it takes no comment. Unlock it.", error.status) from None


def edit_comment(repository: Repository, comment: int, body: str) -> None:
    repository.write("PATCH", f"/issues/comments/{comment}", {"body": body}, repeatable=True)


class Milestones:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._numbers: dict[str, int] | None = None

    def number(self, title: str) -> int:
        """The milestone with this title, made if need be."""
        if self._numbers is None:
            self._numbers = self._list()
        key = title.casefold()
        if key not in self._numbers:
            try:
                self._numbers[key] = self._repository.write("POST", "/milestones", {"title": title})["number"]
            except GitHubError as error:
                if error.status != 422 and error.status < 500:
                    raise
                self._numbers = self._list()  # It may have been made all the same.
                if key not in self._numbers:
                    raise
        return self._numbers[key]

    def _list(self) -> dict[str, int]:
        found = self._repository.client.items(f"{self._repository.path}/milestones", state="all")
        return {milestone["title"].casefold(): milestone["number"] for milestone in found}
