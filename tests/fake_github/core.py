"""The fake itself: its state, its controls and the one entry point that both front ends call."""

import hashlib
import itertools
import random
import re
import threading
import zlib
from email.utils import formatdate

from . import frontends
from .access import ACTIONS_BOT, DEFAULT_PERMISSIONS, Token
from .app import App
from .clock import Clock
from .faults import Fault, Limits, RandomFault, Trigger
from .protocol import PREFIX, ApiError, ConnectionDropped, Request, Response
from .repository import Repository
from .rest import dispatch


class FakeGitHub:
    def __init__(self):
        self.lock = threading.RLock()
        self.clock = Clock()
        self.limits = Limits(self.clock)
        self.app = App(self)
        self.origin = frontends.IN_PROCESS_ORIGIN
        self.repositories = {}
        self.names = {}
        self.tokens = {}
        self.requests = []
        self.mock = None
        self._ids = itertools.count(1001)
        self._faults = []
        self._hooks = []
        self._answering = threading.local()
        self.catch_up()

    @property
    def server_url(self):
        # PyGithub refuses links to another port, so an answer links to where its request came in.
        return getattr(self._answering, "origin", None) or self.origin

    @property
    def url(self):
        return self.server_url + PREFIX

    @property
    def writes(self):
        """Attempted writes, refused ones included."""
        return [request for request in self.requests if request.is_write]

    def reset_requests(self):
        self.requests.clear()

    def next_id(self):
        return next(self._ids)

    def repository(self, full_name="acme/demo", files=None, **options):
        """Create a repository with one commit, or with none for `files={}`."""
        with self.lock:
            repo = Repository(self, full_name, **options)
            if files != {}:
                repo.commit(files or {"README.md": "# Demo\n"}, message="Initial commit")
            return repo

    def token(self, login=ACTIONS_BOT, permissions=None, repositories=None):
        """A login that ends in [bot] gets an installation token; any other, a personal one."""
        granted = DEFAULT_PERMISSIONS if permissions is None else permissions
        ids = None if repositories is None else {repo.id for repo in repositories}
        return self.register(Token(login, {k.replace("-", "_"): v for k, v in granted.items()}, ids))

    def register(self, token):
        secret = f"{'ghs' if token.is_bot else 'ghp'}_fake{self.next_id():032}"
        self.tokens[secret] = token
        return secret

    def revoke(self, secret):
        del self.tokens[secret]

    def environment(self, repo, token=None):
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_GRAPHQL_URL": f"{self.server_url}/api/graphql",
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_REPOSITORY": repo.full_name,
            "GITHUB_TOKEN": token or self.token(),
        }

    def user_json(self, login, kind="User"):
        return login and {
            "login": login,
            "id": zlib.crc32(login.encode()),
            "type": "Bot" if login.endswith("[bot]") else kind,
            "url": f"{self.url}/users/{login}",
            "html_url": f"{self.server_url}/{login}",
        }

    def intercept(self):
        return frontends.intercept(self)

    def serve(self):
        return frontends.serve(self)

    def allow(self, url):
        """Let `requests` through to a loopback server that the test started."""
        if not re.fullmatch(r"http://127\.0\.0\.1:\d+/?", url):
            raise ValueError(f"not a loopback origin: {url}")
        if self.mock:
            self.mock.add_passthru(url.rstrip("/") + "/")

    def fail(self, method="*", path="", status=502, times=1, skip=0, **options):
        """`path` is searched in the path after /api/v3; `times=None` is for ever. Options: see Fault."""
        self._faults.append(fault := Fault(method, path, times, skip, status=status, **options))
        return fault

    def fail_nth(self, n, **options):
        """Fail the nth request from now, counting from 1."""
        return self.fail(skip=n - 1, **options)

    def fail_randomly(self, share, seed=0, stored_share=0.5):
        fault = RandomFault("*", "", None, 0, share=share, stored_share=stored_share)
        fault.random = random.Random(seed)
        self._faults.append(fault)
        return fault

    def heal(self):
        with self.lock:
            self._faults.clear()
            self.limits.clear()

    def before(self, method, path, callback, times=1, skip=0):
        """Call `callback()` just before a matching request is handled. It may block."""
        self._hooks.append((trigger := Trigger(method, path, times, skip), callback))
        return trigger

    def lag(self, requests=None, path=""):
        """Freeze the issue, pull request and comment lists for that many list requests."""
        with self.lock:
            self._lag = Trigger("GET", path, requests, 0)
            self._stale = {
                repo.id: {number: issue.snapshot() for number, issue in repo.numbered.items()}
                for repo in self.repositories.values()
            }

    def catch_up(self):
        self._lag, self._stale = None, {}

    def listed(self, request):
        """Issues and pull requests by number, as a list endpoint sees them."""
        if self._lag and self._lag.fires(request):
            return self._stale.get(request.repo.id, {})
        return request.repo.numbered

    def handle(self, method, url, headers, body=b""):
        """Answer with (status, headers, body), or raise ConnectionDropped."""
        request = Request(self, method, url, headers, body)
        with self.lock:
            callbacks = [callback for trigger, callback in self._hooks if trigger.fires(request)]
        for callback in callbacks:
            callback()
        with self.lock:
            self.requests.append(request)
            self._answering.origin = request.origin
            try:
                return self._finish(request, self._respond(request))
            finally:
                self._answering.origin = None

    def _respond(self, request):
        # Every fault sees every request, so that each one's `skip` counts on its own.
        faults = [fault for fault in self._faults if fault.fires(request)]
        try:
            request.parse_body()
            self._authenticate(request)
            if not faults or faults[0].stored:
                self.limits.admit(request)
                response = dispatch(request)
        except ApiError as error:
            response = error.response
        if faults and (response := faults[0].response()) is None:
            raise ConnectionDropped
        return response

    def _authenticate(self, request):
        secret = request.headers.get("authorization", "").partition(" ")[2]
        request.token = self.tokens.get(secret)
        if secret and not request.token and not self.app.takes_jwt(request.path):
            raise ApiError(401, "Bad credentials")

    def _finish(self, request, response):
        body = response.encode()
        if request.method == "GET" and response.status == 200:
            etag = response.headers["ETag"] = f'W/"{hashlib.sha1(body).hexdigest()}"'
            if request.headers.get("if-none-match", "").removeprefix("W/") == etag[2:]:
                response, body = Response(304, None, {"ETag": etag}), b""
        request.status = response.status
        headers = self.limits.charge(response.status) | {"Date": formatdate(self.clock.now(), usegmt=True)}
        overridden = {name.lower() for name in response.headers}
        headers = {name: value for name, value in headers.items() if name.lower() not in overridden}
        return response.status, headers | {k: str(v) for k, v in response.headers.items()}, body
