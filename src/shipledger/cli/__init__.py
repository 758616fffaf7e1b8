"""The command line. A command's module is imported only when it runs, which keeps start-up short."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from shipledger import __version__
from shipledger.errors import CouldNotTell, Refused

# In the order of --help.
COMMANDS = {
    "lint": "reading",
    "list": "reading",
    "gate": "reading",
    "check": "checking",
    "sync": "remote",
    "action": "remote",
    "serve": "serving",
    "show": "looking_up",
    "refs": "citing",
    "scan": "scanning",
    **dict.fromkeys(("add", "edit", "demote", "close", "withdraw", "reopen", "retire"), "editing"),
    **dict.fromkeys(("archive", "promote", "fix", "convert"), "housekeeping"),
    "init": "setting_up",
    "doctor": "setting_up",
    "report": "reporting",
    "explain": "explaining",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{COMMANDS[cmd_name]}"), f"{cmd_name}_command"
        )
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Taken from the raw arguments, so that even a usage error is answered in the format asked for.
        ctx.meta["format"] = _asked_format(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except click.UsageError as error:
            if ctx.meta["format"] != "json":
                raise
            problem, code = error.format_message(), 2
        except (CouldNotTell, Refused) as error:
            problem, code = str(error), 1 if isinstance(error, Refused) else 2
        except Exception as error:
            problem, code = internal_error(error), 2
        from shipledger.cli.output import give_up

        return give_up(ctx.meta["format"], problem, code)


def internal_error(error: Exception) -> str:
    """Python's own exit code for a crash is 1, which would read as a verdict."""
    import os
    import traceback

    if os.environ.get("SHIPLEDGER_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'The system'}: {error.strerror}."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Internal error: {type(error).__name__} in {frame.name}, line {frame.lineno}. "
        "Please report it; SHIPLEDGER_DEBUG=1 shows more."
    )


def _asked_format(args: Sequence[str]) -> str:
    joined = " ".join(args).replace("--format=", "--format ").split()
    return next((value for flag, value in pairwise(joined) if flag == "--format"), "text")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="shipledger")
def cli() -> None:
    """Block merges and releases while the ledger has unresolved 🔴 THIS rows.

    Exit codes: 0 pass, 1 fail, 2 could not tell.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if sys.argv[1:2] != ["serve"]:
        gc.disable()  # A ledger is many small objects and no cycles, so collecting only costs time.
    try:
        cli(prog_name="shipledger")
    finally:
        gc.freeze()  # Or Python walks it all once more on its way out.
