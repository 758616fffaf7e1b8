"""The command that shows what cites an entry."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import click

from shipledger.cli.looking_up import ledger_option, open_ledgers
from shipledger.cli.output import echo, echo_json, format_option
from shipledger.errors import CouldNotTell
from shipledger.formats.base import Citation
from shipledger.phrases import quote
from shipledger.render.terminal import safe, words


@click.command("refs")
@click.argument("name", metavar="[ID]", default="")
@ledger_option
@format_option()
def refs_command(name: str, ledger: Path | None, output_format: str) -> None:
    """List the places that cite an entry, or every entry, beside its title."""
    _, snapshot = open_ledgers(ledger)
    for finding in snapshot.unreadable:
        raise CouldNotTell(f"{finding.path}:{finding.line}: {finding.message} {finding.fix}")
    wanted = name.lstrip("@").casefold()
    every = (one for format_ in snapshot.formats for one in format_.citations(snapshot.workspace(format_)))
    found = sorted(one for one in every if wanted in ("", one.target.casefold()))
    known = (entry for one in snapshot.ledgers.values() for entry in (*one.entries, *one.archived))
    if wanted and not found and not any(entry.id.casefold() == wanted for entry in known):
        raise CouldNotTell(f"No entry is numbered {quote(name)}, and nothing cites it.")
    if output_format == "json":
        echo_json(verdict="pass", citations=[one._asdict() for one in found])
    elif found:
        echo(_lines(found))
    else:
        echo([f"Nothing cites {safe(name) or 'an entry'}."], err=True)


def _lines(citations: Sequence[Citation]) -> Iterator[str]:
    for (target, title, status), places in groupby(citations, key=lambda one: one[:3]):
        heading = click.style(f"{target}  {words(title)}".rstrip(), bold=True)
        yield f"{heading}  ({safe(status)})"
        yield from (f"  {safe(one.path)}:{one.line}  {safe(one.text)}" for one in places)
