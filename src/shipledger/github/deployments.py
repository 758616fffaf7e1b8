"""Answers to an environment's custom deployment protection rule."""

from shipledger.errors import GitHubError
from shipledger.github.repository import Repository
from shipledger.phrases import shorten

_LONGEST_COMMENT = 1024


def review(repository: Repository, run: int, environment: str, approve: bool, comment: str) -> None:
    fields = {
        "environment_name": environment,
        "state": "approved" if approve else "rejected",
        "comment": shorten(comment, _LONGEST_COMMENT),
    }
    try:
        repository.write("POST", f"/actions/runs/{run}/deployment_protection_rule", fields, repeatable=True)
    except GitHubError as error:
        if error.status != 422:  # The run no longer waits: it was answered, or cancelled.
            raise
