"""The last step of registering an App from a manifest: trading GitHub's code for the credentials."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from github import Auth

from shipledger.errors import Missing
from shipledger.github.client import Client


@dataclass(frozen=True)
class Registered:
    id: str
    html_url: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)


class _Anonymous(Auth.Auth):
    """The code is the only credential that exists yet."""

    token_type = token = ""

    def authentication(self, headers: dict[str, Any]) -> None:
        pass


def convert(api_url: str, code: str) -> Registered:
    with closing(Client(api_url, _Anonymous(), patience=0)) as client:
        try:
            raw = client.write("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
        except Missing:
            raise Missing("GitHub does not know this code. It works once, and for an hour.", 404) from None
    return Registered(str(raw["id"]), raw["html_url"], raw["pem"], raw["webhook_secret"])
