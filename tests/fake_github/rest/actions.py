"""Workflow runs, their jobs and deployment reviews."""

from ..access import require_push
from ..protocol import ApiError, Response, check_length, found, invalid
from .routing import route


def find_run(request, run_id):
    return found(next((run for run in request.repo.workflow_runs if run.id == int(run_id)), None))


@route("GET", "/actions/runs", "actions")
def list_runs(request):
    query = request.query
    runs = [
        run
        for run in reversed(request.repo.workflow_runs)
        if query.get("head_sha") in (None, run.head_sha)
        and query.get("event") in (None, run.event)
        and ("status" not in query or query["status"] in (run.status, run.json()["conclusion"]))
    ]
    return request.page(runs, key="workflow_runs")


@route("GET", r"/actions/runs/(\d+)", "actions")
def get_run(request, run_id):
    return find_run(request, run_id).json()


@route("GET", r"/actions/runs/(\d+)/jobs", "actions")
def list_jobs(request, run_id):
    run = find_run(request, run_id)
    every_attempt = (check for check in request.repo.check_runs if check.run is run)
    jobs = every_attempt if request.query.get("filter") == "all" else run.jobs
    return request.page(jobs, lambda job: job.job_json(), key="jobs")


def rerun(request, run, jobs):
    require_push(request)
    if run.status != "completed":
        raise ApiError(403, "This workflow is already running")
    run.rerun(jobs)
    return Response(201, {})


@route("POST", r"/actions/runs/(\d+)/rerun", "actions")
def rerun_workflow(request, run_id):
    run = find_run(request, run_id)
    return rerun(request, run, run.jobs)


@route("POST", r"/actions/jobs/(\d+)/rerun", "actions")
def rerun_job(request, job_id):
    job = found(next((c for c in request.repo.check_runs if c.run and c.id == int(job_id)), None))
    if job not in job.run.jobs:
        raise ApiError(403, "Only jobs from the current attempt can be re-run")
    return rerun(request, job.run, [job])


@route("POST", r"/actions/runs/(\d+)/deployment_protection_rule", "deployments")
def review_deployment(request, run_id):
    run = find_run(request, run_id)
    request.required("environment_name")
    check_length("Deployment", "comment", request.json.get("comment"), 1024)
    if "state" not in request.json:
        request.required("comment")
    elif request.json["state"] not in ("approved", "rejected"):
        raise invalid("Deployment", "state")
    request.repo.deployment_reviews.append({"run_id": run.id} | request.json)
    return Response(204)
