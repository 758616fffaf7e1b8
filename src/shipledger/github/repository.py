"""One repository on GitHub, and who may do what in it."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from shipledger.errors import CouldNotTell, Denied, Missing
from shipledger.github.client import Client

ACTIONS_BOT = "github-actions[bot]"

_ROLES = {"push": "write", "pull": "read"}


class User(NamedTuple):
    login: str
    is_bot: bool = False


def user(raw: dict[str, Any] | None) -> User:
    raw = raw or {}
    login = raw.get("login", "ghost")
    return User(login, raw.get("type") == "Bot" or login.endswith("[bot]"))


class Repository:
    """Remembers answers for the length of one job, so make a new one for each."""

    def __init__(
        self, client: Client, name: str, server_url: str, login: str = "", default_branch: str = ""
    ) -> None:
        """Give `login` (who the token is) and `default_branch` if they are known: each saves a request."""
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", name) or {".", ".."} & set(name.split("/")):
            raise CouldNotTell(f'"{name}" is not a repository. Give it as OWNER/NAME.')
        self.client = client
        self.name = name
        self.path = f"/repos/{name}"
        self.url = f"{server_url.rstrip('/')}/{name}"
        self.blobs: dict[str, Any] = {}
        self._login = login
        self._default_branch = default_branch
        self._roles: dict[str, str] = {}

    def get(self, path: str, **query: Any) -> Any:
        return self.client.get(self.path + path, **query)

    def write(self, method: str, path: str, body: Any = None, repeatable: bool = False) -> Any:
        return self.client.write(method, self.path + path, body, repeatable)

    @property
    def default_branch(self) -> str:
        self._default_branch = self._default_branch or self.get("")["default_branch"]
        return self._default_branch

    def commit_of(self, ref: str) -> str:
        """The commit of "heads/NAME" or "tags/NAME"."""
        target = self.get(f"/git/ref/{quote(ref)}")["object"]
        while target.get("type") == "tag":
            target = self.get(f"/git/tags/{target['sha']}")["object"]
        return str(target["sha"])

    def resolve(self, ref: str) -> str:
        """The commit of a hash, a tag or a branch."""
        return str(self.get(f"/commits/{quote(ref)}")["sha"])

    @cached_property
    def login(self) -> str:
        """Who the token is, or "" if GitHub will not say. An installation's token has no REST user."""
        if self._login:
            return self._login
        if not self.client.is_installation:
            with suppress(Denied, Missing):
                return str(self.client.get("/user")["login"])
        with suppress(Denied, Missing, KeyError, TypeError):
            return (
                str(self.client.query("{ viewer { login } }")["viewer"]["login"]).removesuffix("[bot]")
                + "[bot]"
            )
        return ""

    def role(self, login: str) -> str:
        """admin, maintain, write, read or none, as it is now."""
        if login not in self._roles:
            try:
                found = self.get(f"/collaborators/{quote(login)}/permission")
            except Missing:
                found = {"permission": "none"}
            # `permission` says write for a maintainer, and `role_name` may be a custom role.
            role = "maintain" if found.get("role_name") == "maintain" else found["permission"]
            self._roles[login] = _ROLES.get(role, role)
        return self._roles[login]

    def can_write(self, login: str) -> bool:
        return self.role(login) in ("admin", "maintain", "write")

    def is_us(self, author: User) -> bool:
        return author.login == ACTIONS_BOT or (author.is_bot and author.login == self.login)

    def may_be_us(self, author: User) -> bool:
        """Where GitHub will not say who the token is, it may be any App."""
        return self.is_us(author) or (author.is_bot and not self.login)

    def trusts(self, author: User) -> bool:
        """Whether a marker in this author's text counts."""
        return self.is_us(author) or (not author.is_bot and self.can_write(author.login))
