"""The bot's replies. Each records what it answers, which is how nothing is answered twice."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from shipledger import markers
from shipledger.github import issues
from shipledger.github.issues import Comment, Posted
from shipledger.github.repository import Repository

KIND = "reply"


def records(repository: Repository, comments: Iterable[Comment]) -> Iterator[dict[str, Any]]:
    for comment in comments:
        if markers.has(KIND, comment.body) and (
            repository.may_be_us(comment.author) or repository.trusts(comment.author)
        ):
            yield markers.read(KIND, comment.body) or {}


def reply_to(repository: Repository, comments: Iterable[Comment], asked: int | str) -> dict[str, Any] | None:
    found = records(repository, comments)
    return next((record for record in found if record.get("to") == asked), None)


def close_of(posted: Posted) -> str:
    """Names one closing of an issue, as a comment's ID names a command."""
    how = "dropped" if posted.state_reason == "not_planned" else "closed"
    return f"issue {posted.number} {how} at {posted.closed_at}"


def is_close_answered(repository: Repository, posted: Posted) -> bool:
    comments = issues.comments(repository, posted.number) if posted.has_comments else ()
    return reply_to(repository, comments, close_of(posted)) is not None


def post_reply(
    repository: Repository, number: int, asked: int | str, text: str, record: Mapping[str, Any] | None = None
) -> None:
    issues.add_comment(repository, number, f"{markers.write(KIND, {'to': asked, **(record or {})})}\n{text}")
