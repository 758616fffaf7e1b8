"""The GitHub App: its key, installations and webhook deliveries."""

import functools
import hmac
import json
import re
import uuid
import zlib
from dataclasses import dataclass

import jwt

from .access import ACTIONS_BOT, DEFAULT_PERMISSIONS, locked
from .protocol import ApiError

ACTIONS_APP_ID = 15368


@functools.cache
def key_pair():
    """Made on first use, so that no key is committed. cryptography is PyJWT's own RSA back end."""
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    return pem.decode(), key.public_key()


@dataclass
class Installation:
    github: object
    id: int
    account: str
    repositories: list
    permissions: dict
    suspended: bool = False

    def json(self):
        return {
            "id": self.id,
            "app_id": self.github.app.id,
            "app_slug": self.github.app.slug,
            "account": self.github.user_json(self.account, "Organization"),
            "target_type": "Organization",
            "repository_selection": "selected",
            "permissions": self.permissions,
            "suspended_at": self.github.clock.stamp() if self.suspended else None,
            "access_tokens_url": f"{self.github.url}/app/installations/{self.id}/access_tokens",
            "repositories_url": f"{self.github.url}/installation/repositories",
        }


@dataclass
class Delivery:
    """Post `body` with `headers` to the App under test. A `status_code` of 0 is a timeout."""

    id: int
    guid: str
    event: str
    payload: dict
    body: bytes
    headers: dict
    delivered_at: str
    status_code: int
    redelivery: bool

    def json(self):
        failure = f"Invalid HTTP Response: {self.status_code}" if self.status_code else "timed out"
        return {
            "id": self.id,
            "guid": self.guid,
            "delivered_at": self.delivered_at,
            "redelivery": self.redelivery,
            "duration": 0.1,
            "status": "OK" if 200 <= self.status_code < 300 else failure,
            "status_code": self.status_code,
            "event": self.event,
            "action": self.payload.get("action"),
            "installation_id": self.payload.get("installation", {}).get("id"),
            "repository_id": self.payload.get("repository", {}).get("id"),
        }


class App:
    def __init__(self, github):
        self.github = github
        self.id = 42
        self.slug = "shipledger"
        self.webhook_secret = "a-webhook-secret-for-tests"
        self.permissions = DEFAULT_PERMISSIONS | {"merge_queues": "read"}
        self.installations = {}
        self.deliveries = []

    @property
    def login(self):
        return f"{self.slug}[bot]"

    @property
    def private_key(self):
        return key_pair()[0]

    @property
    def redeliveries(self):
        """What the product asked to have sent again. Posting them is up to the test."""
        return [delivery for delivery in self.deliveries if delivery.redelivery]

    def environment(self):
        return {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_SERVER_URL": self.github.server_url,
            "SHIPLEDGER_APP_ID": str(self.id),
            "SHIPLEDGER_PRIVATE_KEY": self.private_key,
            "SHIPLEDGER_WEBHOOK_SECRET": self.webhook_secret,
        }

    @locked
    def install(self, *repositories, permissions=None):
        granted = {"metadata": "read"} | (self.permissions if permissions is None else permissions)
        account = repositories[0].owner if repositories else "acme"
        installation = Installation(self.github, self.github.next_id(), account, list(repositories), granted)
        self.installations[installation.id] = installation
        return installation

    @locked
    def uninstall(self, installation):
        del self.installations[installation.id]
        self.github.tokens = {
            s: t for s, t in self.github.tokens.items() if t.installation is not installation
        }

    @locked
    def delivery(self, event, payload, status_code=202, guid=None, redelivery=False):
        """Sign a payload and enter it in the delivery log."""
        number, body = self.github.next_id(), json.dumps(payload).encode()
        guid = guid or str(uuid.uuid4())
        headers = {
            "Content-Type": "application/json",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": guid,
            "X-Hub-Signature-256": "sha256="
            + hmac.digest(self.webhook_secret.encode(), body, "sha256").hex(),
        }
        stamp = self.github.clock.stamp()
        self.deliveries.append(
            Delivery(number, guid, event, payload, body, headers, stamp, status_code, redelivery)
        )
        return self.deliveries[-1]

    def behind(self, login):
        """The app that a bot login stands for; None for a person."""
        if not login.endswith("[bot]"):
            return None
        slug = login.removesuffix("[bot]")
        number = {self.login: self.id, ACTIONS_BOT: ACTIONS_APP_ID}.get(login) or zlib.crc32(slug.encode())
        return {"id": number, "slug": slug, "name": slug, "html_url": f"{self.github.server_url}/apps/{slug}"}

    def takes_jwt(self, path):
        return bool(re.match(r"/app(/|$)|/repos/[^/]+/[^/]+/installation$", path))

    def verify(self, request):
        # Checked against real time, which is what the client signs with.
        token = request.headers.get("authorization", "").partition(" ")[2]
        try:
            claims = jwt.decode(token, key_pair()[1], ["RS256"], options={"require": ["exp", "iat", "iss"]})
        except jwt.InvalidTokenError:
            raise ApiError(401, "A JSON web token could not be decoded") from None
        if str(claims["iss"]) != str(self.id):
            raise ApiError(401, "Integration not found")
