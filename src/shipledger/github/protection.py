"""The checks that a branch requires. Rulesets and classic branch protection each keep a list."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import quote

from shipledger.errors import Denied, Missing
from shipledger.github.repository import Repository


def required_by(repository: Repository, branch: str, check: str) -> str:
    """ "a ruleset", "branch protection", or "". Raises `Denied` if a list that may hold it is hidden."""
    lists: dict[str, Callable[[Repository, str], Iterator[str]]] = {
        "a ruleset": _of_rulesets,
        "branch protection": _of_protection,
    }
    refusal = None
    for name, checks in lists.items():
        try:
            if check in checks(repository, quote(branch, safe="")):
                return name
        except Denied as error:
            # A private repository on the free plan can require nothing, and says so with a 403.
            refusal = refusal if "Upgrade to GitHub" in str(error) else error
    if refusal:
        raise refusal
    return ""


def _of_rulesets(repository: Repository, branch: str) -> Iterator[str]:
    with suppress(Missing):  # An older Enterprise Server has no rulesets.
        for rule in repository.client.items(f"{repository.path}/rules/branches/{branch}"):
            if rule["type"] == "required_status_checks":
                yield from (check["context"] for check in rule["parameters"]["required_status_checks"])


def _of_protection(repository: Repository, branch: str) -> Iterator[str]:
    # The branch's own summary, since /protection is for administrators only.
    protection = repository.get(f"/branches/{branch}").get("protection") or {}
    required = protection.get("required_status_checks") or {}
    if required.get("enforcement_level") != "off":
        yield from required.get("contexts", ())
        yield from (check["context"] for check in required.get("checks", ()))
