"""Failures that a user can act on. Each message names the cause and, where there is one, the fix."""


class CouldNotTell(Exception):
    """No verdict is possible. Exit code 2, and never a pass."""


class NoLedger(CouldNotTell):
    """The repository has neither a ledger nor a configuration that names one."""


class BadConfig(CouldNotTell):
    """The configuration file cannot be used."""


class Unreadable(CouldNotTell):
    """A file is missing, is not text, or is past a limit. The message completes "<path> ..."."""

    def __init__(self, path: str, problem: str, line: int = 1) -> None:
        super().__init__(f"{path} {problem}")
        self.path = path
        self.problem = problem
        self.line = line


class Refused(Exception):
    """An edit was understood, but making it would be wrong. Exit code 1, and nothing is written."""


class GitHubError(CouldNotTell):
    """GitHub did not do what was asked."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Denied(GitHubError):
    """The token is bad, or lacks a permission. Trying again will not help."""


class Missing(GitHubError):
    """It does not exist, is gone, or is hidden from this token."""


class Unavailable(GitHubError):
    """A server error or a lost connection. A write may or may not have happened."""


class RateLimited(GitHubError):
    """Refused for now, and certainly not done."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message, 429)
        self.seconds = seconds
