"""GitHub's side of the manifest flow, which the shared fake lacks."""

from tests.fake_github.protocol import ApiError, Response
from tests.fake_github.rest.routing import route

CODE = "a-code-from-github"


@route("POST", "/app-manifests/([^/]+)/conversions")
def convert(request, code):
    github, app = request.github, request.github.app
    is_used = any(earlier.path == request.path and earlier.status == 201 for earlier in github.requests)
    if code != CODE or is_used or "authorization" in request.headers:
        raise ApiError(404, "Not Found")
    return Response(
        201, app.behind(app.login) | {"pem": app.private_key, "webhook_secret": app.webhook_secret}
    )
