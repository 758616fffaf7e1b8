"""Tokens, roles and what each may do."""

import functools
from dataclasses import dataclass

from .protocol import ApiError, not_found

ACTIONS_BOT = "github-actions[bot]"
LEVELS = {"none": 0, "read": 1, "write": 2, "admin": 3}
ROLES = {"triage": "read", "maintain": "write"}
DEFAULT_PERMISSIONS = {
    "metadata": "read",
    **dict.fromkeys(("actions", "checks", "contents", "deployments", "issues", "pull_requests"), "write"),
}


def locked(method):
    """Keep a test's change from interleaving with a request on another thread."""

    @functools.wraps(method)
    def wrapper(self, *args, **kwargs):
        with self.github.lock:
            return method(self, *args, **kwargs)

    return wrapper


@dataclass
class Token:
    login: str
    permissions: dict
    repository_ids: set | None = None
    installation: object = None

    @property
    def is_bot(self):
        return self.login.endswith("[bot]")

    def allows(self, scope, level):
        granted = self.permissions.get(scope, "read" if scope == "metadata" else "none")
        return LEVELS[granted] >= LEVELS[level]

    def covers(self, repo):
        if self.installation and repo not in self.installation.repositories:
            return False
        return self.repository_ids is None or repo.id in self.repository_ids


def can_push(request):
    return request.token.is_bot or LEVELS[request.repo.permission(request.login)] >= LEVELS["write"]


def require_push(request):
    if not can_push(request):
        raise ApiError(403, "Must have push access to repository")


def require_visible(request):
    token, repo = request.token, request.repo
    if not repo.private:
        return
    if not token or not token.covers(repo) or not (token.is_bot or token.login in repo.collaborators):
        raise not_found()


def require(request, scopes):
    """Demand one of `scopes` ("a|b"): to read for a GET, to write for anything else.

    GitHub waives read permissions on public repositories. The fake does not, so that a missing one shows.
    """
    token, level = request.token, "write" if request.is_write else "read"
    if token is None:
        if request.is_write:
            raise ApiError(401, "Requires authentication")
        return
    allowed = any(token.allows(scope, level) for scope in scopes.split("|"))
    if not allowed or (request.is_write and not token.covers(request.repo)):
        holder = "integration" if token.is_bot else "personal access token"
        accepted = "; ".join(f"{scope}={level}" for scope in scopes.split("|"))
        raise ApiError(
            403, f"Resource not accessible by {holder}", {"X-Accepted-GitHub-Permissions": accepted}
        )
