"""A GitHub App's identity: who it is, where it is installed, and tokens for those installations."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cached_property
from typing import Any, NamedTuple

from cachetools import TTLCache
from github import Auth
from jwt import PyJWTError

from shipledger.errors import CouldNotTell, Denied, GitHubError, Missing
from shipledger.github.client import Client

Permissions = Mapping[str, str]

# A JWT lasts five minutes, and a token an hour. A token is dropped while it still outlasts any job.
_JWT_SECONDS = 120
_TOKEN_SECONDS = 40 * 60
_MOST_TOKENS = 4096


class Uninstalled(Missing):
    """The installation is gone or suspended, or no longer covers the repository."""


class Installed(NamedTuple):
    id: int
    name: str


class _SignIn(Auth.AppAuth):
    """PyGithub parses the key again for each request, which costs more than a whole check."""

    def __init__(self, app_id: str, private_key: str) -> None:
        super().__init__(app_id, private_key)
        try:
            self._signed = time.time(), self.create_jwt()
        except (PyJWTError, ValueError, TypeError, AttributeError):
            raise CouldNotTell(
                "The App's private key is not an RSA private key in PEM form. "
                "Use the whole .pem file that GitHub made."
            ) from None

    @property
    def token(self) -> str:
        if abs(time.time() - self._signed[0]) > _JWT_SECONDS:
            self._signed = time.time(), self.create_jwt()
        return self._signed[1]


class App:
    """Safe to share between threads, unlike the clients that it makes."""

    def __init__(self, api_url: str, app_id: str, private_key: str) -> None:
        self.api_url = api_url
        self._sign_in = _SignIn(app_id, private_key)
        self._lock = threading.Lock()
        self._tokens: TTLCache[tuple[int, int, str], str] = TTLCache(_MOST_TOKENS, _TOKEN_SECONDS)

    def client(self) -> closing[Client]:
        """Signed in as the App itself."""
        return closing(Client(self.api_url, self._sign_in, patience=0))

    @cached_property
    def slug(self) -> str:
        with self.client() as client:
            return str(client.get("/app")["slug"])

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    def installations(self) -> list[int]:
        with self.client() as client:
            return [one["id"] for one in client.items("/app/installations") if not one.get("suspended_at")]

    def token(self, installation: int, repository_id: int, permissions: Permissions) -> str:
        """With these permissions at most, and for this repository alone, unless its ID is 0."""
        key = (installation, repository_id, str(sorted(permissions.items())))
        with self._lock:
            token = self._tokens.get(key)
        if not token:
            with self.client() as client:
                token = _new_token(client, installation, repository_id, {"metadata": "read", **permissions})
            with self._lock:
                self._tokens[key] = token
        return token

    def forget(self, installation: int, repository_id: int) -> None:
        """A refused token may have been revoked, or be older than a permission."""
        with self._lock:
            for key in [key for key in self._tokens if key[:2] == (installation, repository_id)]:
                self._tokens.pop(key, None)


def _new_token(client: Client, installation: int, repository_id: int, permissions: Permissions) -> str:
    path = f"/app/installations/{installation}"

    def ask(named: Permissions) -> str:
        body: dict[str, Any] = {"permissions": named}
        if repository_id:
            body["repository_ids"] = [repository_id]
        return str(client.write("POST", f"{path}/access_tokens", body, repeatable=True)["token"])

    try:
        try:
            return ask(permissions)
        except GitHubError as error:
            if error.status != 422:
                raise
        # An owner may have granted less. The gate can still work without issues, say.
        granted = {"metadata": "read", **client.get(path)["permissions"]}
        shared = permissions.keys() & granted.keys()
        return ask({name: "read" if granted[name] == "read" else permissions[name] for name in shared})
    except GitHubError as error:
        if error.status in (403, 404, 422):
            raise Uninstalled(f"The App is not installed there any more. {error}", error.status) from None
        if isinstance(error, Denied):
            raise Denied(
                "GitHub rejects the App's sign-in. Check the App ID, the private key and this host's clock.",
                error.status,
            ) from None
        raise


def repositories(client: Client) -> Iterator[Installed]:
    """Those that an installation's token covers, and that can still change."""
    for raw in client.items("/installation/repositories", "repositories"):
        if not raw.get("archived") and not raw.get("disabled"):
            yield Installed(raw["id"], raw["full_name"])
