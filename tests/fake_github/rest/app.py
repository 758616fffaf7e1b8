"""What an App asks about itself: installations, tokens and deliveries."""

from ..access import LEVELS, Token
from ..protocol import ApiError, Response, found
from .routing import route


def signed_in_app(request):
    request.github.app.verify(request)
    return request.github.app


@route("GET", "/app")
def get_app(request):
    app = signed_in_app(request)
    return app.behind(app.login) | {
        "owner": request.github.user_json("acme", "Organization"),
        "permissions": app.permissions,
        "installations_count": len(app.installations),
    }


@route("GET", "/app/installations")
def list_installations(request):
    return request.page(signed_in_app(request).installations.values())


@route("GET", r"/app/installations/(\d+)")
def get_installation(request, installation_id):
    return found(signed_in_app(request).installations.get(int(installation_id))).json()


@route("GET", "/repos/([^/]+/[^/]+)/installation")
def get_repository_installation(request, name):
    installations, repo = (
        signed_in_app(request).installations.values(),
        request.github.names.get(name.lower()),
    )
    return found(next((each for each in installations if repo in each.repositories), None)).json()


@route("POST", r"/app/installations/(\d+)/access_tokens")
def create_token(request, installation_id):
    app, data = signed_in_app(request), request.json
    installation = found(app.installations.get(int(installation_id)))
    if installation.suspended:
        raise ApiError(403, "This installation has been suspended")
    # PyGithub sends {} to mean everything that was granted.
    permissions = {"metadata": "read"} | (data.get("permissions") or installation.permissions)
    for scope, level in permissions.items():
        if level not in LEVELS or LEVELS[level] > LEVELS[installation.permissions.get(scope, "none")]:
            raise ApiError(422, "The permissions requested are not granted to this installation.")
    by_name = {repo.name: repo.id for repo in installation.repositories}
    ids = {*data.get("repository_ids", ()), *map(by_name.get, data.get("repositories", ()))}
    if not ids <= {repo.id for repo in installation.repositories}:
        raise ApiError(422, "There is at least one repository that does not exist or is not accessible.")
    answer = {
        "token": request.github.register(Token(app.login, permissions, ids or None, installation)),
        "expires_at": request.github.clock.stamp(later=3600),
        "permissions": permissions,
        "repository_selection": "selected",
    }
    if ids:
        answer["repositories"] = [repo.json() for repo in installation.repositories if repo.id in ids]
    return Response(201, answer)


@route("GET", "/installation/repositories")
def list_repositories(request):
    if not (request.token and request.token.is_bot):
        raise ApiError(403, "You must authenticate with an installation access token.")
    return request.page(
        filter(request.token.covers, request.github.repositories.values()), key="repositories"
    )


@route("GET", "/app/hook/deliveries")
def list_deliveries(request):
    cursor = request.query.get("cursor", "").removeprefix("v1_")
    if cursor and not cursor.isdecimal():
        raise ApiError(400, "Invalid cursor")
    # A timeout has code 0, and so escapes the failure filter.
    codes = {"success": range(200, 400), "failure": range(400, 600)}.get(
        request.query.get("status"), range(600)
    )
    deliveries = [
        delivery
        for delivery in reversed(signed_in_app(request).deliveries)
        if (not cursor or delivery.id < int(cursor)) and delivery.status_code in codes
    ]
    page = deliveries[: request.per_page]
    headers = (
        {"Link": request.link("next", cursor=f"v1_{page[-1].id}")} if len(page) < len(deliveries) else {}
    )
    return Response(200, [delivery.json() for delivery in page], headers)


def find_delivery(request, delivery_id):
    return found(next((d for d in signed_in_app(request).deliveries if d.id == int(delivery_id)), None))


@route("GET", r"/app/hook/deliveries/(\d+)")
def get_delivery(request, delivery_id):
    delivery = find_delivery(request, delivery_id)
    return delivery.json() | {
        "request": {"headers": delivery.headers, "payload": delivery.payload},
        "response": {"headers": {}, "payload": ""},
    }


@route("POST", r"/app/hook/deliveries/(\d+)/attempts")
def redeliver(request, delivery_id):
    delivery = find_delivery(request, delivery_id)
    request.github.app.delivery(delivery.event, delivery.payload, guid=delivery.guid, redelivery=True)
    return Response(202, {})
