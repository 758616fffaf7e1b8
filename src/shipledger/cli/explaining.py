"""The rules' manual, in the terminal."""

from collections.abc import Iterator
from textwrap import fill

import click

from shipledger.cli.output import echo
from shipledger.config import CONFIG_PATH
from shipledger.errors import CouldNotTell
from shipledger.explanations import manual
from shipledger.formats import RULES
from shipledger.model import Rule
from shipledger.phrases import quote, suggestion
from shipledger.render.terminal import BAR, COLOURS

_EXAMPLE_COLOURS = {"Bad": "red", "Good": "green"}


def _complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [rule for rule in RULES if rule.startswith(typed)]


@click.command("explain")
@click.argument("rule", required=False, shell_complete=_complete)
def explain_command(rule: str | None) -> None:
    """What a rule is for, with a bad and a good example. Without RULE, list them all."""
    if rule is None:
        width = max(map(len, RULES))
        echo(f"{one.id:{width}}  {_severity(one, 7)}  {one.summary}" for one in RULES.values())
        return
    # It may be pasted from a finding, as in "error[tier]".
    name = rule.strip().lower().rpartition("[")[2].removesuffix("]").replace("_", "-")
    if name not in RULES:
        raise CouldNotTell(f"There is no rule {quote(rule)}. {suggestion(name, RULES)}")
    echo(_explained(RULES[name]))


def _severity(rule: Rule, width: int = 0) -> str:
    return click.style(rule.severity.ljust(width), fg=COLOURS[rule.severity])


def _explained(rule: Rule) -> Iterator[str]:
    entry = manual()[rule.id]
    yield f"{click.style(rule.id, bold=True)} ({_severity(rule)}): {rule.summary}\n"
    yield fill(entry.text, 88, break_on_hyphens=False)
    for name, files in entry.examples.items():
        yield click.style(f"\n{name}:", fg=_EXAMPLE_COLOURS.get(name), bold=True)
        for path, text in files.items():
            yield f"  {path}"
            yield from (f"{BAR} {line}".rstrip() for line in text.splitlines())
    if rule.fixed:
        yield "\nThe gate rests on this rule, so the configuration cannot change it."
    else:
        yield f"\nTo change it, put `rules: {{{rule.id}: off}}` (or warning, or error) in {CONFIG_PATH}."
