"""Requests through PyGithub, with retries, pacing and paging of our own.

PyGithub's default retry repeats a POST, which duplicates issues, and it neither follows nor reports
the 307 that a renamed repository answers a write with. A client must stay in one thread.
"""

import json
import re
import time
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import requests
from github import Auth, Github, GithubException

from shipledger import __version__
from shipledger.errors import CouldNotTell, Denied, GitHubError, Missing, RateLimited, Unavailable

API_URL = "https://api.github.com"
SERVER_URL = "https://github.com"
PAGE = 100

_PAUSES = (0.3, 1.5)
# A burst, then one a second, stays under GitHub's 80 writes a minute.
_BURST = 15
_NEXT = re.compile(r'<([^>]+)>;\s*rel="next"')
_REPOSITORY = re.compile(r"^/repos/[^/]+/[^/]+")
_PERMISSIONS = (
    ("/check-runs", "checks"),
    ("/actions/", "actions"),
    ("/pulls", "pull-requests"),
    ("/issues", "issues"),
    ("/milestones", "issues"),
    ("/deployments", "deployments"),
    ("", "contents"),
)


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str


class Client:
    def __init__(
        self,
        api_url: str,
        auth: str | Auth.Auth,
        patience: float = 90,
        cache: MutableMapping[str, Any] | None = None,
    ) -> None:
        """`patience` is the longest wait for a rate limit. `cache` must never be shared between tenants."""
        self.api_url = api_url.rstrip("/")
        address = re.fullmatch(r"https?://[\w.-]+(?::(\d{1,5}))?(?:/\S*)?", self.api_url)
        if not address or int(address[1] or 0) > 65535:
            raise CouldNotTell("GITHUB_API_URL must be a plain http or https address.")
        if isinstance(auth, str) and not re.fullmatch(r"[!-~]+", auth.strip()):
            raise CouldNotTell("GITHUB_TOKEN is not set, or is not a token.")
        self.cache = cache
        self.is_installation = not isinstance(auth, str) or auth.strip().startswith("ghs_")
        self.writes = 0
        self._patience = patience
        self._last_write = 0.0
        self._requester = Github(
            auth=Auth.Token(auth.strip()) if isinstance(auth, str) else auth,
            base_url=self.api_url,
            user_agent=f"shipledger/{__version__}",
            timeout=30,
            retry=None,
            lazy=True,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def close(self) -> None:
        self._requester.close()

    def get(self, path: str, **query: Any) -> Any:
        return self.page(path, query)[0]

    def page(self, path: str, query: Mapping[str, Any]) -> tuple[Any, dict[str, str] | None]:
        """One answer, and the query of the next page if there is one."""
        key = f"{path} {sorted(query.items())}"
        cached: Answer | None = self.cache.get(key) if self.cache is not None else None
        headers = {"If-None-Match": cached.headers["etag"]} if cached else {}
        answer = self._ask("GET", path, query, headers=headers)
        if cached and answer.status == 304:
            # An ETag covers the body alone, so a full last page may have gained a next one unseen.
            body = _parsed(cached)
            is_full = isinstance(body, list) and len(body) >= PAGE and "link" not in answer.headers
            answer = self._ask("GET", path, query) if is_full else answer._replace(text=cached.text)
        if (
            self.cache is not None
            and answer.status == 200
            and "etag" in answer.headers
            and "/git/" not in path
        ):
            self.cache[key] = Answer(200, {"etag": answer.headers["etag"]}, answer.text)
        if answer.status not in (200, 304) or not answer.text:  # Such as a proxy's sign-in page.
            raise _not_the_api()
        following = _NEXT.search(answer.headers.get("link", ""))
        return _parsed(answer), dict(parse_qsl(urlsplit(following[1]).query)) if following else None

    def items(self, path: str, key: str = "", /, **query: Any) -> Iterator[Any]:
        """Every item of a list. `key` names it, where the answer is an object."""
        following: Mapping[str, Any] | None = {"per_page": PAGE, **query}
        while following is not None:
            body, following = self.page(path, following)
            yield from as_list(body.get(key) if key and isinstance(body, dict) else body)

    def download(self, path: str) -> requests.Response:
        """Follow GitHub's redirect to a signed address, which must not be sent the token."""
        location = self._ask("GET", path, {}).headers.get("location")
        try:
            response = requests.get(location or "", stream=True, timeout=60)
            response.raise_for_status()
        except requests.RequestException as error:
            raise Unavailable(f"The download of {path} failed ({type(error).__name__}).") from None
        return response

    def write(self, method: str, path: str, body: Any = None, repeatable: bool = False) -> Any:
        """Unless it is `repeatable`, a write with an unclear outcome raises `Unavailable` at once."""
        if self.writes >= _BURST:
            time.sleep(max(self._last_write + 1 - time.monotonic(), 0))
        self.writes += 1
        try:
            return _parsed(self._ask(method, path, {}, body, repeatable=repeatable))
        finally:
            self._last_write = time.monotonic()

    def query(self, text: str) -> Any:
        return _parsed(self._ask("POST", self._requester.graphql_url, {}, {"query": text})).get("data")

    def _ask(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any],
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = True,
    ) -> Answer:
        pauses, waits = list(_PAUSES if repeatable else ()), 0
        while True:
            try:
                answer = self._send(method, path, query, body, headers)
                if answer.status == 307 and "location" in answer.headers:
                    # PyGithub sends it to the configured host, whatever host the address names.
                    answer = self._send(method, answer.headers["location"], query, body, headers)
                if answer.status >= (400 if method == "GET" else 300) or answer.status == 307:
                    raise _error(method, path, answer, waits)
                return answer
            except RateLimited as limit:
                if limit.seconds > self._patience or waits == 3:
                    raise
                waits += 1
                time.sleep(limit.seconds)
            except Unavailable:
                if not pauses:
                    raise
                time.sleep(pauses.pop(0))

    def _send(
        self, method: str, url: str, query: Mapping[str, Any], body: Any, headers: Mapping[str, str] | None
    ) -> Answer:
        sent = {"Accept": "application/vnd.github+json", **(headers or {})}
        try:
            return Answer(*self._requester.requestJson(method, url, dict(query), sent, body))
        except GithubException as error:  # From fetching an installation's token.
            return Answer(error.status, error.headers or {}, json.dumps(error.data))
        except (requests.RequestException, RuntimeError) as error:
            # The error's own text can hold the request's headers.
            raise Unavailable(
                f"GitHub cannot be reached at {self.api_url} ({type(error).__name__})."
            ) from None


