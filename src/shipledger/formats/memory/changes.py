"""What a change to memory files means for their IDs, and for the code that cites them."""

from collections.abc import Collection, Iterator

from shipledger.formats.base import Workspace
from shipledger.formats.memory import rules
from shipledger.formats.memory.reader import is_past
from shipledger.formats.memory.sites import sites
from shipledger.model import Entry, Finding, Place, Remark
from shipledger.phrases import shorten
from shipledger.rules import ID_REUSED


def _by_id(workspace: Workspace) -> dict[str, Entry]:
    """A live entry wins over a Retired line."""
    retired = (entry for ledger in workspace.ledgers for entry in ledger.archived)
    live = (entry for ledger in workspace.ledgers for entry in ledger.entries)
    return {entry.id: entry for entry in (*retired, *live) if entry.id}


def lint(before: Workspace, after: Workspace) -> Iterator[Finding]:
    old, new = _by_id(before), _by_id(after)
    paths = {ledger.path for ledger in after.ledgers}
    for name, was in old.items():
        now = new.get(name)
        if not now and was.path in paths:
            message = f"{name} is deleted with no Retired line, so its number could be given out again."
            fix = "Put the line back." if was.status == "retired" else f"Use `shipledger retire {name}`."
            yield rules.DELETED.on(was, message, fix)._replace(on_base=True)
        # Within one file, the gate's own check of reused IDs has this covered.
        elif now and now.path != was.path and now.status != "retired" and _is_another(was, now):
            message = f"{name} was given to another entry, in `{was.path}`."
            yield ID_REUSED.on(now, message, "Give this one the next free number.")


def _is_another(was: Entry, now: Entry) -> bool:
    shares_text = was.title == now.title or (was.detail and was.detail.split() == now.detail.split())
    return was.status == "retired" or not shares_text


def remarks(before: Workspace, after: Workspace, changed: Collection[str]) -> Iterator[Remark]:
    new = _by_id(after)
    touched = (was for was in _by_id(before).values() if was.path in changed)
    news = {was.id: (was, how) for was in touched if (how := _happened(was, new.get(was.id)))}
    if not news:
        return
    places: dict[str, dict[Place, None]] = {}
    for site in sites(after.source):
        if site.target in news:
            places.setdefault(site.target, {})[Place(site.path, site.line)] = None
    for name, (was, how) in news.items():
        if name in places:
            text = f"**{name}** “{shorten(was.title, 120)}” is {how}. Re-read what cites it:"
            yield Remark(text, tuple(places[name]))


def _happened(was: Entry, now: Entry | None) -> str:
    if was.status == "retired":
        return ""
    if not now:
        return "deleted"
    if is_past(now) and now.status != was.status:
        return now.status
    return "" if (was.title, was.detail.split()) == (now.title, now.detail.split()) else "edited"
