"""Commands that talk to GitHub. They import PyGithub only when they run."""

import os
import re
import sys
from pathlib import Path

import click

from shipledger.cli import internal_error
from shipledger.cli.output import echo, echo_json, format_option
from shipledger.errors import CouldNotTell
from shipledger.render import terminal
from shipledger.sources.git import git

repo_option = click.option(
    "--repo", metavar="OWNER/NAME", help="Default: GITHUB_REPOSITORY, or the remote origin."
)


def repository_name(given: str | None, root: Path | None = None) -> str:
    if name := given or os.environ.get("GITHUB_REPOSITORY"):
        return name
    try:
        remote = git(root or Path.cwd(), "remote", "get-url", "origin").decode().strip()
    except CouldNotTell:
        remote = ""
    if found := re.search(r"[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", remote):
        return found[1]
    raise CouldNotTell("There is no remote origin to take the repository from. Give --repo OWNER/NAME.")


@click.command("sync")
@repo_option
@click.option("--dry-run", is_flag=True, help="Print the plan, and write nothing.")
@format_option()
def sync_command(repo: str | None, dry_run: bool, output_format: str) -> None:
    """Mirror the default branch's blockers to issues. Needs GITHUB_TOKEN."""
    from shipledger.flows.connect import connect
    from shipledger.flows.sync import sync
    from shipledger.render import annotations, data, terminal_verdict, wording

    synced = sync(
        connect(os.environ, repository_name(repo)),
        dry_run=dry_run,
        progress=lambda *step: echo([terminal_verdict.progress(*step)], err=True),
    )
    if output_format == "json":
        result = data.sync(synced.snapshot, synced.plan, synced.done, synced.remaining, synced.failure)
        echo_json(verdict=synced.verdict, **result)
    else:
        echo(terminal_verdict.steps(synced.plan) if dry_run else ())
        echo([wording.sync_outcome(len(synced.done), synced.remaining, dry_run)])
    problems = [("warning", doubt) for doubt in synced.plan.doubts]
    for level, text in problems + ([("error", str(synced.failure))] if synced.failure else []):
        is_command = output_format == "github"
        echo(
            [annotations.command(level, text) if is_command else f"{level}: {terminal.safe(text)}"],
            not is_command,
        )
    sys.exit(synced.verdict.exit_code)


@click.command("action")
@format_option()
def action_command(output_format: str) -> None:
    """Do what the GitHub Actions event calls for."""
    from shipledger.action.modes import run
    from shipledger.action.runner import Runner

    runner = Runner(os.environ, output_format)
    try:
        verdict = run(os.environ, runner)
    except Exception as error:
        verdict = runner.give_up(str(error) if isinstance(error, CouldNotTell) else internal_error(error))
    sys.exit(verdict.exit_code)
