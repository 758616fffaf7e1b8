"""A connection to a repository, from the variables that the CLI and the Action share."""

from collections.abc import Mapping

from shipledger.github.client import API_URL, SERVER_URL, Client
from shipledger.github.repository import Repository


def server_url(environment: Mapping[str, str]) -> str:
    api_url = environment.get("GITHUB_API_URL", "").rstrip("/")
    derived = (
        SERVER_URL if api_url in ("", API_URL) else api_url.removesuffix("/api/v3").replace("//api.", "//")
    )
    return (environment.get("GITHUB_SERVER_URL") or derived).rstrip("/")


def api_url(environment: Mapping[str, str]) -> str:
    """With only an Enterprise server named, its token must not go to github.com."""
    server = server_url(environment)
    is_hosted = server == SERVER_URL or server.endswith(".ghe.com")
    derived = server.replace("//", "//api.", 1) if is_hosted else f"{server}/api/v3"
    return environment.get("GITHUB_API_URL") or derived


def connect(
    environment: Mapping[str, str], name: str, default_branch: str = "", token: str = ""
) -> Repository:
    # Checking many pull requests asks for the same tree and lists, and a 304 costs no rate limit.
    client = Client(api_url(environment), token or environment.get("GITHUB_TOKEN", ""), cache={})
    return Repository(client, name, server_url(environment), default_branch=default_branch)
