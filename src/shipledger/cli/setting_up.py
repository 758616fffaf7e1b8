"""Setting a repository up, and finding out whether the set-up holds."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from shipledger.cli.output import echo, echo_json
from shipledger.cli.remote import repo_option, repository_name
from shipledger.errors import CouldNotTell
from shipledger.flows import checkout
from shipledger.flows.local import one_root
from shipledger.formats.starter import USES
from shipledger.policy.diagnosis import Diagnosis, Outcome, verdict
from shipledger.render import diagnoses
from shipledger.render.terminal import safe

if TYPE_CHECKING:
    from shipledger.flows.init import Choices, Survey

_PRESETS = click.Choice(list(USES), case_sensitive=False)
_SCOPES = click.Choice(["all", "release", "off"], case_sensitive=False)
_LAST_STEPS = (
    "Make the check `shipledger` required on the default branch, under Settings > Rules on GitHub.",
    "Run `shipledger doctor` with GITHUB_TOKEN set, to see that it all holds.",
)

root_argument = click.argument(
    "path", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
app_option = click.option(
    "--app", is_flag=True, help="The GitHub App does the work, so no workflow is needed."
)


def _action(given: str) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./+-]+", given.strip()):
        raise click.BadParameter("Give the Action as OWNER/REPO@REF, such as acme/shipledger@v1.")
    return given.strip()


@click.command("init")
@root_argument
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and take the proposed answers.")
@click.option("--preset", type=_PRESETS, help="The columns of a new ledger. Default: standard.")
@click.option("--pull-requests", type=_SCOPES, help="Which pull requests fail while blockers stand.")
@click.option("--action", type=_action, metavar="OWNER/REPO@REF", help="Where your copy of the Action is.")
@app_option
def init_command(
    path: Path | None, yes: bool, preset: str | None, pull_requests: str | None, action: str | None, app: bool
) -> None:
    """Write a ledger, the workflows and a configuration. Overwrites nothing."""
    from shipledger.flows import doctor, init

    root = one_root(path)
    found = init.survey(root)
    _say("found", [*found.ledgers, *filter(None, [found.snapshot.config.path])])
    if found.release_tool:
        _say("found", [f"{found.release_tool}, which opens release pull requests"])
    proposed = init.Choices(
        preset or ("" if found.ledgers else next(iter(USES))),
        pull_requests or ("release" if found.release_tool else "all"),
        action or init.action_in_use(found),
        [] if app else init.missing_roles(found),
    )
    # A preset asks for a new ledger only where no ledger can block yet.
    if any(path not in found.snapshot.ledgers or found.snapshot.gates(path) for path in found.ledgers):
        proposed = proposed._replace(preset="")
    choices = proposed if yes else _ask(found, proposed, preset, pull_requests, action)
    made = dict(init.create(root, init.new_files(found, choices)))
    _say("kept", [name for name in made if not made[name]])
    _say("wrote", [name for name in made if made[name]])
    echo([] if any(made.values()) else ["Nothing was missing, so nothing was written."])
    left = [one for one in doctor.examine(root, found.branch, app) if one.outcome is not Outcome.OK]
    # That new files are not committed yet needs no telling.
    left = [one._replace(text="") if one.topic == "tracked" else one for one in left]
    echo(diagnoses.steps([*left, *(Diagnosis(Outcome.NOTE, "", step) for step in _LAST_STEPS)]))


def _say(verb: str, things: Sequence[str]) -> None:
    echo(f"{click.style(verb.rjust(5), fg='green', bold=True)} {safe(thing)}" for thing in things)


def _ask(
    found: "Survey", choices: "Choices", preset: str | None, pull_requests: str | None, action: str | None
) -> "Choices":
    """Only what the options and the repository leave open."""
    try:
        if choices.preset and not preset:
            echo(["A new ledger can be:", *(f"  {name.lower():10}  {use}" for name, use in USES.items())])
            answer = click.prompt("Preset", choices.preset.lower(), type=_PRESETS, show_choices=False)
            choices = choices._replace(preset=answer)
        if not found.snapshot.config.path and not pull_requests:
            question = "Which pull requests fail while blockers stand"
            choices = choices._replace(
                pull_requests=click.prompt(question, choices.pull_requests, type=_SCOPES)
            )
        if choices.roles and not action:
            question = "Your copy of the Action, as OWNER/REPO@REF"
            choices = choices._replace(action=click.prompt(question, choices.action, value_proc=_action))
    except click.Abort:
        echo([" "])
        raise CouldNotTell("There was no answer, so nothing was written. --yes asks no questions.") from None
    return choices


@click.command("doctor")
@root_argument
@repo_option
@app_option
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
def doctor_command(path: Path | None, repo: str | None, app: bool, output_format: str) -> None:
    """Is the release really protected? With GITHUB_TOKEN, also asks GitHub."""
    from shipledger.flows import doctor

    root = one_root(path)
    branch, remote = _ask_github(root, repo, app)
    found = [*doctor.examine(root, branch or checkout.default_branch(root), app), *remote]
    if output_format == "json":
        checks = [
            {"outcome": one.outcome, "check": one.topic, "message": one.text, "fix": one.fix} for one in found
        ]
        echo_json(verdict=verdict(found), checks=checks)
    else:
        echo(diagnoses.report(found))
    sys.exit(verdict(found).exit_code)


def _ask_github(root: Path, repo: str | None, app: bool) -> tuple[str, list[Diagnosis]]:
    """The default branch, if GitHub tells it, and what GitHub shows of the set-up."""
    if not os.environ.get("GITHUB_TOKEN") and not repo:
        text = "GitHub was not asked whether the check is required and the issues match."
        return "", [Diagnosis(Outcome.SKIPPED, "required", text, "Set GITHUB_TOKEN, and run this again.")]
    from shipledger.flows.connect import connect
    from shipledger.flows.doctor_remote import examine

    try:
        repository = connect(os.environ, repository_name(repo, root))
        return repository.default_branch, list(examine(repository, app))
    except CouldNotTell as error:
        return "", [Diagnosis(Outcome.UNKNOWN, "required", str(error))]
