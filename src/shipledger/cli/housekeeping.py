"""Commands that change a whole ledger."""

from typing import Any

import click

from shipledger.cli.editing import editing_command, run

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


@editing_command("archive")
@_yes
def archive_command(**options: Any) -> None:
    """Move resolved rows and their detail blocks to the archive."""
    run("archive", **options)


@editing_command("promote")
@click.option("--release", required=True, metavar="NAME", help="The release to work toward from now on.")
@_yes
def promote_command(**options: Any) -> None:
    """After a release: archive, move NEXT to THIS and LATER to NEXT."""
    run("promote", **options)


@editing_command("fix")
def fix_command(**options: Any) -> None:
    """Make every repair that needs no judgement."""
    run("fix", **options)


@editing_command("convert")
@click.option("--preset", required=True, type=click.Choice(["standard", "compact"], case_sensitive=False))
def convert_command(**options: Any) -> None:
    """Convert between the Standard and Compact presets."""
    run("convert", **options)
