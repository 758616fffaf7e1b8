"""The board and the badge."""

import os
import sys
from pathlib import Path

import click

from shipledger.cli.output import echo, echo_json
from shipledger.errors import CouldNotTell
from shipledger.flows.local import Place, places, read
from shipledger.model import Verdict
from shipledger.policy.gate import Judgement, could_not_tell, strict
from shipledger.render import terminal, wording
from shipledger.render.badge import badge

_FILE = click.Path(path_type=Path, dir_okay=False, allow_dash=True)
_STDOUT = Path("-")


@click.command("report")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--output", "-o", type=_FILE, help="Where the board goes; - is stdout. Default: board.html.")
@click.option("--badge", "badge_file", type=_FILE, help="Where the SVG badge goes. Alone, it makes no board.")
@click.option("--ref", help="Show this commit or tag, not the working tree.")
@click.option(
    "--history",
    type=click.IntRange(0, 10_000),
    metavar="N",
    help="The most commits to read for the burn-down. Default: 60, and fewer for a large ledger.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
def report_command(
    path: Path | None,
    output: Path | None,
    badge_file: Path | None,
    ref: str | None,
    history: int | None,
    output_format: str,
) -> None:
    """Write the board as one HTML page, or a badge. Blockers do not fail it."""
    output = output or (None if badge_file else Path("board.html"))
    files = [file for file in (output, badge_file) if file]
    if output == badge_file or (_STDOUT in files and output_format == "json"):
        raise click.UsageError("Two results would go to one place. Give each a file of its own.")
    for file in files:
        _refuse_other_files(file)
    place = places([path] if path else [])[0]

    def write(judgement: Judgement, wanted: list[Path]) -> None:
        for file in wanted:
            _write(
                file, _board(place, ref, judgement, history) if file == output else badge(judgement).encode()
            )

    try:
        judgement = strict(read(place, ref))
    except CouldNotTell as error:
        # Yesterday's "ready to ship" must not outlive the ledger.
        write(
            could_not_tell(str(error).replace(str(place.root), place.root.name)),
            [*filter(Path.exists, files)],
        )
        raise
    write(judgement, files)
    _tell(judgement, files, output_format)
    sys.exit(2 if judgement.verdict is Verdict.UNKNOWN else 0)


def _board(place: Place, ref: str | None, judgement: Judgement, history: int | None) -> bytes:
    from shipledger.flows.report import origin
    from shipledger.render.board import page

    return page(judgement, origin(place.root, ref, judgement, history, os.environ))


def _refuse_other_files(file: Path) -> None:
    """`report -o UNFORGET.md` is an easy slip, and would cost the ledger."""
    if file.is_file() and file.suffix.lower() not in (".html", ".htm", ".svg") and file.stat().st_size:
        raise CouldNotTell(f"{file} exists and is not an .html or .svg file, so it is left alone.")


def _write(file: Path, content: bytes) -> None:
    if file != _STDOUT:
        file.parent.mkdir(parents=True, exist_ok=True)
    with click.open_file(file, "wb") as stream:
        stream.write(content)


def _tell(judgement: Judgement, files: list[Path], output_format: str) -> None:
    written = [str(file) for file in files if file != _STDOUT]
    if output_format == "json":
        from shipledger.render import data

        echo_json(**data.judgement(judgement, None), files=written)
        return
    if judgement.snapshot:
        echo(terminal.findings(judgement.snapshot.unreadable, judgement.snapshot), err=True)
    headline = click.style(wording.headline(judgement), fg=terminal.COLOURS[judgement.verdict], bold=True)
    echo([*(f"Wrote {terminal.safe(name)}" for name in written), headline], err=_STDOUT in files)
