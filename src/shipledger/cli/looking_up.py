"""Finding an entry from the terminal, by ID or by words."""

from collections.abc import Sequence
from pathlib import Path

import click

from shipledger.cli.output import PATH, echo, echo_json, format_option
from shipledger.errors import CouldNotTell
from shipledger.flows.local import Place, places, read
from shipledger.model import Entry
from shipledger.phrases import quote
from shipledger.policy import lookup
from shipledger.policy.pairing import archived_entries
from shipledger.render import terminal
from shipledger.snapshot import Snapshot

ledger_option = click.option(
    "--ledger", type=PATH, help="A ledger, or a repository's root. Default: this repository."
)


def open_ledgers(ledger: Path | None) -> tuple[Place, Snapshot]:
    place = places([ledger] if ledger else [])[0]
    return place, read(place)


def matches(snapshot: Snapshot, query: str, with_archive: bool) -> tuple[Sequence[Entry], bool]:
    """The entries that a query may mean, and whether it was an exact ID."""
    archived = list(archived_entries(snapshot))
    if entry := lookup.exact(snapshot.entries, query):
        return [entry], True
    if entry := lookup.exact(archived, query):
        if with_archive:
            return [entry], True
        raise CouldNotTell(
            f"{entry.id} is no longer live, and is kept in {entry.path}. Move it back by hand first."
        )
    found = [] if lookup.looks_like_id(query) else lookup.ranked(snapshot.entries, query)
    if not found:
        problems = [f" {finding.path} cannot be read: {finding.message}" for finding in snapshot.unreadable]
        raise CouldNotTell(
            f"No entry matches {quote(query)}.{''.join(problems)} `shipledger list` shows them all."
        )
    return found, False


def choose(snapshot: Snapshot, query: str) -> Entry:
    """An exact ID acts at once. Words never do."""
    found, is_exact = matches(snapshot, query, with_archive=False)
    if is_exact:
        return found[0]
    echo(
        (f"{n}. {terminal.safe(one.name)}  {terminal.words(one.title)}" for n, one in enumerate(found, 1)),
        err=True,
    )
    try:
        answer = click.prompt("Which one? (a number, or y for the first)", default="none", err=True).lower()
    except click.Abort:
        answer = ""
    choices = {str(number): entry for number, entry in enumerate(found, 1)} | {"y": found[0], "yes": found[0]}
    if answer not in choices:
        raise CouldNotTell("No entry was chosen, so nothing was changed. An exact ID needs no confirmation.")
    return choices[answer]


@click.command("show")
@click.argument("query", nargs=-1, required=True, metavar="ID-or-words")
@ledger_option
@format_option()
def show_command(query: tuple[str, ...], ledger: Path | None, output_format: str) -> None:
    """Show an entry in full, or list those that match some words."""
    _, snapshot = open_ledgers(ledger)
    found, _ = matches(snapshot, " ".join(query), with_archive=True)
    if output_format == "json":
        from shipledger.render import data

        shown = zip(data.entries(found, snapshot), found, strict=True)
        echo_json(entries=[keys | {"note": entry.note, "detail": entry.detail} for keys, entry in shown])
    elif len(found) == 1:
        echo(terminal.entry(found[0], snapshot.describe(found[0]), found[0] in snapshot.blockers))
    else:
        echo(terminal.entries(found, snapshot))
