"""All of a repository's ledgers at one version, with the configuration that they are judged by."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from shipledger.config import Config, LedgerConfig, Switch
from shipledger.formats import FORMATS
from shipledger.formats.base import Format, Workspace
from shipledger.markdown import clean
from shipledger.model import UNRESOLVED, Description, Entry, Finding, Ledger, Severity
from shipledger.source import Source, Texts


class Snapshot:
    def __init__(
        self,
        source: Source,
        config: Config,
        ledgers: Sequence[Ledger],
        settings: Mapping[str, LedgerConfig],
        whole: bool = True,
    ) -> None:
        self.source = source
        self.config = config
        self.ledgers = {ledger.path: ledger for ledger in ledgers}
        self.settings = settings
        self.whole = whole
        self._lines: dict[str, list[str]] = {}

    def having(self, ledgers: Sequence[Ledger]) -> "Snapshot":
        return Snapshot(self.source, self.config, ledgers, self.settings, self.whole)

    def remembering(self, deleted: Sequence[Ledger]) -> "Snapshot":
        settings = {ledger.path: LedgerConfig(ledger.path, ledger.format) for ledger in deleted}
        ledgers = [*self.ledgers.values(), *(ledger._replace(findings=()) for ledger in deleted)]
        return Snapshot(self.source, self.config, ledgers, {**settings, **self.settings})

    def under(self, config: Config, settings: Mapping[str, LedgerConfig]) -> "Snapshot":
        """The same ledgers, as another configuration would count them."""
        return Snapshot(self.source, config, list(self.ledgers.values()), {**self.settings, **settings})

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for ledger in self.ledgers.values() for entry in ledger.entries]

    @cached_property
    def blockers(self) -> list[Entry]:
        return [entry for entry in self.entries if self.blocks(entry)]

    @property
    def unreadable(self) -> list[Finding]:
        return [ledger.unreadable for ledger in self.ledgers.values() if ledger.unreadable]

    @property
    def formats(self) -> list[Format]:
        return [FORMATS[name] for name in dict.fromkeys(ledger.format for ledger in self.ledgers.values())]

    def workspace(self, format_: Format) -> Workspace:
        ledgers = [ledger for ledger in self.ledgers.values() if ledger.format == format_.name]
        return Workspace(ledgers, self.source, self.whole)

    def format_of(self, entry: Entry) -> Format:
        return FORMATS[self.ledgers[entry.ledger].format]

    def describe(self, entry: Entry) -> Description:
        return self.format_of(entry).describe(entry)

    @cached_property
    def stale_limits(self) -> dict[Entry, int]:
        """For each entry that can go stale, the days that it may lie untouched."""
        limits = (
            self.format_of(entry).stale_after(self.ledgers[entry.ledger], entry) for entry in self.entries
        )
        return {entry: days for entry, days in zip(self.entries, limits, strict=True) if days}

    @cached_property
    def unrated_findings(self) -> list[Finding]:
        """Every finding at its rule's own severity."""
        return [*self._own_findings(), *self._joint_findings()]

    def _own_findings(self) -> Iterator[Finding]:
        for ledger in self.ledgers.values():
            if ledger.unreadable and ledger.unreadable not in ledger.findings:
                yield ledger.unreadable  # What else half-read text seems to show would only mislead.
            else:
                yield from ledger.findings

    def _joint_findings(self) -> Iterator[Finding]:
        for format_ in self.formats:
            yield from format_.lint_together(self.workspace(format_))

    @cached_property
    def findings(self) -> list[Finding]:
        return rate(self.unrated_findings, self.config)

    def blocks(self, entry: Entry) -> bool:
        return _covers(self._gates[entry.ledger], entry)

    def gates(self, ledger: str) -> bool:
        return bool(self._gates[ledger])

    def gates_as_much(self, other: "Snapshot", ledger: str) -> bool:
        mine, theirs = self._gates[ledger], other._gates[ledger]
        if isinstance(mine, tuple) and isinstance(theirs, tuple):
            return set(mine) >= set(theirs)
        return mine is True or not theirs

    def mirrors(self, entry: Entry) -> bool:
        return _covers(self._mirrors[entry.ledger], entry)

    def tracks(self, entry: Entry) -> bool:
        """Whether the issue that an entry links to should follow it."""
        follows_any = bool(self.format_of(entry).targets and self._mirrors[entry.ledger])
        return bool(entry.issue) and (self.mirrors(entry) or (follows_any and entry.unresolved))

    @cached_property
    def _gates(self) -> dict[str, Switch]:
        return {
            path: self._scope(path, self.settings[path].gate, self.config.gate_targets)
            for path in self.ledgers
        }

    @cached_property
    def _mirrors(self) -> dict[str, Switch]:
        return {
            path: self._scope(path, self.settings[path].mirror, self.config.mirror_targets)
            for path in self.ledgers
        }

    def _scope(self, path: str, switch: Switch, targets: tuple[str, ...]) -> Switch:
        if FORMATS[self.ledgers[path].format].targets and switch in (None, True):
            switch = targets
        return tuple(target.casefold() for target in switch) if isinstance(switch, tuple) else switch

    def offending_text(self, finding: Finding) -> str:
        """The line that a finding points at, if it is in a ledger and worth showing."""
        lines = self._lines_of(finding.path)
        text = lines[finding.line - 1].strip() if 0 < finding.line <= len(lines) else ""
        return "" if finding.on_base or text.startswith("<!--") else text

    def _lines_of(self, path: str) -> list[str]:
        if path not in self._lines:
            text = next((one.files[path] for one in self.ledgers.values() if path in one.files), "")
            self._lines[path] = clean(text).split("\n")
        return self._lines[path]


def _covers(scope: Switch, entry: Entry) -> bool:
    if entry.state not in UNRESOLVED:
        return False
    return entry.target.casefold() in scope if isinstance(scope, tuple) else bool(scope)


def rate(findings: Iterable[Finding], config: Config) -> list[Finding]:
    """Apply `rules:`, and put the findings in reading order."""
    if levels := config.rules:
        findings = (
            finding._replace(severity=Severity(levels[finding.rule])) if finding.rule in levels else finding
            for finding in findings
            if levels.get(finding.rule) != "off"
        )
    return sorted(findings, key=lambda finding: (finding.path, finding.line))


def side_by_side(snapshots: Mapping[str, Snapshot]) -> Snapshot:
    """Several repositories as one report. Each keeps its own configuration, and its paths gain its root."""
    ledgers: list[Ledger] = []
    settings: dict[str, LedgerConfig] = {}
    findings: list[Finding] = []
    for root, snapshot in snapshots.items():
        prefix = "" if root == "." else f"{root}/"
        findings += [finding._replace(path=prefix + finding.path) for finding in snapshot.findings]
        for path, ledger in snapshot.ledgers.items():
            entries = (
                entry._replace(ledger=prefix + path, path=prefix + entry.path) for entry in ledger.entries
            )
            files = {prefix + name: text for name, text in ledger.files.items()}
            ledgers.append(ledger._replace(path=prefix + path, entries=tuple(entries), files=files))
            settings[prefix + path] = LedgerConfig(prefix + path, ledger.format, snapshot._gates[path])
    joined = Snapshot(Texts({}), Config(), ledgers, settings)
    joined.findings = findings
    return joined
