"""Examines a repository's set-up, as far as its own files show it."""

from collections.abc import Iterator
from pathlib import Path

from shipledger.config import CONFIG_PATH, Config
from shipledger.errors import BadConfig
from shipledger.flows import checkout
from shipledger.flows.local import directory
from shipledger.flows.samples import sample_jobs
from shipledger.formats import FORMATS
from shipledger.load import discover, load, load_config, read_ledger
from shipledger.model import Entry
from shipledger.policy import diagnosis, workflow_diagnosis
from shipledger.policy.diagnosis import Diagnosis, Outcome, or_else
from shipledger.policy.workflows import read_workflows
from shipledger.snapshot import Snapshot
from shipledger.source import Source, unvendored

_WHO_FAILS = {
    "all": "Blockers fail every pull request that does not work on them.",
    "release": "Blockers fail release pull requests.",
}


def examine(root: Path, branch: str, uses_app: bool) -> Iterator[Diagnosis]:
    source = directory(root)
    try:
        config = load_config(source)
    except BadConfig as error:
        yield Diagnosis(Outcome.MISS, "configuration", str(error), f"Correct {CONFIG_PATH}.")
        config = Config()
    else:
        yield _gate_setting(config)
    snapshot, buried = load(source, config), checkout.buried_ledgers(root, source)
    discovered = [ledger.path for ledger in discover(source)]
    if snapshot.ledgers or discovered:
        yield from diagnosis.ledgers(snapshot, discovered)
    yield from map(diagnosis.misnamed, _misnamed(snapshot, source, discovered))
    if not snapshot.ledgers and not buried:
        fix = "Run `shipledger init`, or list your ledger under `ledgers:` in the configuration."
        yield Diagnosis(Outcome.MISS, "ledger", f"No ledger was found in {root}.", fix)
    for path in buried:
        if path not in snapshot.ledgers:
            # Beside a ledger that is in use, it may well be a copy in a build folder.
            outcome = Outcome.NOTE if snapshot.ledgers else Outcome.MISS
            yield checkout.ignored(root, path)._replace(outcome=outcome)
    workflows = read_workflows(source)
    files = [
        *(path for ledger in snapshot.ledgers.values() for path in ledger.files),
        *([config.path] if config.path else []),
        *(job.path for job in workflows.jobs if job.ours),
    ]
    if uses_app:
        yield from workflow_diagnosis.publishing(workflows, config, uses_app)
    else:
        yield from workflow_diagnosis.workflows(workflows, sample_jobs(), config, branch)
    tracking = checkout.tracking(root, list(dict.fromkeys(files)))
    yield from or_else(tracking, "tracked", "Git tracks these files.") if snapshot.ledgers else tracking


def _misnamed(snapshot: Snapshot, source: Source, discovered: list[str]) -> Iterator[Entry]:
    """The first would-be blocker of each file that reads as a ledger, but is not named like one."""
    known = {*discovered, *(path for ledger in snapshot.ledgers.values() for path in ledger.files)}
    others = [path for path in unvendored(sorted(source.paths)) if path not in known]
    targets = snapshot.config.gate_targets
    for format_ in FORMATS.values():
        for path in format_.recognise(source, others) if format_.targets else ():
            entries = read_ledger(source, path, format_.name).entries
            yield from [one for one in entries if one.unresolved and one.target in targets][:1]


def _gate_setting(config: Config) -> Diagnosis:
    if config.pull_requests in _WHO_FAILS:
        return Diagnosis(Outcome.OK, "configuration", _WHO_FAILS[config.pull_requests])
    text = "The gate is off for pull requests, even for a release."
    return Diagnosis(
        Outcome.NOTE, "configuration", text, f"Set `gate.pull_requests: release` in {config.path}."
    )
