"""What a row means to those who do not know its syntax: its issue, and the gate's view of a change."""

import re
from functools import lru_cache

from shipledger.formats.unforget.cells import TARGETS, WINDOWS, read_badge, read_target
from shipledger.formats.unforget.columns import CORE, FINDING, ID, STAR, STATUS, TARGET, URGENCY, WINDOW
from shipledger.formats.unforget.details import RECIPE, prose, spawn_links
from shipledger.formats.unforget.lint_ratings import rating
from shipledger.formats.unforget.status import STATES, Status, read_status
from shipledger.markdown import plain
from shipledger.model import Description, Entry, State
from shipledger.phrases import nearest

_CLAIMS = {
    "device": "resolved on device",
    "user": "resolved, checked by a user",
    "code": "resolved by reading the code",
}
_PUT_OFF = re.compile(r"demot|withdr[ae]w|deferred|postpon|skipp|moved to|was this")


def status_of(entry: Entry) -> Status:
    return read_status(entry.cell(STATUS))


def target_text(entry: Entry) -> str:
    return entry.cell(TARGET) or entry.cell(WINDOW) or read_badge(entry.cell(FINDING))[0]


def meant_target(entry: Entry) -> str:
    scale = WINDOWS if WINDOW in entry.columns else TARGETS
    by_colour = (word for word, colour in scale.items() if colour in target_text(entry))
    return nearest(entry.target, scale) or next(by_colour, entry.target)


def describe(entry: Entry) -> Description:
    facts = [
        (column, cell)
        for column, cell in zip(entry.columns, entry.cells, strict=True)
        if column not in (ID, FINDING)
    ]
    if TARGET not in entry.columns and WINDOW not in entry.columns:
        facts.insert(0, (TARGET, target_text(entry)))
    urgency = rating(URGENCY, entry.cell(URGENCY))
    labels = [f"urgency:{read_target(urgency).lower()}"] if urgency else []
    if entry.state is State.OWED:
        labels.append("status:owes-check")
    elif entry.state is STATES.get(entry.status):
        labels.append(f"status:{entry.status}")
    return Description(
        facts=tuple((column, cell.replace("\\|", "|")) for column, cell in facts if cell),
        labels=tuple(labels),
        claim=_CLAIMS.get(status_of(entry).tokens.get("verified", ""), "")
        if entry.state is State.DONE
        else "",
        reason=_reason(entry),
        follows=tuple(link.id for link in spawn_links(entry.detail) if not link.spawns),
    )


def _reason(entry: Entry) -> str:
    if entry.note and not entry.unresolved:
        return entry.note
    lines = entry.detail.split("\n") if _PUT_OFF.search(entry.detail.lower()) else []
    texts = (line.strip() for line in (*reversed(lines), entry.note) if not RECIPE.match(line.strip(" *")))
    telling = next((text for text in texts if _PUT_OFF.search(text.lower())), "")
    return telling or _remark(target_text(entry)).strip("():—–- ") or entry.note


@lru_cache(maxsize=64)
def _remark(target: str) -> str:
    """What follows the Target's own word."""
    return re.sub(r"^[\W\d]*\w+(?: WEEK| MONTH)?", "", plain(target))


def authored(entry: Entry) -> tuple[str, ...]:
    extra = [
        cell
        for column, cell in zip(entry.columns, entry.cells, strict=True)
        if column not in CORE and column != STAR
    ]
    # An owner's or a sprint's name is no reason.
    return (
        _remark(target_text(entry)),
        entry.note,
        prose(entry.detail),
        " ".join(cell for cell in extra if len(cell.split()) > 2),
    )


def forbid(blocker: Entry, changed: Entry) -> tuple[str, str] | None:
    was, now = status_of(blocker), status_of(changed)
    if "status" in was.tokens and "status" not in now.tokens and now.value != "unknown":
        return (
            f"{blocker.name} has its status token replaced by a legacy word, which needs no proof.",
            "Keep the token: `@status:done-verified` with a `@verified:` tier resolves it.",
        )
    scale = WINDOWS if WINDOW in changed.columns else TARGETS
    if changed.target != blocker.target and blocker.target not in scale:
        return (
            f"{blocker.name} loses its Target {blocker.target}, which the new preset does not have.",
            "Resolve or demote it first, and change the preset afterwards.",
        )
    if changed.target != blocker.target and changed.target not in scale and changed.unresolved:
        return (
            f"{blocker.name} no longer has a Target that can be read.",
            f"Put {blocker.target} back, or demote it.",
        )
    return None
