"""The HTTP side: verify a delivery, store its jobs, answer."""

import hmac
import json
import logging
import time
from collections.abc import Callable
from functools import partial

from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_LATEST
from werkzeug.exceptions import (
    BadRequest,
    HTTPException,
    RequestEntityTooLarge,
    ServiceUnavailable,
    Unauthorized,
)

from shipledger.errors import CouldNotTell
from shipledger_app import logs, metrics
from shipledger_app.database import DatabaseDown
from shipledger_app.events import ROUTES, Event, Malformed, jobs_for
from shipledger_app.inbox import Inbox
from shipledger_app.settings import Credentials, Settings

log = logging.getLogger(__name__)

LARGEST_BODY = 25 * 2**20


class Webhook:
    def __init__(self, settings: Settings, submit: Callable[..., None]) -> None:
        self._settings, self._submit = settings, submit
        self._credentials: Credentials | None = None
        self.login = ""

    def learn_login(self) -> None:
        """Off the request's path. Until it is known, an event of our own costs a job that does nothing."""
        while not self.login:
            try:
                if credentials := self._settings.credentials():
                    self.login = self._settings.app(credentials).login
                    return
                time.sleep(1)
            except CouldNotTell as error:
                log.warning("The App cannot sign in to GitHub. %s", error)
                time.sleep(60)

    def answer(self) -> Response:
        name, delivery = (request.headers.get(f"X-GitHub-{part}", "")[:64] for part in ("Event", "Delivery"))
        with logs.about(delivery=delivery, event=name), metrics.DELIVERY_SECONDS.time():
            try:
                response = _text(self._take(name, delivery), 202)
            except HTTPException as error:
                response = _refusal(error)
            level = logging.INFO if response.status_code == 202 else logging.WARNING
            log.log(
                level, "%s", response.get_data(as_text=True).strip(), extra={"status": response.status_code}
            )
        metrics.DELIVERIES.labels(name if name in ROUTES else "other", response.status_code).inc()
        return response

    def _take(self, name: str, delivery: str) -> str:
        body = self._verified_body()
        try:
            payload = json.loads(body)
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict) or not name:
            raise BadRequest("A delivery is a JSON object, with an X-GitHub-Event header.")
        try:
            if not (jobs := jobs_for(Event(name, payload, delivery, self.login))):
                return "Nothing to do."
            self._submit(*jobs)
        except Malformed as error:
            raise BadRequest(str(error)) from None
        except DatabaseDown as error:
            log.error("%s", error)
            raise ServiceUnavailable("The delivery could not be stored.") from None
        return "Stored."

    def _verified_body(self) -> bytes:
        self._credentials = self._credentials or self._settings.credentials()
        if not self._credentials:
            raise ServiceUnavailable("The App is not set up yet. The service's log says how.")
        body = request.get_data(cache=False)
        # Without a length, Werkzeug cuts the body at its limit and says nothing.
        if len(body) > LARGEST_BODY:
            raise RequestEntityTooLarge
        expected = "sha256=" + hmac.digest(self._credentials.webhook_secret.encode(), body, "sha256").hex()
        if not hmac.compare_digest(
            request.headers.get("X-Hub-Signature-256", "").encode(), expected.encode()
        ):
            raise Unauthorized("X-Hub-Signature-256 does not match. Check the webhook secret.")
        return body


def _text(message: str, status: int) -> Response:
    return Response(f"{message}\n", status, mimetype="text/plain")


def _refusal(error: HTTPException) -> Response:
    if error.code == 413:
        return _text(f"The body is over the limit of {LARGEST_BODY // 2**20} MB.", 413)
    return _text(error.description or error.name, error.code or 500)


def _health(settings: Settings, inbox: Inbox) -> tuple[dict[str, object], int]:
    try:
        workers = int(inbox.figures()["workers"])
    except DatabaseDown:
        return {"status": "database unreachable"}, 503
    return {"status": "ok" if settings.credentials() else "awaiting set-up", "workers": workers}, 200


def _metrics(inbox: Inbox) -> Response:
    try:
        shared = inbox.figures()
    except DatabaseDown:
        shared = {}
    return Response(metrics.page(shared), content_type=CONTENT_TYPE_LATEST)


def create_app(settings: Settings, inbox: Inbox, webhook: Webhook | None) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY + 1
    app.register_error_handler(HTTPException, _refusal)
    app.add_url_rule("/healthz", "healthz", partial(_health, settings, inbox))
    app.add_url_rule("/metrics", "metrics", partial(_metrics, inbox))
    if webhook:
        app.add_url_rule("/webhook", "webhook", webhook.answer, methods=["POST"])
    return app
