"""Labels and milestones."""

import re

from ..access import require_push
from ..issue import label_json, milestone_json
from ..protocol import ApiError, Response, check_length, found, invalid
from .issues import EITHER, find_issue, label_names, replace_labels
from .routing import route


def labels_of(issue):
    return [label_json(issue.repo, name) for name in issue.labels]


def sent_labels(request):
    require_push(request)
    return label_names(request.json if isinstance(request.json, list) else request.json.get("labels"))


@route("GET", r"/issues/(\d+)/labels", EITHER)
def list_issue_labels(request, number):
    return request.page(labels_of(find_issue(request, number)), dict)


@route("POST", r"/issues/(\d+)/labels", EITHER)
def add_labels(request, number):
    issue = find_issue(request, number)
    issue.add_labels(*sent_labels(request), by=request.login)
    return labels_of(issue)


@route("PUT", r"/issues/(\d+)/labels", EITHER)
def set_labels(request, number):
    replace_labels(request, issue := find_issue(request, number), sent_labels(request))
    return labels_of(issue)


@route("DELETE", r"/issues/(\d+)/labels/(.+)", EITHER)
def remove_label(request, number, name):
    issue = find_issue(request, number)
    require_push(request)
    if name.lower() not in map(str.lower, issue.labels):
        raise ApiError(404, "Label does not exist")
    issue.remove_label(name, request.login)
    return labels_of(issue)


@route("GET", "/labels", EITHER)
def list_labels(request):
    repo = request.repo
    return request.page(sorted(repo.labels), lambda key: label_json(repo, repo.labels[key]["name"]))


@route("GET", "/labels/(.+)", EITHER)
def get_label(request, name):
    return label_json(request.repo, found(request.repo.labels.get(name.lower()))["name"])


@route("POST", "/labels", EITHER)
def create_label(request):
    require_push(request)
    [name] = label_names([request.required("name")])
    color, description = request.json.get("color", "ededed"), request.json.get("description")
    check_length("Label", "description", description, 100)
    if not re.fullmatch("[0-9a-fA-F]{6}", color):
        raise invalid("Label", "color")
    if name.lower() in request.repo.labels:
        raise invalid("Label", "name", "already_exists")
    request.repo.label(name, color, description)
    return Response(201, label_json(request.repo, name))


@route("GET", "/milestones", EITHER)
def list_milestones(request):
    repo, state = request.repo, request.query.get("state", "open")
    milestones = [milestone for milestone in repo.milestones if state in ("all", milestone["state"])]
    return request.page(milestones, lambda milestone: milestone_json(repo, milestone))


@route("POST", "/milestones", EITHER)
def create_milestone(request):
    require_push(request)
    repo, title = request.repo, request.required("title")
    if any(milestone["title"] == title for milestone in repo.milestones):
        raise invalid("Milestone", "title", "already_exists")
    milestone = {"id": request.github.next_id(), "number": len(repo.milestones) + 1, "title": title}
    milestone |= {name: request.json.get(name) for name in ("description", "due_on")}
    repo.milestones.append(milestone | {"state": request.json.get("state", "open")})
    return Response(201, milestone_json(repo, repo.milestones[-1]))
