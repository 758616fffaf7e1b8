"""The board: one HTML page that needs nothing else, and fetches nothing."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from shipledger import __version__
from shipledger.phrases import count, listed
from shipledger.policy import board
from shipledger.policy.chains import chains
from shipledger.policy.gate import Judgement
from shipledger.render import wording
from shipledger.render.board import drawing, prose
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot

_HERE = Path(__file__).parent
MOST_FINDINGS = 200
# Formatting a detail block costs several times as much as reading its row. The rest are shown as typed.
MOST_FORMATTED = 500


class Origin(NamedTuple):
    """Where and when the ledgers were read."""

    name: str
    made: datetime
    commit: str = ""
    is_edited: bool = False
    is_shallow: bool = False
    history: Sequence[tuple[datetime, int]] = ()
    links: Links | None = None


def page(judgement: Judgement, origin: Origin) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "inline": prose.inline,
        "blocks": prose.blocks,
        "facts": prose.facts,
        "status": wording.status,
        "counted": count,
        "day": drawing.day,
        "rails": drawing.rails,
    }
    style, script = ((_HERE / name).read_text("utf-8") for name in ("page.css", "page.js"))
    answer, _, reason = wording.headline(judgement).partition(": ")
    stream = environment.get_template("page.html").stream(
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}",
        version=__version__,
        origin=origin,
        judgement=judgement,
        answer=answer,
        reason=reason or judgement.problem,
        warnings=[finding for finding in judgement.findings if not finding.is_error],
        most_findings=MOST_FINDINGS,
        chart=drawing.chart(origin.history),
        **(_contents(judgement.snapshot) if judgement.snapshot else {"milestone": ""}),
    )
    # Encoded in pieces: one emoji makes Python hold a whole text at four bytes a character.
    stream.enable_buffering(200)
    return b"".join(piece.encode(errors="replace") for piece in stream)


def _contents(snapshot: Snapshot) -> dict[str, Any]:
    cards = board.cards(snapshot)
    lanes = board.lanes(snapshot, cards)
    groups: dict[str | None, list[board.Lane]] = {}
    for lane in lanes:
        groups.setdefault(None if lane.is_gated else lane.format, []).append(lane)
    blocking = [card for card in cards if card.blocks]
    milestones = dict.fromkeys(ledger.milestone for ledger in snapshot.ledgers.values() if ledger.milestone)
    urgencies = {card.urgency for card in cards}
    detailed = [card for lane in lanes for card in lane.cards if card.entry.detail]
    detailed.sort(key=lambda card: not card.entry.unresolved)
    return {
        "formatted": {card.number for card in detailed[:MOST_FORMATTED]},
        "milestone": listed(list(milestones), most=3),
        "gated": groups.pop(None, []),
        "groups": groups,
        "chains": chains(snapshot, cards),
        "settled": board.settled(snapshot, lanes),
        "breakdown": Counter(wording.status(card.entry) for card in blocking).most_common(),
        "critical": sum(card.urgency == board.URGENCIES[0] for card in blocking),
        "statuses": sorted({wording.status(card.entry) for card in cards}),
        "urgencies": [urgency for urgency in board.URGENCIES if urgency in urgencies],
        "ledgers": list(snapshot.ledgers),
        # With only such ledgers, "ready" is no news, and the page must not let it pass for some.
        "is_ungated": not any(map(snapshot.gates, snapshot.ledgers)),
    }


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
