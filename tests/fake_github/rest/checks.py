"""Check runs and annotations."""

from ..checks import CheckRun
from ..protocol import ApiError, Response, check_length, found, invalid
from .commits import resolve
from .routing import route

CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out")
TEXT_BYTES = 65_535


def find_check(request, check_id):
    return found(next((check for check in request.repo.check_runs if check.id == int(check_id)), None))


def validate(request):
    data = request.json
    if not request.token.is_bot:
        raise ApiError(403, "You must authenticate via a GitHub App.")
    if data.get("status", "queued") not in ("queued", "in_progress", "completed"):
        raise invalid("CheckRun", "status")
    if ("conclusion" in data or data.get("status") == "completed") and data.get(
        "conclusion"
    ) not in CONCLUSIONS:
        raise invalid("CheckRun", "conclusion")
    if len(data.get("actions", ())) > 3:
        raise invalid("CheckRun", "actions", "custom", "No more than 3 items are allowed")
    for action in data.get("actions", ()):
        for name, limit in {"label": 20, "description": 40, "identifier": 20}.items():
            if name not in action:
                raise invalid("CheckRun", name, "missing_field")
            check_length("CheckRun", name, action[name], limit)
    if "output" in data:
        validate_output(data["output"])


def validate_output(output):
    for name in ("title", "summary"):
        if output.get(name) is None:
            raise invalid("CheckRun", name, "missing_field")
    for name in ("summary", "text"):
        if len((output.get(name) or "").encode()) > TEXT_BYTES:
            raise invalid("CheckRun", name, "custom", f"{name} exceeds a maximum bytesize of {TEXT_BYTES}")
    if len(output.get("annotations", ())) > 50:
        raise invalid("CheckRun", "annotations", "custom", "No more than 50 items are allowed")
    for note in output.get("annotations", ()):
        if (
            not all(note.get(name) for name in ("path", "start_line", "end_line", "message"))
            or note.get("annotation_level") not in ("notice", "warning", "failure")
            or note["end_line"] < note["start_line"]
            or ("start_column" in note and note["start_line"] != note["end_line"])
            or len(note["message"].encode()) > 64 * 1024
            or len(note.get("title") or "") > 255
        ):
            raise invalid("CheckRun", "annotations")


def apply(check, data):
    for name in ("name", "status", "external_id", "details_url", "started_at", "actions"):
        if name in data:
            setattr(check, name, data[name])
    if "conclusion" in data:
        check.finish(data["conclusion"])
    elif check.status != "completed":
        check.conclusion = check.completed_at = None
    output = data.get("output", {})
    check.annotations += output.get("annotations", ())
    check.output |= {name: output[name] for name in check.output if name in output}
    return check.json()


@route("POST", "/check-runs", "checks")
def create_check(request):
    validate(request)
    if (sha := request.required("head_sha")) not in request.repo.store.commits:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    check = CheckRun(request.repo, request.login, request.required("name"), sha)
    return Response(201, apply(check, request.json))


@route("PATCH", r"/check-runs/(\d+)", "checks")
def update_check(request, check_id):
    check = find_check(request, check_id)
    validate(request)
    if check.author != request.login or check.run:
        raise ApiError(
            403, "Invalid app_id - check run can only be modified by the GitHub App that created it"
        )
    return apply(check, request.json)


@route("GET", r"/check-runs/(\d+)", "checks")
def get_check(request, check_id):
    return find_check(request, check_id).json()


@route("GET", r"/check-runs/(\d+)/annotations", "checks")
def list_annotations(request, check_id):
    optional = dict.fromkeys(("start_column", "end_column", "title", "raw_details"))
    return request.page(find_check(request, check_id).annotations, lambda note: optional | note)


@route("GET", "/commits/(.+)/check-runs", "checks")
def list_checks(request, ref):
    sha, query = resolve(request.repo, ref), request.query
    checks = [
        check
        for check in request.repo.check_runs
        if check.head_sha == sha
        and query.get("check_name") in (None, check.name)
        and query.get("app_id") in (None, str(request.github.app.behind(check.author)["id"]))
    ]
    if query.get("filter", "latest") == "latest":
        checks = {(check.author, check.run, check.name): check for check in checks}.values()
    checks = [check for check in checks if query.get("status") in (None, check.status)]
    return request.page(sorted(checks, key=lambda check: -check.id), key="check_runs")
