"""The set-up pages, which register the App through GitHub's manifest flow and then close for good."""

import hmac
import json
import logging
import re
from urllib.parse import urlsplit

from flask import Blueprint, Response, render_template, request
from werkzeug.exceptions import Forbidden, NotFound

from shipledger.errors import GitHubError
from shipledger.github import manifest
from shipledger_app.events import ROUTES
from shipledger_app.settings import Credentials, Settings

log = logging.getLogger(__name__)

PERMISSIONS = {
    "actions": "read",
    "checks": "write",
    "contents": "write",
    "deployments": "write",
    "issues": "write",
    "merge_queues": "read",
    "metadata": "read",
    "pull_requests": "write",
}
# Every App gets the events about its installations, and a manifest may not ask for them.
EVENTS = [name for name in ROUTES if not name.startswith("installation")]

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}
_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d{1,5})?(?:/[\w./~-]*)?")
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|0\.0\.0\.0")


def pages(settings: Settings, token: str) -> Blueprint:
    blueprint = Blueprint("setup", __name__, url_prefix="/setup")
    # What passes through GitHub proves that the visit began here, without giving the token away.
    state = hmac.digest(token.encode(), b"state", "sha256").hex()

    @blueprint.before_request
    def guard() -> None:
        if settings.credentials():
            raise NotFound("The App is set up, and this page is closed.")
        name, expected = ("state", state) if request.endpoint == "setup.finish" else ("token", token)
        if not hmac.compare_digest(request.args.get(name, "").encode(), expected.encode()):
            raise Forbidden("Open the set-up link that the service printed in its log when it last started.")

    @blueprint.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @blueprint.get("")
    def ask() -> str:
        return render_template("ask.html", address="", organisation="")

    @blueprint.post("")
    def confirm() -> tuple[str, int]:
        address = request.form.get("address", "").strip().rstrip("/").removesuffix("/webhook")
        organisation = request.form.get("organisation", "").strip().removeprefix("@")
        if problem := _problem(address, organisation):
            return render_template(
                "ask.html", address=address, organisation=organisation, problem=problem
            ), 400
        owner = f"/organizations/{organisation}" if organisation else ""
        # The browser may know the service by another address than GitHub does, and only it knows which.
        origin = request.origin or request.host_url.rstrip("/")
        described = _manifest(address, organisation, f"{origin}/setup/finish")
        action = f"{settings.server_url}{owner}/settings/apps/new?state={state}"
        return render_template(
            "confirm.html", action=action, manifest=described, text=json.dumps(described)
        ), 200

    @blueprint.get("/finish")
    def finish() -> tuple[str, int]:
        try:
            app = manifest.convert(settings.api_url, request.args.get("code") or "none")
        except GitHubError as error:
            return render_template("failed.html", problem=str(error)), 502
        settings.store(Credentials(app.id, app.private_key, app.webhook_secret))
        log.info("The App is registered, and set-up is closed.", extra={"app_id": app.id})
        return render_template("done.html", url=app.html_url, file=settings.credentials_file), 200

    return blueprint


def _problem(address: str, organisation: str) -> str:
    if not _ADDRESS.fullmatch(address):
        return "Give the address in full, such as https://shipledger.example.com."
    if _LOOPBACK.fullmatch(urlsplit(address).hostname or ""):
        return "GitHub cannot deliver to this machine's own address. Give one that it can reach."
    if not re.fullmatch(r"[\w-]*", organisation, re.ASCII):
        return "Give the organisation's name as it stands in its address on GitHub."
    return ""


def _manifest(address: str, organisation: str, redirect_url: str) -> dict[str, object]:
    return {
        # Names are unique across GitHub, whose form lets this one be changed.
        "name": f"shipledger {organisation}".strip()[:34],
        "description": "Blocks merges and releases while the ledger has unresolved blockers.",
        "url": address,
        "hook_attributes": {"url": f"{address}/webhook"},
        "redirect_url": redirect_url,
        "public": False,
        "default_permissions": PERMISSIONS,
        "default_events": EVENTS,
    }
