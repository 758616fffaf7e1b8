"""The overrides that stand on a pull request."""

from collections.abc import Sequence

from shipledger import commands, markers
from shipledger.github.issues import Comment
from shipledger.github.repository import Repository
from shipledger.policy.gate import Override

REPLY = "reply"
ROLES = ("admin", "maintain")


def overrides(repository: Repository, comments: Sequence[Comment]) -> list[Override]:
    """Our reply records which blockers there were, so an ID named in advance gains nothing.

    Anyone with write access can edit or imitate that reply, so the authority is the maintainer's own
    comment: it must be there, unedited, and name the same IDs.
    """
    by_id = {comment.id: comment for comment in comments}
    granted = []
    for reply in comments:
        if '"override"' not in reply.body or not markers.has(REPLY, reply.body):
            continue
        data = (repository.trusts(reply.author) and markers.read(REPLY, reply.body)) or {}
        asked = by_id.get(data["to"]) if isinstance(data.get("to"), int) else None
        if (
            not asked
            or asked.is_edited
            or asked.author.is_bot
            or repository.role(asked.author.login) not in ROLES
        ):
            continue
        recorded = data["override"] if isinstance(data.get("override"), list) else []
        keys = [(str(key[0]), str(key[1])) for key in recorded if isinstance(key, list) and len(key) == 2]
        for command in commands.parse(asked.body):
            ids, reason = commands.split_ids(command.rest, {key[1] for key in keys})
            if command.name == "override" and ids and reason:
                when = asked.created_at.replace("T", " at ").replace("Z", " UTC")
                granted.append(
                    Override([key for key in keys if key[1] in ids], asked.author.login, reason, when)
                )
    return granted
