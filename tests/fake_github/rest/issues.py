"""Issues and their events."""

from ..access import can_push, require, require_push
from ..protocol import ApiError, Response, check_length, found, invalid
from .routing import redirect, route

EITHER = "issues|pull_requests"
TITLE_LIMIT, BODY_LIMIT, LABEL_LIMIT = 256, 65_536, 50


def require_scope(request, issue):
    require(
        request,
        "pull_requests" if issue.is_pull and request.is_write else EITHER if issue.is_pull else "issues",
    )
    if not issue.is_pull:
        require_issues_on(request.repo)


def require_issues_on(repo):
    if not repo.has_issues:
        raise ApiError(410, "Issues are disabled for this repo")


def require_editor(request, item):
    if item.author != request.login:
        require_push(request)


def find_issue(request, number):
    issue = found(request.repo.numbered.get(int(number)))
    require_scope(request, issue)
    if issue.deleted:
        raise ApiError(410, "This issue was deleted")
    if moved := issue.moved_to:
        rest = request.raw_path.partition(f"/issues/{number}")[2]
        raise redirect(request, 301, f"{moved.repo.url}/issues/{moved.number}{rest}")
    return issue


def check_text(request):
    check_length("Issue", "title", request.json.get("title"), TITLE_LIMIT)
    check_length("Issue", "body", request.json.get("body"), BODY_LIMIT)
    if "title" in request.json and not (request.json["title"] or "").strip():
        raise invalid("Issue", "title", "missing_field")


def label_names(labels):
    names = [label.get("name") if isinstance(label, dict) else label for label in labels or ()]
    if not all(isinstance(name, str) and 0 < len(name.strip()) <= LABEL_LIMIT for name in names):
        raise invalid("Label", "name")
    return names


def triage_fields(request):
    """Labels, assignees and milestone, which GitHub drops in silence without push access."""
    data, fields = request.json if can_push(request) else {}, {}
    if "labels" in data:
        fields["labels"] = label_names(data["labels"])
    if "assignees" in data:
        fields["assignees"] = data["assignees"] or []
        if not set(fields["assignees"]) <= request.repo.collaborators.keys():
            raise invalid("Issue", "assignees")
    if "milestone" in data:
        matches = (m for m in request.repo.milestones if str(m["number"]) == str(data["milestone"]))
        fields["milestone"] = next(matches, None)
        if data["milestone"] and not fields["milestone"]:
            raise invalid("Issue", "milestone")
    return fields


def replace_labels(request, issue, names):
    wanted = {name.lower() for name in names}
    for name in [name for name in issue.labels if name.lower() not in wanted]:
        issue.remove_label(name, request.login)
    issue.add_labels(*names, by=request.login)


def set_state(request, issue):
    state, reason = request.json.get("state", issue.state), request.json.get("state_reason")
    if state not in ("open", "closed"):
        raise invalid("Issue", "state")
    if reason not in (None, "completed", "not_planned", "duplicate", "reopened"):
        raise invalid("Issue", "state_reason")
    if state == "closed":
        issue.close(request.login, None if issue.is_pull else reason or "completed")
    elif issue.state == "closed":
        if issue.is_pull and (issue.merged or f"heads/{issue.branch}" not in issue.head_repo.refs):
            raise invalid("PullRequest", "state", "custom", "state cannot be changed")
        issue.reopen(request.login)


def ordered(request, issues):
    """Apply state, sort and direction to issues given oldest first."""
    if (state := request.query.get("state", "open")) not in ("open", "closed", "all"):
        raise invalid("Issue", "state")
    issues = [issue for issue in issues if state in ("all", issue.state)]
    if request.query.get("sort") == "updated":
        issues.sort(key=lambda issue: issue.update_order)
    return issues if request.query.get("direction") == "asc" else issues[::-1]


@route("GET", "/issues", "issues")
def list_issues(request):
    since, creator, has_issues = request.since(), request.query.get("creator"), request.repo.has_issues
    labels = {name.strip().lower() for name in request.query.get("labels", "").split(",") if name}
    issues = [
        issue
        for issue in request.github.listed(request).values()
        if issue.exists
        and (has_issues or issue.is_pull)
        and issue.updated_at >= since
        and (not creator or creator.lower() == issue.author.lower())
        and (not labels or labels <= {name.lower() for name in issue.labels})
    ]
    return request.page(ordered(request, issues))


@route("GET", r"/issues/(\d+)", EITHER)
def get_issue(request, number):
    return find_issue(request, number).json()


@route("POST", "/issues", "issues")
def create_issue(request):
    require_issues_on(request.repo)
    title = request.required("title")
    check_text(request)
    fields = triage_fields(request)
    issue = request.repo.open_issue(title, request.json.get("body"), request.login, fields.pop("labels", ()))
    issue.edit(request.login, **fields)
    return Response(201, issue.json(), {"Location": f"{request.repo.url}/issues/{issue.number}"})


@route("PATCH", r"/issues/(\d+)", EITHER)
def update_issue(request, number):
    issue, data = find_issue(request, number), request.json
    require_editor(request, issue)
    check_text(request)
    fields = triage_fields(request) | {name: data[name] for name in ("title", "body") if name in data}
    set_state(request, issue)
    if "labels" in fields:
        replace_labels(request, issue, fields.pop("labels"))
    issue.edit(request.login, **fields)
    return issue.json()


@route("GET", r"/issues/(\d+)/events", EITHER)
def list_events(request, number):
    def render(event):
        url = f"{request.repo.url}/issues/events/{event['id']}"
        return {"url": url, "commit_id": None} | event | {"actor": request.github.user_json(event["actor"])}

    return request.page(find_issue(request, number).events, render)
