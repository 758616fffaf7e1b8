"""`shipledger serve`: gunicorn, with the worker as one more process that it keeps alive."""

import gc
import logging
import logging.config
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from shipledger.errors import CouldNotTell
from shipledger_app import logs
from shipledger_app.database import Database
from shipledger_app.inbox import Inbox
from shipledger_app.settings import Settings, read_settings

log = logging.getLogger(__name__)

_STOP_SECONDS = 25
_RESTART_SECONDS = 3
_PORT_SECONDS = 3
_METRICS = "PROMETHEUS_MULTIPROC_DIR"


def serve(host: str, port: int, role: str) -> None:
    logging.config.dictConfig(logs.CONFIG)
    settings = read_settings(os.environ)
    _prepare(settings)
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    listener = _listen(host, port, address)
    token = "" if settings.credentials() or role == "worker" else secrets.token_urlsafe(24)
    log.info("Listening on http://%s", address, extra={"role": role})
    if token:
        local = f"127.0.0.1:{port}" if host in ("0.0.0.0", "::") else address
        log.warning("The App is not set up. To register it, open http://%s/setup?token=%s", local, token)
    # prometheus-client reads this on import. Through it, the web process can show the worker's counts.
    os.environ[_METRICS] = tempfile.mkdtemp(prefix="shipledger-metrics-")
    _Supervisor(_Web(settings, f"fd://{listener.detach()}", role, token)).run()


def _prepare(settings: Settings) -> None:
    """Whatever is wrong with the settings is said here, before any process starts."""
    if credentials := settings.credentials():
        with settings.app(credentials).client():  # Tries the key and the address, with no request.
            pass
    database = Database(settings.database_url)
    if not credentials or not database.file:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(settings.data, os.W_OK):
            raise CouldNotTell(
                f"{settings.data} is not writable. Set SHIPLEDGER_DATA_DIR to a folder that is."
            )
    database.create_tables()


def _listen(host: str, port: int, address: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # The web process of a service that was killed takes a moment to notice, and holds the port until then.
    deadline = time.monotonic() + _PORT_SECONDS
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            if time.monotonic() > deadline:
                cause = (error.strerror or "").partition(" (while")[0]
                raise CouldNotTell(f"Cannot listen on {address}: {cause}. Change --host or --port.") from None
            time.sleep(0.2)


class _Web(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, bind: str, role: str, token: str) -> None:
        self.settings, self.role, self._bind, self._token = settings, role, bind, token
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._bind,
            "workers": 1,
            "worker_class": "gthread",
            "threads": 8,
            "graceful_timeout": 10,
            "control_socket_disable": True,
            "logconfig_dict": logs.CONFIG,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        from shipledger_app import registration, web

        inbox = Inbox(Database(self.settings.database_url))
        webhook = None if self.role == "worker" else web.Webhook(self.settings, inbox.submit)
        app = web.create_app(self.settings, inbox, webhook)
        if webhook:
            threading.Thread(target=webhook.learn_login, daemon=True).start()
        if self._token:
            app.register_blueprint(registration.pages(self.settings, self._token))
        gc.freeze()  # A full collection of all that was imported would hold deliveries up.
        return app


class _Supervisor(Arbiter):  # type: ignore[misc]
    _worker: "subprocess.Popen[bytes] | None" = None
    _next_start = 0.0

    def manage_workers(self) -> None:
        """gunicorn calls this about once a second."""
        super().manage_workers()
        is_running = self._worker and self._worker.poll() is None
        is_wanted = self.app.role != "web" and self.app.settings.credentials()
        if is_wanted and not is_running and time.monotonic() >= self._next_start:
            self._next_start = time.monotonic() + _RESTART_SECONDS
            # -P: the folder that we were started in may be somebody's repository.
            self._worker = subprocess.Popen(
                [sys.executable, "-Pm", "shipledger_app.worker", str(os.getpid())]
            )

    def stop(self, *args: Any, **options: Any) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        if self._worker:
            self._worker.terminate()
        super().stop(*args, **options)
        if self._worker:
            try:
                self._worker.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                self._worker.kill()
        shutil.rmtree(os.environ[_METRICS], ignore_errors=True)
