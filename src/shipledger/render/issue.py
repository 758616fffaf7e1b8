"""A mirrored issue: its title, the bot's region of its body, and the bot's comments on it."""

from shipledger import markers
from shipledger.markers import Marker
from shipledger.model import Description, Entry, State
from shipledger.phrases import shorten
from shipledger.policy.mirror import Action, Step
from shipledger.render import inert
from shipledger.render.links import Links

KIND = "issue"
LARGEST_BODY = 65_000
_LARGEST_DETAIL = 20_000  # Leaves most of the body to people.


def title(entry: Entry) -> str:
    return inert.title(f"{entry.id}: {entry.title}", 200)


def marker_line(marker: Marker) -> str:
    defaults = Marker._field_defaults
    stated = {
        key: value for key, value in marker._asdict().items() if key not in defaults or value != defaults[key]
    }
    return markers.write(KIND, stated)


def region(entry: Entry, description: Description, marker: Marker, links: Links, brief: bool = False) -> str:
    row = f"[{inert.inline(entry.id)} in {inert.code(entry.path)}]({links.line(entry.path, entry.line)})"
    parts = [f"{marker_line(marker)}\n**{inert.inline(entry.id)}** · {inert.inline(entry.title, 1600)}"]
    if standing := _standing(entry, description, marker):
        parts.append(standing)
    if not brief:
        parts += filter(None, (_facts(description), _detail(entry)))
    parts.append(
        f"<sub>This mirrors {row}. Change it there, or comment `/ledger help`. "
        f"Text that you add outside this part is kept.</sub>\n{markers.END}"
    )
    return "\n\n".join(parts)


def _facts(description: Description) -> str:
    rows = [
        f"| {inert.cell(name, 40)} | {inert.cell(value, 600)} |" for name, value in description.facts[:20]
    ]
    return "\n".join(["| | |", "|---|---|", *rows]) if rows else ""


def _detail(entry: Entry) -> str:
    limit = _LARGEST_DETAIL
    while len((text := inert.quoted(shorten(entry.detail, limit))).encode()) > _LARGEST_DETAIL:
        limit //= 2
    return text if entry.detail else ""


def _standing(entry: Entry, description: Description, marker: Marker) -> str:
    name = inert.inline(entry.id)
    if marker.told:
        return (
            f"{name} still stands in the ledger: closing this issue does not open the gate. "
            "Resolve it there, or demote or withdraw it with a reason."
        )
    if entry.state is State.OWED:
        return f"{name} is fixed, but owes a check."
    reason = f"\n\n> “{inert.inline(description.reason, 1000)}”" if description.reason else ""
    if entry.state is State.DONE:
        return f"{name} is {description.claim or 'resolved'}.{reason}"
    if entry.state is State.WITHDRAWN:
        return f"{name} is withdrawn.{reason}"
    return (
        "" if marker.blocking else f"{name} targets {inert.inline(entry.target)}, and does not block.{reason}"
    )


def notice(step: Step, description: Description) -> str:
    """What is worth a notification. The body says the same, so a lost comment loses nothing."""
    if step.entry is None:
        return f"Duplicate of #{step.original}"
    if step.action in (Action.DROP, Action.REMIND):
        return _standing(step.entry, description, step.marker)
    return ""
