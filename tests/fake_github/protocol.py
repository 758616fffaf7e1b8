"""Requests, responses, errors and paging, free of any transport."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

PREFIX = "/api/v3"


class ConnectionDropped(Exception):
    """Tells a front end to hang up without answering."""


class ApiError(Exception):
    def __init__(self, status, message, headers=None, **extra):
        super().__init__(message)
        body = {"message": message, **extra, "documentation_url": "https://docs.github.com/rest"}
        self.response = Response(status, body | {"status": str(status)}, dict(headers or {}))


def not_found():
    return ApiError(404, "Not Found")


def found(value):
    if value is None:
        raise not_found()
    return value


def invalid(resource, name, code="invalid", message=None):
    error = {"resource": resource, "field": name, "code": code}
    return ApiError(422, "Validation Failed", errors=[error | ({"message": message} if message else {})])


def check_length(resource, name, text, limit):
    if text is not None and not isinstance(text, str):
        raise invalid(resource, name)
    if len(text or "") > limit:
        raise invalid(resource, name, "custom", f"{name} is too long (maximum is {limit} characters)")


@dataclass
class Response:
    status: int
    data: object = None
    headers: dict = field(default_factory=dict)

    def encode(self):
        if self.data is None or isinstance(self.data, bytes):
            return self.data or b""
        self.headers["Content-Type"] = "application/json; charset=utf-8"
        return json.dumps(self.data).encode()


class Request:
    """One call, as handlers see it and as `github.requests` keeps it."""

    def __init__(self, github, method, url, headers, body):
        parts = urlsplit(url)
        self.github = github
        self.method = method.upper()
        self.url = url
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.raw_path = parts.path.removeprefix(PREFIX)
        self.path = unquote(self.raw_path)
        self.query = dict(parse_qsl(parts.query))
        self.headers = {name.lower(): value for name, value in headers.items()}
        self.body = body.encode() if isinstance(body, str) else body or b""
        self.json = {}
        self.token = None
        self.repo = None
        self.status = None

    def __repr__(self):
        return f"<{self.method} {self.path} {self.status}>"

    @property
    def is_write(self):
        # The only GraphQL on offer is a query.
        return self.method not in ("GET", "HEAD") and not self.path.endswith("/graphql")

    @property
    def login(self):
        return self.token.login if self.token else None

    @property
    def wants_raw(self):
        return "raw" in self.headers.get("accept", "")

    def parse_body(self):
        try:
            self.json = (json.loads(self.body) if self.body else None) or {}
        except ValueError:
            raise ApiError(400, "Problems parsing JSON") from None

    def required(self, name):
        if not isinstance(self.json, dict) or self.json.get(name) is None:
            raise ApiError(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
        return self.json[name]

    def number(self, name, default):
        text = self.query.get(name, "")
        return int(text) if text.isdecimal() and int(text) else default

    @property
    def per_page(self):
        return min(self.number("per_page", 30), 100)

    def since(self):
        """The `since` parameter in the form of a stamp, which compares as text."""
        if "since" not in self.query:
            return ""
        try:
            moment = datetime.fromisoformat(self.query["since"])
        except ValueError:
            raise invalid("Request", "since") from None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

    def link(self, rel, **query):
        return f'<{self.url.partition("?")[0]}?{urlencode(self.query | query)}>; rel="{rel}"'

    def page(self, items, render=lambda item: item.json(), key=None):
        """Render only the page asked for; `key` wraps it in an object with a total."""
        items = list(items)
        size, page = self.per_page, self.number("page", 1)
        last = max(1, -(-len(items) // size))
        links = []
        if page < last:
            links += [self.link("next", page=page + 1), self.link("last", page=last)]
        if page > 1:
            links += [self.link("prev", page=page - 1), self.link("first", page=1)]
        data = [render(item) for item in items[(page - 1) * size : page * size]]
        headers = {"Link": ", ".join(links)} if links else {}
        return Response(200, {"total_count": len(items), key: data} if key else data, headers)
