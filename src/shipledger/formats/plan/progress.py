"""How far a plan has come, for the comment on a change to it."""

from collections.abc import Collection, Iterator

from shipledger.formats.base import Workspace
from shipledger.formats.plan.order import Order
from shipledger.model import Ledger, Remark
from shipledger.phrases import count, listed, shorten


def remarks(before: Workspace, after: Workspace, changed: Collection[str]) -> Iterator[Remark]:
    earlier = {ledger.path: ledger for ledger in before.ledgers if not ledger.unreadable}
    for ledger in after.ledgers:
        old = earlier.get(ledger.path)
        if ledger.entries and any(path in changed for path in (*ledger.files, *(old.files if old else ()))):
            order: Order = ledger.document
            yield Remark(
                " ".join(filter(None, (_progress(ledger, old), _ready(order, old)))),
                nodes=tuple(task.entry for task in order.tasks.values()),
                edges=tuple((need, name) for name, needs in order.needs.items() for need in needs),
            )


def _finished(ledger: Ledger) -> int:
    return sum(not entry.unresolved for entry in ledger.entries)


def _progress(ledger: Ledger, old: Ledger | None) -> str:
    finished = _finished(ledger)
    was = f" (was {_finished(old)})" if old and _finished(old) != finished else ""
    return f"`{ledger.path}`: {finished} of {count(len(ledger.entries), 'task')} finished{was}."


def _ready(order: Order, old: Ledger | None) -> str:
    already = set(old.document.ready()) if old else set()
    ready = order.ready()
    now = [
        f"**{name}** {shorten(order.tasks[name].entry.title, 60)}" for name in ready if name not in already
    ]
    still = [f"**{name}**" for name in ready if name in already]
    groups = (("Now ready", now), ("Still ready", still))
    return " ".join(f"{label}: {listed(names)}." for label, names in groups if names)
