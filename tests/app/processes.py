"""`shipledger serve` as real processes on loopback, and a PostgreSQL for it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from tests.e2e.programs import free_port


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.01)
    return result


def ask(port, method, path, body=None, headers=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()


class Server:
    """One host: it has a folder and a process group of its own."""

    def __init__(self, folder, environment, role="all", port=None):
        assert environment["GITHUB_API_URL"].startswith("http://127.0.0.1:")
        folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log_file = folder / "data", folder / "log"
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {"SHIPLEDGER_DATA_DIR": str(self.data), "TMPDIR": str(folder)} | environment
        self.command = [sys.executable, "-m", "shipledger", "serve", "--port", str(self.port), "--role", role]
        self.groups = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        self.groups.append(self.process)
        until(self._answers)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log_file.read_text()
        with suppress(OSError):
            return self.ask("GET", "/healthz")[0] == 200

    def kill(self):
        while self.groups:
            process = self.groups.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def ask(self, *request):
        return ask(self.port, *request)

    def post(self, delivery):
        """Enters the answer in GitHub's log of deliveries, and returns it."""
        delivery.status_code = self.ask("POST", "/webhook", delivery.body, delivery.headers)[0]
        return delivery.status_code

    def logged(self, **wanted):
        lines = map(json.loads, self.log_file.read_text().split("\n")[:-1])
        return [line for line in lines if wanted.items() <= line.items()]

    @property
    def worker_pid(self):
        return until(lambda: self.logged(message="The worker is running."))[-1]["pid"]


class PostgreSQL:
    def __init__(self, folder):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
        assert found, "PostgreSQL is missing: run .ci/install-tools"
        self._programs, self._port = found[-1], free_port()
        # It refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        self._run = partial(subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        self._run([self._programs / "initdb", "-D", "data", "-U", "tests", "-A", "trust", "-E", "UTF8", "-N"])

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k ''"
        self._run([self._programs / "pg_ctl", "start", "-D", "data", "-l", "log", "-o", options])

    def stop(self):
        self._run([self._programs / "pg_ctl", "stop", "-D", "data", "-m", "immediate"], check=False)

    def new_database(self):
        name = f"jobs_{time.time_ns()}"
        self._run(
            [self._programs / "createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", "tests", name]
        )
        return f"postgresql://tests@127.0.0.1:{self._port}/{name}"


@contextmanager
def postgresql():
    with tempfile.TemporaryDirectory() as folder:
        server = PostgreSQL(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
