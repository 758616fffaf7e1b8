"""Finds a repository's configuration and ledgers, and reads them."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from shipledger.config import CONFIG_PATH, CONFIG_PATHS, Config, LedgerConfig
from shipledger.errors import BadConfig, CouldNotTell, NoLedger, Unreadable
from shipledger.formats import FORMATS
from shipledger.model import Ledger
from shipledger.phrases import listed, quote, suggestion
from shipledger.rules import UNREADABLE
from shipledger.snapshot import Snapshot
from shipledger.source import Source, unvendored


def load_config(source: Source) -> Config:
    present = [path for path in CONFIG_PATHS if source.exists(path)]
    if not present:
        return Config()
    if len(present) > 1:
        raise BadConfig(f"Both {listed(present)} exist. Keep one.")
    from shipledger.config_file import parse  # YAML is slow to import, and most repositories need none.

    try:
        return parse(present[0], source.text(present[0]))
    except Unreadable as error:
        raise BadConfig(f"{error}.") from None


def load(
    source: Source, config: Config | None = None, only: Sequence[str] = (), known: Iterable[Ledger] = ()
) -> Snapshot:
    """Read every ledger, or those of the files in `only`. One that is among `known` is not parsed again."""
    config = config or load_config(source)
    found = _named(source, config, only) if only else _configured(source, config)
    settings = {setting.path: setting for setting in found}
    for setting in settings.values():
        _require_known_targets(setting, config)
    parsed = list(known)
    source.expect(path for ledger in settings for path in (ledger, *source.folder(ledger)))
    ledgers = [read_ledger(source, setting.path, setting.format, parsed) for setting in settings.values()]
    return Snapshot(source, config, ledgers, settings, whole=not only)


def _require_known_targets(setting: LedgerConfig, config: Config) -> None:
    """A misspelt Target would gate nothing."""
    known = FORMATS[setting.format].targets
    for switch in (setting.gate, setting.mirror):
        for target in switch if known and isinstance(switch, tuple) else ():
            if target.upper() not in known:
                raise BadConfig(
                    f"{config.path}: {setting.path} has no Target {quote(target)}. "
                    + suggestion(target, known)
                )


def require_ledger(snapshot: Snapshot, where: str) -> Snapshot:
    config = snapshot.config
    if snapshot.ledgers or (config.ledgers and all(map(_may_match_nothing, config.ledgers))):
        return snapshot
    patterns = [ledger.path for ledger in config.ledgers or ()]
    looked_for = listed(patterns or [format_.looked_for for format_ in reversed(FORMATS.values())])
    raise (CouldNotTell if config.path else NoLedger)(
        f"No ledger found in {where}. Looked for {looked_for}. "
        "Unforget's default set-up git-ignores UNFORGET.md: if you have one, commit it "
        f"(git add -f). If it has another name, list it under ledgers in {CONFIG_PATH}."
    )


def _is_glob(setting: LedgerConfig) -> bool:
    return "*" in setting.path or "?" in setting.path


def _may_match_nothing(setting: LedgerConfig) -> bool:
    """Plans and the like come and go. A ledger that gates releases must be there."""
    return _is_glob(setting) and bool(setting.format) and not FORMATS[setting.format].targets


def discover(source: Source) -> Iterator[LedgerConfig]:
    paths = unvendored(sorted(source.paths))
    for format_ in reversed(FORMATS.values()):
        yield from (LedgerConfig(path, format_.name) for path in format_.find(source, paths))


def _configured(source: Source, config: Config) -> Iterator[LedgerConfig]:
    if config.ledgers is None:
        yield from discover(source)
        return
    discovered = list(discover(source)) if any(map(_is_glob, config.ledgers)) else []
    known = {ledger.path for ledger in discovered}
    for setting in config.ledgers:
        if not _is_glob(setting):
            yield _claimed(source, setting)
            continue
        others = [path for path in source.paths if path not in known and _fits(path, setting.path)]
        formats = [format_ for format_ in FORMATS.values() if setting.format in ("", format_.name)]
        by_content = [
            LedgerConfig(path, one.name) for one in formats for path in one.recognise(source, others)
        ]
        for ledger in (*discovered, *by_content):
            if _matches(source, ledger, setting):
                yield setting._replace(path=ledger.path, format=ledger.format)


def _fits(path: str, glob: str) -> bool:
    return fnmatchcase(path, glob) or fnmatchcase(path, glob.replace("**/", ""))


def _matches(source: Source, ledger: LedgerConfig, setting: LedgerConfig) -> bool:
    same_format = not setting.format or not ledger.format or setting.format == ledger.format
    # A ledger that is a folder is also named by any of its files.
    return same_format and any(
        _fits(name, setting.path) for name in (ledger.path, *source.folder(ledger.path))
    )


def _named(source: Source, config: Config, paths: Sequence[str]) -> Iterator[LedgerConfig]:
    for path in paths:
        stated = [setting for setting in config.ledgers or () if setting.path == path]
        ledger = _claimed(source, stated[-1] if stated else LedgerConfig(path))
        matching = [setting for setting in config.ledgers or () if _matches(source, ledger, setting)]
        yield matching[-1]._replace(path=ledger.path, format=ledger.format) if matching else ledger


def claimant(source: Source, path: str) -> str:
    """The name of the format that a ledger is in."""
    return _claimed(source, LedgerConfig(path)).format


def _claimed(source: Source, setting: LedgerConfig) -> LedgerConfig:
    for format_ in FORMATS.values():
        if setting.format in ("", format_.name) and (path := format_.claim(source, setting.path)):
            return setting._replace(path=path, format=format_.name)
    return setting


def read_ledger(source: Source, path: str, format_name: str, known: Sequence[Ledger] = ()) -> Ledger:
    format_ = FORMATS[format_name]
    try:
        files = format_.gather(source, path)
        for ledger in known:
            if (ledger.path, ledger.format) == (path, format_name) and ledger.files == files:
                return ledger
        return format_.read(path, files)
    except Unreadable as error:
        fix = "Until it can be read, the gate cannot tell and the mirror changes nothing."
        finding = UNREADABLE.at(error.path, error.line, "", f"This file {error.problem}.", fix)
        return Ledger(path, format_name, {}, unreadable=finding)
