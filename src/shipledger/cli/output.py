"""Options and endings that the commands share."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from shipledger.model import Verdict
from shipledger.render import terminal

if TYPE_CHECKING:
    from shipledger.policy.gate import Judgement
    from shipledger.policy.mirror import Plan

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
paths_argument = click.argument("paths", nargs=-1, type=PATH)


def format_option(*formats: str) -> Callable[[F], F]:
    choices = click.Choice(["text", "json", "github", *formats])
    return click.option(
        "--format", "output_format", type=choices, default="text", help="How to print the result."
    )


def echo(lines: Iterable[str], err: bool = False) -> None:
    if text := "\n".join(lines):
        click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def echo_json(**keys: Any) -> None:
    from shipledger.render import data

    click.echo(data.document(**keys))


def finish(judgement: "Judgement", plan: "Plan | None", output_format: str, text: Iterable[str]) -> NoReturn:
    """Print a judgement in the format asked for, and exit with its verdict."""
    if output_format == "json":
        from shipledger.render import data

        echo_json(**data.judgement(judgement, plan))
    elif output_format == "sarif":
        from shipledger.render import sarif

        click.echo(sarif.log(judgement))
    else:
        if output_format == "github":
            from shipledger.render import annotations

            echo(annotations.commands(judgement))
        echo(text)
    sys.exit(judgement.verdict.exit_code)


def give_up(output_format: str, problem: str, code: int) -> NoReturn:
    if output_format == "json":
        verdict = Verdict.UNKNOWN if code == 2 else Verdict.FAIL
        echo_json(verdict=verdict, error=problem, entries=[], blockers=[], findings=[])
    if output_format == "sarif":
        from shipledger.policy.gate import could_not_tell
        from shipledger.render import sarif

        click.echo(sarif.log(could_not_tell(problem)))
    if output_format == "github":
        from shipledger.render import annotations

        echo([annotations.command("error", problem, title="shipledger")])
    else:
        first, *rest = map(terminal.safe, problem.split("\n"))
        echo([f"{click.style('error:', fg='red', bold=True)} {first}", *rest], err=True)
    sys.exit(code)