def _parsed(answer: Answer) -> Any:
    try:
        return json.loads(answer.text or "{}")
    except ValueError:
        raise _not_the_api() from None


def as_list(body: Any) -> list[Any]:
    """Anything else must not pass for an empty list."""
    if not isinstance(body, list):
        raise _not_the_api()
    return body


def _not_the_api() -> Unavailable:
    return Unavailable("The answer is not GitHub's. Check that GITHUB_API_URL is the address of the API.")


def _said(answer: Answer) -> str:
    try:
        body = json.loads(answer.text)
        # A 422 says only "Validation Failed", and names the cause in `errors`.
        causes = [
            one.get("message") or f"{one['field']} {one['code']}"
            for one in body.get("errors") or ()
            if isinstance(one, dict) and ("message" in one or "field" in one)
        ]
        return ": ".join([body["message"], *causes])[:200].rstrip(".")
    except (ValueError, KeyError, TypeError, AttributeError):
        return "no reason given"


def _permission(method: str, path: str) -> str:
    below = _REPOSITORY.sub("", path)
    scope = next(scope for part, scope in _PERMISSIONS if part in below)
    return f"{scope}: {'read' if method == 'GET' else 'write'}"


def _error(method: str, path: str, answer: Answer, waits: int) -> GitHubError:
    status, headers, said = answer.status, answer.headers, _said(answer)
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    if status == 429 or (
        status == 403 and (is_spent or "retry-after" in headers or "rate limit" in said.lower())
    ):
        seconds = 60.0 * 2**waits
        if headers.get("retry-after", "").isdigit():
            seconds = float(headers["retry-after"])
        elif is_spent and headers.get("x-ratelimit-reset", "").isdigit():
            seconds = max(float(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
        return RateLimited(f"GitHub's rate limit is reached. Try again in {seconds:.0f} seconds.", seconds)
    what = f"{method} {path} ({status}: {said})"
    if status == 401:
        return Denied(
            f"GitHub rejects the token ({said}). Check that it is valid and has not expired.", status
        )
    if status == 403:
        # An archived repository, a locked issue or a run that is too old is a 403 as well.
        is_scope = "not accessible" in said.lower()
        hint = f" The token needs the permission `{_permission(method, path)}`." if is_scope else ""
        return Denied(f"GitHub refuses {what}.{hint}", status)
    if status in (404, 410):
        hint = " It does not exist, or the token may not see it." if status == 404 else ""
        return Missing(f"GitHub does not find {what}.{hint}", status)
    kind = Unavailable if status >= 500 else GitHubError
    return kind(f"GitHub fails on {what}.", status)
