"""Commands that change one entry, and what every editing command has in common."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import click

from shipledger.cli.looking_up import choose, ledger_option, open_ledgers
from shipledger.cli.output import F, echo, echo_json, format_option
from shipledger.errors import Refused
from shipledger.flows.editing import Proposal
from shipledger.flows.saving import original_texts, save
from shipledger.model import Edit
from shipledger.render.terminal import safe

entry_argument = click.argument("query", nargs=-1, required=True, metavar="ID-or-words")


def editing_command(name: str) -> Callable[[F], click.Command]:
    def decorate(function: F) -> click.Command:
        dry_run = click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")
        command = click.command(name)(function)
        for option in (ledger_option, dry_run, format_option()):
            option(command)
        return command

    return decorate


def run(
    action: str,
    ledger: Path | None,
    dry_run: bool,
    output_format: str,
    query: tuple[str, ...] = (),
    text: str | None = None,
    yes: bool = True,
    **values: str | None,
) -> None:
    place, snapshot = open_ledgers(ledger)
    entry = choose(snapshot, " ".join(query)) if query else None
    given = {name: value for name, value in values.items() if value is not None}
    edit = Edit(action, entry.id if entry else "", text or "", given)
    proposal = Proposal.of(snapshot).then(edit, entry.ledger if entry else "", date.today())
    originals = original_texts(proposal)
    summaries = [f"{safe(summary.rstrip('.'))}." for summary in proposal.summaries]
    is_json, writes = output_format == "json", bool(proposal.files) and not dry_run
    if writes and not yes:
        echo(summaries, err=True)
        _confirm()
    if writes:
        save(place.root, proposal, originals)
    if is_json:
        echo_json(
            id=proposal.id or None, summary=" ".join(summaries), files=list(proposal.files), written=writes
        )
        return
    if dry_run:
        from shipledger.render.diff import diff

        echo(line for path, new in proposal.files.items() for line in diff(path, originals[path], new))
    if writes:
        summaries = [f"Done: {summary}" for summary in summaries] if yes else ["Done."]
    echo(summaries, err=dry_run)


def _confirm() -> None:
    try:
        click.confirm("Go ahead?", abort=True, err=True)
    except click.Abort:
        raise Refused("Nothing was changed. Give --yes to go ahead without being asked.") from None


def _ratings(function: F) -> F:
    for name, scale in reversed(
        {
            "urgency": "low, medium, high or critical",
            "risk-fix": "As urgency",
            "risk-no-fix": "As urgency",
            "roi": "excellent, good, marginal or poor",
            "blast": "A number of files",
            "effort": "trivial, small, medium or large",
        }.items()
    ):
        click.option(f"--{name}", help=f"{scale}.")(function)
    return function


_verified = click.option(
    "--verified", metavar="code|device|user", help="How it was checked. code needs a note."
)


@editing_command("add")
@click.argument("text", nargs=-1, required=True)
@click.option("--section", metavar="paused|spillover|audit|observed", help="Default: spillover.")
@click.option("--target", help="THIS, NEXT, LATER or SOMEDAY, or a Window. Default: SOMEDAY.")
@click.option("--body", help="Text for its detail block.")
@_ratings
@click.option("--kind", help="For a memory file: friction, todo, decision or faq.")
@click.option("--area", help="For a memory file: the entry's area.")
def add_command(text: tuple[str, ...], **options: Any) -> None:
    """Add an entry, under an ID that has never been used."""
    run("add", text=" ".join(text), **options)


@editing_command("edit")
@entry_argument
@click.option("--status", help="open, in-progress, blocked, done-unverified, done-verified or withdrawn.")
@_verified
@click.option("--target", help="A new Target. Leaving THIS needs a reason.")
@click.option("--finding", "title", help="A new Finding. The old one goes to the detail block.")
@click.option("--note", "--reason", "text", help="Why. Alone, it adds a dated line to the detail block.")
@_ratings
def edit_command(**options: Any) -> None:
    """Change a row's status, Target, Finding or ratings."""
    run("edit", **options)


@editing_command("demote")
@entry_argument
@click.option("--to", "target", help="The new Target. Default: one step down.")
@click.option("--reason", "text", required=True, help="Why the release can ship without it.")
def demote_command(**options: Any) -> None:
    """Put a row off to a later release."""
    run("demote", **options)


@editing_command("close")
@entry_argument
@_verified
@click.option("--note", "text", help="What was done, or how it was checked.")
@click.option("--by", help="For a decision in a memory file: the one that supersedes it.")
def close_command(**options: Any) -> None:
    """Mark an entry fixed. Without --verified, a row still owes a check."""
    run("close", **options)


@editing_command("withdraw")
@entry_argument
@click.option("--reason", "text", required=True, help="Why it will not be done.")
def withdraw_command(**options: Any) -> None:
    """Resolve a row that will not be done."""
    run("withdraw", **options)


@editing_command("reopen")
@entry_argument
@click.option("--reason", "--note", "text", help="What came back.")
def reopen_command(**options: Any) -> None:
    """Open a finished entry again."""
    run("reopen", **options)


@editing_command("retire")
@entry_argument
@click.option("--reason", "text", required=True, help="Its fate, such as the entry that it duplicates.")
def retire_command(**options: Any) -> None:
    """Remove an entry from a memory file, and keep only its ID."""
    run("retire", **options)
