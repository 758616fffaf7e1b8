"""Turns an edit into new file texts, checked and ready to write. The terminal and comments share it."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from shipledger.errors import CouldNotTell, Refused
from shipledger.formats import FORMATS
from shipledger.load import load
from shipledger.model import Edit, Ledger
from shipledger.phrases import listed
from shipledger.policy.edit_guard import guard
from shipledger.snapshot import Snapshot
from shipledger.source import with_texts


class Proposal(NamedTuple):
    before: Snapshot
    after: Snapshot
    files: dict[str, str]  # In the order to write them.
    summaries: tuple[str, ...] = ()
    id: str = ""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Proposal":
        return cls(snapshot, snapshot, {})

    def then(self, edit: Edit, ledger: str, today: date) -> "Proposal":
        """With one more edit. `ledger` may be empty unless the edit is to an entry."""
        proposal = self
        idle: dict[str, None] = {}
        for path in _addressed(self.after, edit, ledger):
            edited = proposal._with(edit, proposal.after.ledgers[path], today)
            if edited.after is proposal.after:
                idle[edited.summaries[-1]] = None
            else:
                proposal = edited
        # That some ledgers had nothing to do is news only if none had anything.
        return self._replace(summaries=(*self.summaries, *idle)) if proposal is self else proposal

    def _with(self, edit: Edit, ledger: Ledger, today: date) -> "Proposal":
        current, format_ = self.after, FORMATS[ledger.format]
        edited = format_.edit(ledger, edit, current.workspace(format_), today)
        after = current
        if edited.files:
            only = () if current.whole else list(current.ledgers)
            after = load(
                with_texts(current.source, edited.files), current.config, only, current.ledgers.values()
            )
            guard(current, after, edit)
        where = ledger.path if ledger.path in edited.files else next(iter(edited.files), "")
        is_placed = len(current.ledgers) > 1 and where not in edited.summary
        summary = f"{where}: {edited.summary}" if is_placed else edited.summary
        return Proposal(
            self.before, after, self.files | dict(edited.files), (*self.summaries, summary), edited.id
        )


def _addressed(snapshot: Snapshot, edit: Edit, path: str) -> list[str]:
    if path and path not in snapshot.ledgers:
        raise CouldNotTell(f"{path} is not a ledger here. There is {listed(list(snapshot.ledgers))}.")
    named = [snapshot.ledgers[path]] if path else list(snapshot.ledgers.values())
    able = [ledger for ledger in named if edit.action in FORMATS[ledger.format].edits]
    if not able:
        raise Refused(f"A {named[0].format} ledger has no {edit.action} command.")
    if edit.action == "add":
        able = [_main(able, edit)]
    for ledger in able:
        if problem := ledger.unreadable:
            raise CouldNotTell(f"{problem.path}:{problem.line}: {problem.message} {problem.fix}")
    if edit.action == "promote":
        _require_shippable(snapshot)
    return [ledger.path for ledger in able]


def _main(ledgers: Sequence[Ledger], edit: Edit) -> Ledger:
    """The one nearest the root, in the first format that has a use for the options given."""
    wants_target = not {"kind", "area"} & edit.values.keys()
    return min(
        ledgers,
        key=lambda one: (
            bool(FORMATS[one.format].targets) != wants_target,
            one.path.count("/"),
            len(one.path),
        ),
    )


def _require_shippable(snapshot: Snapshot) -> None:
    if blockers := snapshot.blockers:
        names = listed([entry.name for entry in blockers])
        raise Refused(f"The release is not done: {names} must first be resolved, or demoted with a reason.")
    if errors := [finding for finding in snapshot.findings if finding.is_error]:
        raise Refused(f"The ledger has errors, and `shipledger lint` lists them. {errors[0].message}")
