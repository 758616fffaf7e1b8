"""Commands that read the ledgers as they are."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from shipledger.cli.output import echo, echo_json, finish, format_option, paths_argument
from shipledger.flows.local import read_all
from shipledger.policy.gate import lint, strict
from shipledger.render import terminal


@click.command("lint")
@paths_argument
@format_option("sarif")
def lint_command(paths: tuple[Path, ...], output_format: str) -> None:
    """Report every finding. Fails on an error, never on a blocker."""
    snapshot = read_all(paths)

    def text() -> Iterator[str]:
        yield from terminal.findings(snapshot.findings, snapshot)
        yield terminal.tally(snapshot.findings, snapshot)

    finish(lint(snapshot), None, output_format, text())


@click.command("list")
@paths_argument
@click.option("--blockers", is_flag=True, help="Only what blocks the release.")
@click.option("--unresolved", is_flag=True, help="Only what is not yet resolved.")
@click.option("--target", "targets", multiple=True, help="Only this Target or area. Repeatable.")
@click.option("--status", "statuses", multiple=True, help="Only this status. Repeatable.")
@click.option("--search", default="", help="Only entries that hold all these words.")
@format_option()
def list_command(
    paths: tuple[Path, ...],
    blockers: bool,
    unresolved: bool,
    targets: tuple[str, ...],
    statuses: tuple[str, ...],
    search: str,
    output_format: str,
) -> None:
    """List the entries. A dot marks each blocker."""
    snapshot = read_all(paths)
    words = search.casefold().split()
    entries = [
        entry
        for entry in (snapshot.blockers if blockers else snapshot.entries)
        if (entry.unresolved or not unresolved)
        and (not targets or entry.target.casefold() in map(str.casefold, targets))
        and (not statuses or entry.status.casefold() in map(str.casefold, statuses))
        and all(word in f"{entry.id} {entry.title} {entry.note} {entry.detail}".casefold() for word in words)
    ]
    unreadable = snapshot.unreadable
    if output_format == "json":
        from shipledger.render import data

        verdict = "unknown" if unreadable else "pass"
        echo_json(
            verdict=verdict, entries=data.entries(entries, snapshot), findings=data.findings(unreadable)
        )
    else:
        echo(terminal.entries(entries, snapshot))
        echo([] if entries or unreadable else ["No entries."], err=True)
        echo(terminal.findings(unreadable, snapshot), err=True)
    sys.exit(2 if unreadable else 0)


@click.command("gate")
@paths_argument
@click.option("--ref", help="Judge this commit or tag, not the working tree.")
@format_option("sarif")
def gate_command(paths: tuple[Path, ...], ref: str | None, output_format: str) -> None:
    """The strict release gate: fails on any blocker or error."""
    from shipledger.render import terminal_verdict

    judgement = strict(read_all(paths, ref))
    finish(judgement, None, output_format, terminal_verdict.judgement(judgement))
