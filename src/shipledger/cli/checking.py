"""The pull-request check, on this machine."""

from pathlib import Path

import click

from shipledger.cli.output import PATH, finish, format_option
from shipledger.flows.local import one_root
from shipledger.flows.local_check import check
from shipledger.render import terminal_verdict
from shipledger.sources.directory import git_root


@click.command("check")
@click.argument("path", required=False, type=PATH)
@click.option("--base", required=True, metavar="REF-or-DIR", help="What the change would merge into.")
@click.option("--release", is_flag=True, help="Judge it as a release pull request.")
@click.option("--description", default="", help='The pull request\'s text, which may say "Ledger: A1".')
@format_option("sarif")
def check_command(path: Path | None, base: str, release: bool, description: str, output_format: str) -> None:
    """The verdict and issue plan that a pull request would get."""
    # A ledger stands for its repository, since the verdict is on a whole change.
    judgement, plan = check(one_root(_folder_of(path) if path else None), base, release, description)
    finish(judgement, plan, output_format, terminal_verdict.judgement(judgement, plan))


def _folder_of(path: Path) -> Path:
    return git_root(path.resolve().parent) or path.parent if path.is_file() else path
