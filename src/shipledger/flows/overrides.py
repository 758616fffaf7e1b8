"""The overrides that stand on a pull request."""

import re
from collections.abc import Collection, Sequence

from shipledger import commands, markers
from shipledger.flows.replies import KIND, records
from shipledger.github.issues import Comment
from shipledger.github.repository import Repository
from shipledger.policy.gate import Override
from shipledger.policy.lookup import looks_like_id

ROLES = ("admin", "maintain")


def is_in(comment: str) -> bool:
    """Whether a comment asks for an override or records one, so that changing it may change a verdict."""
    if '"override"' in comment and markers.has(KIND, comment):
        return True
    return "override" in comment.lower() and any(one.name == "override" for one in commands.parse(comment))


def named(command: commands.Command, blockers: Collection[str]) -> tuple[list[str], str]:
    """The IDs that an override begins with, and its reason. An ID that is no blocker makes it void."""
    by_upper = {name.upper(): name for name in blockers}
    words, ids = re.sub(r",(?=[A-Za-z]{1,8}-?\d)", ", ", command.rest).split(), []
    while words and (name := by_upper.get(words[0].strip("*`,:").upper())):
        ids.append(name)
        words.pop(0)
        if len(words) > 1 and words[0] in ("and", "&") and looks_like_id(words[1]):
            words.pop(0)
    # "v2 hotfix" is a reason, while "A9" is a mistyped ID.
    if words and looks_like_id(words[0]) and not words[0].islower():
        return [], ""
    return ids, " ".join(words).lstrip("-–—: ")


def overrides(repository: Repository, comments: Sequence[Comment]) -> list[Override]:
    """Our reply records which blockers there were, so an ID named in advance gains nothing.

    Anyone with write access can edit or imitate that reply, so the authority is the maintainer's own
    comment: it must be there, unedited, and name the same IDs.
    """
    by_id = {comment.id: comment for comment in comments}
    granted = []
    for record in records(repository, (comment for comment in comments if '"override"' in comment.body)):
        asked = by_id.pop(record["to"], None) if isinstance(record.get("to"), int) else None
        if (
            not asked
            or asked.is_edited
            or asked.author.is_bot
            or repository.role(asked.author.login) not in ROLES
        ):
            continue
        recorded = record["override"] if isinstance(record.get("override"), list) else []
        keys = [(str(key[0]), str(key[1])) for key in recorded if isinstance(key, list) and len(key) == 2]
        for command in commands.parse(asked.body):
            ids, reason = named(command, {key[1] for key in keys})
            if command.name == "override" and ids and reason:
                when = asked.created_at.replace("T", " at ").replace("Z", " UTC")
                granted.append(
                    Override([key for key in keys if key[1] in ids], asked.author.login, reason, when)
                )
    return granted
