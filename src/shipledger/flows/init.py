"""Sets a repository up. It only ever adds files."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from shipledger.config import CONFIG_PATH
from shipledger.config_schema import VERSION
from shipledger.errors import CouldNotTell
from shipledger.flows import checkout
from shipledger.flows.local import directory
from shipledger.flows.samples import sample_jobs, sample_texts
from shipledger.formats import starter
from shipledger.load import load
from shipledger.policy.workflow_diagnosis import RELEASE_TOOLS
from shipledger.policy.workflows import PLACEHOLDER, Workflows, read_workflows
from shipledger.snapshot import Snapshot
from shipledger.source import with_texts

_TOOL_FILES = {
    "release-please-config.json": "release-please",
    ".release-please-manifest.json": "release-please",
    ".changeset/config.json": "changesets",
    "release-plz.toml": "release-plz",
    ".release-plz.toml": "release-plz",
}


class Survey(NamedTuple):
    snapshot: Snapshot
    ledgers: Sequence[str]  # Git-ignored ones too.
    workflows: Workflows
    release_tool: str
    branch: str


class Choices(NamedTuple):
    preset: str  # Empty for no new ledger.
    pull_requests: str
    action: str
    roles: Sequence[str]  # Of the workflows to write.


def survey(root: Path) -> Survey:
    source = directory(root)
    snapshot, workflows = load(source), read_workflows(source)
    tools = [
        *(tool for path, tool in _TOOL_FILES.items() if source.exists(path)),
        *(tool for action, tool in RELEASE_TOOLS.items() if workflows.uses(action)),
    ]
    ledgers = list(dict.fromkeys([*snapshot.ledgers, *checkout.buried_ledgers(root, source)]))
    return Survey(snapshot, ledgers, workflows, tools[0] if tools else "", checkout.default_branch(root))


def missing_roles(found: Survey) -> list[str]:
    """The jobs that no workflow does yet."""
    wanted = {
        "check": True,
        "mirror": found.snapshot.config.mirror_enabled,
        "commands": True,
        # A gate in a file of ours cannot hold back a job in one of theirs, and would only look as if it did.
        "gate": not any(job.publishes for job in found.workflows.jobs),
    }
    return [role for role, is_wanted in wanted.items() if is_wanted and not found.workflows.doing(role)]


def action_in_use(found: Survey) -> str:
    used = (str(job.ours.get("uses", "")) for job in found.workflows.jobs)
    return next((action for action in used if "@" in action), PLACEHOLDER)


def new_files(found: Survey, choices: Choices) -> dict[str, str]:
    files = {starter.PATH: starter.blank(choices.preset)} if choices.preset else {}
    if not found.snapshot.config.path:
        ledgers = load(with_texts(found.snapshot.source, files)).ledgers.values()
        targets = list(dict.fromkeys(filter(None, map(starter.most_urgent_target, ledgers))))
        files[CONFIG_PATH] = _configuration(
            choices.pull_requests, targets or found.snapshot.config.gate_targets
        )
    texts, jobs = sample_texts(), sample_jobs()
    branch = found.branch if re.fullmatch(r"[a-z][a-z/-]{3,}", found.branch) else json.dumps(found.branch)
    for path in (jobs[role].path for role in choices.roles):
        text = texts[path].replace(PLACEHOLDER, choices.action)
        files[path] = text.replace("branches: [main]", f"branches: [{branch}]")
    return files


def _configuration(pull_requests: str, targets: Sequence[str]) -> str:
    return f"""\
version: {VERSION}
gate:
  pull_requests: {pull_requests} # Which of them fail while blockers stand: all, release or off.
  targets: [{", ".join(targets)}] # What counts as a blocker.
mirror:
  dashboard: true # Keeps one issue that shows whether the release is ready.
"""


def create(root: Path, files: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """Each path, and whether it was written. A file that is already there is left as it is."""
    for path in files:
        if not (root / path).parent.resolve().is_relative_to(root.resolve()):
            raise CouldNotTell(f"A link leads {path} out of the repository, so nothing was written.")
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (root / path).open("xb") as file:
                file.write(text.encode())
        except FileExistsError:
            yield path, False
        else:
            yield path, True
