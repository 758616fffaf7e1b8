"""Loads the versions of the ledgers that a change is judged by."""

import re
from collections.abc import Mapping, Set
from contextlib import suppress
from itertools import islice

from shipledger.config import CONFIG_PATHS, Config
from shipledger.errors import BadConfig, Unreadable
from shipledger.line_merge import merge
from shipledger.load import load, load_config, read_ledger, require_ledger
from shipledger.model import Ledger
from shipledger.policy.comparison import Versions
from shipledger.rules import DUPLICATE_ID
from shipledger.snapshot import Snapshot
from shipledger.source import Overlay, Source, with_texts

# How far back to look for the last readable version of a ledger.
_HISTORY = 30
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_USES_US = re.compile(rb"(?im)^[ \t-]*uses:[^#\n]*shipledger")


def load_versions(
    base: Source, fork: Source, head: Source, changed: Mapping[str, tuple[bool, bool]], where: str
) -> Versions:
    """`changed` holds each path that differs from `fork` to `head`, and whether it exists in either."""
    landing = Overlay(base, head, {path: exists for path, (_, exists) in changed.items()})
    landed_config = load_config(landing)
    at_base = _judging_base(base, landed_config)
    landed = load(landing, landed_config, known=at_base.ledgers.values())
    if not at_base.ledgers:
        require_ledger(landed, where)
    ledgers = [*at_base.ledgers.values(), *landed.ledgers.values()]
    touched = {path for ledger in ledgers for path in (ledger.path, *ledger.files) if path in changed}
    only_ledgers = _only_ledgers(at_base, landed, changed)
    if fork is base or all(base.version(path) == fork.version(path) for path in touched):
        at_base = _repaired(at_base, landed)
        return Versions(at_base, landed, at_base, landed, changed, only_ledgers)
    as_text = _merged_as_text(landed, base, fork, head, touched)
    at_base = _repaired(at_base, as_text or landed)
    if as_text and landed.unreadable:  # The base has mended what the change inherited.
        return Versions(at_base, as_text, at_base, as_text, changed, only_ledgers)
    at_fork, at_head = (_load_side(side, at_base.config, ledgers) for side in (fork, head))
    return Versions(at_base, landed, _repaired(at_fork, landed), at_head, changed, only_ledgers, as_text)


def _merged_as_text(
    landed: Snapshot, base: Source, fork: Source, head: Source, touched: Set[str]
) -> Snapshot | None:
    """The ledgers as a merge of their lines leaves them, if that is clean and readable."""
    texts = {}
    for path in touched:
        if base.version(path) == fork.version(path):
            continue
        try:
            texts[path] = merge(*(side.text(path) for side in (fork, head, base)))
        except Unreadable:
            return None
    clean = {path: text for path, text in texts.items() if text is not None}
    if len(clean) < len(texts):
        return None
    merged = load(with_texts(landed.source, clean), landed.config, known=landed.ledgers.values())
    return None if merged.unreadable else merged


def _judging_base(base: Source, landed_config: Config) -> Snapshot:
    """The base under its own configuration, unless that is broken or there is no ledger yet."""
    try:
        config = load_config(base)
    except BadConfig:
        # Mending the file must not be a way to put a blocker out of sight.
        good = _last_good_config(base)
        config = landed_config._replace(ledgers=good.ledgers, gate_targets=good.gate_targets)
    snapshot = _present(load(base, config))
    return snapshot if snapshot.ledgers else _present(load(base, landed_config))


def _present(snapshot: Snapshot) -> Snapshot:
    ledgers = snapshot.ledgers.values()
    return snapshot.having(
        [ledger for ledger in ledgers if ledger.files or snapshot.source.exists(ledger.path)]
    )


def _last_good_config(base: Source) -> Config:
    for source in islice(base.earlier(next(filter(base.exists, CONFIG_PATHS))), _HISTORY):
        with suppress(BadConfig):
            return load_config(source)
    return Config()


def _load_side(source: Source, fallback: Config, known: list[Ledger]) -> Snapshot:
    try:
        return load(source, known=known)
    except BadConfig:
        return load(source, fallback, known=known)


def _repaired(snapshot: Snapshot, landed: Snapshot) -> Snapshot:
    """Stand the last readable version in for an unreadable one, so that its repair can be judged."""
    if not snapshot.unreadable or landed.unreadable:
        return snapshot
    return snapshot.having([_last_readable(snapshot, ledger) for ledger in snapshot.ledgers.values()])


def _last_readable(snapshot: Snapshot, broken: Ledger) -> Ledger:
    if not broken.unreadable:
        return broken
    history = islice(snapshot.source.earlier(broken.unreadable.path), _HISTORY)
    versions = (read_ledger(source, broken.path, broken.format) for source in history)
    good = next((ledger for ledger in versions if not ledger.unreadable), broken._replace(entries=()))
    # Both sides of a conflict may hold one row, with one ID and two wordings, or two rows with one ID.
    blocking = {entry.id for entry in good.entries if snapshot.blocks(entry)}
    shown = {(entry.id, entry.title): entry for entry in broken.entries if snapshot.blocks(entry)}
    extra = [entry for entry in shown.values() if entry.id not in blocking]
    replaced = {(entry.id, entry.title) for entry in extra}
    kept = [entry for entry in good.entries or broken.entries if (entry.id, entry.title) not in replaced]
    entries = {(entry.id, entry.title): entry for entry in (*kept, *extra)}
    # Both sides of a conflict make every ID a duplicate, and a repair must not keep them.
    inherited = (finding for finding in broken.findings if finding.rule != DUPLICATE_ID.id)
    findings = tuple(dict.fromkeys((*good.findings, *inherited)))
    return good._replace(entries=tuple(entries.values()), findings=findings, unreadable=None)


def _only_ledgers(base: Snapshot, landed: Snapshot, changed: Mapping[str, tuple[bool, bool]]) -> bool:
    ledgers = [*base.ledgers.values(), *landed.ledgers.values()]
    own = {path for one in ledgers for path in (one.path, *one.files) if path not in one.foreign}
    others = [path for path in changed if path not in own and path not in CONFIG_PATHS]
    shared = {path for ledger in ledgers for path in ledger.foreign}
    if not all(path in shared or _WORKFLOW.fullmatch(path) for path in others):
        return False
    return all(
        _rest_of(base, path) == _rest_of(landed, path)
        if path in shared
        else _is_our_workflow(path, base, landed)
        for path in others
    )


def _rest_of(snapshot: Snapshot, path: str) -> list[str]:
    for ledger in snapshot.ledgers.values():
        if path in ledger.foreign:
            return ledger.foreign[path].split()
    return [
        word for _, data in snapshot.source.scan([path]) for word in data.decode(errors="replace").split()
    ]


def _is_our_workflow(path: str, base: Snapshot, landed: Snapshot) -> bool:
    texts = (data for side in (landed, base) for _, data in side.source.scan([path]))
    return "shipledger" in path or any(map(_USES_US.search, texts))
