"""The service's settings, from its environment, and the App's credentials."""

import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from shipledger.errors import CouldNotTell
from shipledger.flows.connect import api_url, server_url
from shipledger.github.app import App
from shipledger.phrases import listed

_FORMAT = 1


@dataclass(frozen=True)
class Credentials:
    app_id: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)


@dataclass(frozen=True)
class Settings:
    api_url: str
    server_url: str
    data: Path
    database_url: str = field(repr=False)
    takeover_seconds: int
    given: Credentials | None

    @property
    def credentials_file(self) -> Path:
        return self.data / "credentials.json"

    def credentials(self) -> Credentials | None:
        """The environment's, or else those that set-up stored, perhaps only a moment ago."""
        if self.given or not self.credentials_file.exists():
            return self.given
        try:
            stored = json.loads(self.credentials_file.read_bytes())
            if stored.pop("format") == _FORMAT and all(stored.values()):
                return Credentials(**stored)
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise CouldNotTell(
            f"{self.credentials_file} is damaged, or from a newer version. "
            "Restore it, or set SHIPLEDGER_APP_ID, SHIPLEDGER_PRIVATE_KEY and SHIPLEDGER_WEBHOOK_SECRET."
        )

    def store(self, credentials: Credentials) -> None:
        """Whole or not at all, for the owner alone, and never over an earlier App's key."""
        with tempfile.NamedTemporaryFile("w", dir=self.data) as file:
            json.dump({"format": _FORMAT, **asdict(credentials)}, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, self.credentials_file)

    def app(self, credentials: Credentials) -> App:
        return App(self.api_url, credentials.app_id, credentials.private_key)


def read_settings(environment: Mapping[str, str]) -> Settings:
    state = environment.get("XDG_STATE_HOME") or "~/.local/state"
    data = Path(environment.get("SHIPLEDGER_DATA_DIR") or f"{state}/shipledger").expanduser().absolute()
    takeover = environment.get("SHIPLEDGER_TAKEOVER_SECONDS", "").strip() or "30"
    if not takeover.isdecimal() or int(takeover) < 4:
        raise CouldNotTell("SHIPLEDGER_TAKEOVER_SECONDS must be a whole number, and at least 4.")
    return Settings(
        api_url=api_url(environment),
        server_url=server_url(environment),
        data=data,
        database_url=environment.get("SHIPLEDGER_DATABASE_URL", "").strip()
        or f"sqlite:///{data}/jobs.sqlite",
        takeover_seconds=int(takeover),
        given=_given(environment),
    )


def _given(environment: Mapping[str, str]) -> Credentials | None:
    values = {
        "SHIPLEDGER_APP_ID": environment.get("SHIPLEDGER_APP_ID", "").strip(),
        "SHIPLEDGER_PRIVATE_KEY (or SHIPLEDGER_PRIVATE_KEY_FILE)": _private_key(environment),
        # GitHub's form takes one line, so a line end came from the file that held the secret.
        "SHIPLEDGER_WEBHOOK_SECRET": environment.get("SHIPLEDGER_WEBHOOK_SECRET", "").strip("\r\n"),
    }
    missing = [name for name, value in values.items() if not value.strip()]
    if len(missing) == len(values):
        return None
    if missing:
        raise CouldNotTell(
            f"Set {listed(missing)} too. Or set no credentials at all, and register an App in the browser."
        )
    return Credentials(*values.values())


def _private_key(environment: Mapping[str, str]) -> str:
    key, path = environment.get("SHIPLEDGER_PRIVATE_KEY", ""), environment.get("SHIPLEDGER_PRIVATE_KEY_FILE")
    if not path:
        # An env file cannot hold a line break, so keys are often pasted with \n.
        return key.replace("\\n", "\n").strip()
    if key:
        raise CouldNotTell("Set SHIPLEDGER_PRIVATE_KEY or SHIPLEDGER_PRIVATE_KEY_FILE, not both.")
    try:
        return Path(path).read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        # The path is not repeated: it may be the key, put in the wrong variable.
        raise CouldNotTell(f"SHIPLEDGER_PRIVATE_KEY_FILE cannot be read: {error.strerror}.") from None
