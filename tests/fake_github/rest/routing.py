"""From a request to its handler, by way of redirects and permissions."""

import re
from collections import defaultdict

from ..access import require, require_visible
from ..protocol import ApiError, Response, found

ROUTES = defaultdict(list)
REPOSITORY = re.compile(r"/(?:repos/(?P<name>[^/]+/[^/]+)|repositories/(?P<id>\d+))(?P<rest>/.*)?", re.DOTALL)


def route(method, pattern, scope=None):
    """Register `handler(request, *groups)`. With a `scope`, the pattern is relative to a repository."""

    def register(handler):
        ROUTES[method, scope is not None].append((re.compile(pattern, re.DOTALL), scope, handler))
        return handler

    return register


def redirect(request, status, location):
    query = request.url.partition("?")[2]
    location += f"?{query}" if query else ""
    return ApiError(status, "Moved Permanently", {"Location": location}, url=location)


def dispatch(request):
    path = request.path
    if not request.github.app.takes_jwt(path) and (match := REPOSITORY.fullmatch(path)):
        enter_repository(request, match)
        path = match["rest"] or ""
    for pattern, scope, handler in ROUTES[request.method, request.repo is not None]:
        if match := pattern.fullmatch(path):
            if scope:
                require(request, scope)
            result = handler(request, *match.groups())
            return result if isinstance(result, Response) else Response(200, result)
    raise ApiError(501, f"The fake GitHub does not model {request.method} {request.path}")


def enter_repository(request, match):
    github, name = request.github, match["name"]
    request.repo = repo = found(
        github.names.get(name.lower()) if name else github.repositories.get(int(match["id"]))
    )
    require_visible(request)
    if name and name.lower() != repo.full_name.lower():
        rest = REPOSITORY.fullmatch(request.raw_path)["rest"] or ""
        raise redirect(
            request, 307 if request.is_write else 301, f"{github.url}/repositories/{repo.id}{rest}"
        )
    if repo.archived and request.is_write:
        raise ApiError(403, "Repository was archived so is read-only.")
