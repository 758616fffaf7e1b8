"""The bot's replies. Each records what it answers, which is how nothing is answered twice."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from shipledger import markers
from shipledger.github import issues
from shipledger.github.issues import Comment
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


def post_reply(
    repository: Repository, number: int, asked: int | str, text: str, record: Mapping[str, Any] | None = None
) -> None:
    issues.add_comment(repository, number, f"{markers.write(KIND, {'to': asked, **(record or {})})}\n{text}")
