"""An edit is read back before it is written. It must add no error and lose no text."""

import re
from functools import cache, partial

from shipledger.errors import Refused
from shipledger.model import Edit, Entry, State
from shipledger.policy.comparison import new_errors
from shipledger.policy.pairing import pair
from shipledger.policy.reasons import is_reason
from shipledger.snapshot import Snapshot

_WORD = re.compile(r"[^\W\d_]{2,}")
_KEEP_MEANING = ("fix", "convert", "archive")


def guard(before: Snapshot, after: Snapshot, edit: Edit) -> None:
    pairing = pair(before, after)
    if errors := new_errors(before, after, pairing):
        raise Refused(f"That would add an error, so nothing was changed. {errors[0].message} {errors[0].fix}")
    lines = cache(partial(_lines, after))
    for old, new, archived in pairing.pairs:
        if old and new and archived and old.detail != new.detail:
            # Paragraphs that may not have been the row's own stay behind.
            stayed = (line for line in old.detail.split("\n") if line in lines())
            new = new._replace(detail="\n".join([new.detail, *stayed]))
        # Beside the reason stands its author's name, which must not pass for one.
        if (
            old
            and new
            and old.id == edit.id
            and _lets_go(before, after, old, new)
            and not is_reason(edit.text)
        ):
            raise Refused(f"{old.name} blocks the release. Say why the release can ship without it.")
        if old and (loss := _loss(old, new, edit)):
            raise Refused(f"That would {loss}, so nothing was changed. Make this edit by hand.")


def _lets_go(before: Snapshot, after: Snapshot, old: Entry, new: Entry) -> bool:
    return before.blocks(old) and not after.blocks(new) and new.state is not State.DONE


def _lines(snapshot: Snapshot) -> set[str]:
    texts = (text for ledger in snapshot.ledgers.values() for text in ledger.files.values())
    return {line for text in texts for line in text.splitlines()}


def _loss(old: Entry, new: Entry | None, edit: Edit) -> str:
    if not new:
        return f"lose {old.name}"
    is_addressed = old.id == edit.id
    if old.state is not new.state and (not is_addressed or edit.action in _KEEP_MEANING):
        return f"change the status of {old.name}"
    is_same = (old.title, old.note, old.detail) == (new.title, new.note, new.detail)
    # Retiring an entry is asking for its text to go.
    if is_same or (is_addressed and edit.action == "retire"):
        return ""
    was = _WORD.findall(f"{old.title} {old.note} {old.detail}")
    kept = set(_WORD.findall(" ".join((new.title, new.note, new.detail, *new.cells))))
    lost = [
        word for word in was if word not in kept and word in f"{old.title} {old.detail} {' '.join(old.cells)}"
    ]
    return f'lose text of {old.name}, such as "{lost[0]}"' if lost else ""
