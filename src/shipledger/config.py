"""What `.github/shipledger.yml` can say, and the defaults."""

from collections.abc import Mapping
from typing import NamedTuple

from shipledger.model import NOTHING

CONFIG_PATH = ".github/shipledger.yml"
CONFIG_PATHS = (CONFIG_PATH, ".github/shipledger.yaml")

RELEASE_BRANCHES = (
    "release-please--*",
    "changeset-release/*",
    "release-plz-*",
    "release/*",
    "develop",
)
RELEASE_LABELS = ("release", "autorelease: pending")

# On, off, on for some targets, or None for the format's default.
Switch = bool | tuple[str, ...] | None


class LedgerConfig(NamedTuple):
    path: str  # May be a glob.
    format: str = ""
    gate: Switch = None
    mirror: Switch = None


class Config(NamedTuple):
    path: str = ""  # Empty when the repository has no configuration.
    ledgers: tuple[LedgerConfig, ...] | None = None
    pull_requests: str = "all"
    gate_targets: tuple[str, ...] = ("THIS",)
    release_branches: tuple[str, ...] = RELEASE_BRANCHES
    release_labels: tuple[str, ...] = RELEASE_LABELS
    mirror_enabled: bool = True
    mirror_targets: tuple[str, ...] = ("THIS",)
    mirror_authors: tuple[str, ...] = ()
    dashboard: bool = False
    rules: Mapping[str, str] = NOTHING
