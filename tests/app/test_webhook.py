import hmac
import io
import json
import logging
import subprocess
import sys

import pytest
from shipledger_app import logs
from shipledger_app.database import Database, DatabaseDown
from shipledger_app.events import ROUTES
from shipledger_app.inbox import Inbox
from shipledger_app.jobs import Job, Kind, restored
from shipledger_app.settings import read_settings
from shipledger_app.web import LARGEST_BODY, Webhook, create_app


def signed(service, body, event="push", secret=None):
    secret = service.github.app.webhook_secret if secret is None else secret
    signature = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return {"X-GitHub-Event": event, "X-Hub-Signature-256": signature}


def test_a_job_holds_identifiers_only(service, repo, installation):
    pull = repo.open_pull_request({"a.py": ""}, body="A private plan")
    assert service.post("pull_request", pull.event()).status_code == 202
    [job] = service.jobs
    assert job.stored() == {
        "kind": "pull_request",
        "installation": installation.id,
        "repository_id": repo.id,
        "repository": "acme/demo",
        "number": 1,
        "commit": pull.head_sha,
        "delivery": service.github.app.deliveries[-1].guid,
    }
    assert restored(json.loads(json.dumps(job.stored() | {"from_a_later_version": 1}))) == job


@pytest.mark.parametrize("signature", [None, "", "sha256=", "sha256=" + "0" * 64, "sha1=abc", "é"])
def test_a_wrong_signature_is_refused(service, repo, signature):
    headers = {"X-GitHub-Event": "push"} | ({} if signature is None else {"X-Hub-Signature-256": signature})
    assert service.client.post("/webhook", json=repo.push_event(), headers=headers).status_code == 401
    assert service.jobs == []


def test_the_signature_covers_the_raw_bytes(service, repo):
    body = json.dumps(repo.push_event(), indent=3).encode()
    headers = signed(service, body)
    assert service.client.post("/webhook", data=body + b" ", headers=headers).status_code == 401
    assert service.client.post("/webhook", data=body, headers=headers).status_code == 202


def test_without_a_secret_no_delivery_is_taken(service, tmp_path):
    settings = read_settings({"SHIPLEDGER_DATA_DIR": str(tmp_path), "GITHUB_API_URL": service.github.url})
    client = create_app(settings, service.inbox, Webhook(settings, service.submit)).test_client()
    assert client.post("/webhook", data=b"{}", headers=signed(service, b"{}", secret="")).status_code == 503


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b"\xff\xfe\xfd", b"payload=%7B%7D", b"{}", b"[" * 5000])
def test_a_malformed_body_is_a_400(service, body):
    assert service.client.post("/webhook", data=body, headers=signed(service, body)).status_code == 400


@pytest.mark.parametrize("event", ROUTES)
@pytest.mark.parametrize("odd", [None, "text", -1, True, [1], {}])
def test_fields_of_the_wrong_type_are_never_a_500(service, event, odd):
    parts = ("installation", "repository", "pull_request", "issue", "comment", "repositories_added", "ref")
    for action in ("opened", "created", "closed", "rerequested", "requested", "checks_requested", odd):
        assert service.post(event, dict.fromkeys(parts, odd) | {"action": action}).status_code in (202, 400)
    assert service.jobs == []


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_oversized_body_is_a_413_that_names_the_limit(service, is_chunked):
    chunked = {"headers": {"Transfer-Encoding": "chunked"}, "environ_base": {"wsgi.input_terminated": True}}
    body = io.BytesIO(b" " * (LARGEST_BODY + 2))
    response = service.client.post("/webhook", input_stream=body, **(chunked if is_chunked else {}))
    assert (response.status_code, "25 MB" in response.text) == (413, True)


def test_a_delivery_that_cannot_be_stored_is_a_503(service, repo):
    def submit(*jobs):
        raise DatabaseDown("The disk is full.")

    webhook = Webhook(service.settings, submit)
    service.client = create_app(service.settings, service.inbox, webhook).test_client()
    assert service.post("push", repo.push_event()).status_code == 503


def test_unused_events_and_our_own_cost_no_job(service, github, repo):
    pull, us = repo.open_pull_request({"a.py": ""}), github.app.login
    mirror, other = repo.open_issue(author=us, labels=["shipledger"]), repo.open_issue()
    repo.branch("new")
    for event, payload in [
        ("ping", {"zen": "Hello"}),
        ("star", repo.event(action="created")),
        ("pull_request", pull.event("assigned")),
        ("push", repo.push_event("new")),
        ("push", repo.push_event("new") | {"deleted": True}),
        ("check_run", repo.workflow_job(pull.head_sha).event("completed")),
        ("check_run", repo.workflow_job(pull.head_sha, "tests").event()),
        ("check_suite", repo.event(action="requested")),
        ("issues", mirror.event("opened")),
        ("issues", mirror.event("closed", us)),
        ("issues", other.event("closed")),
        ("issue_comment", pull.comment("writer", "Looks good").event()),
        ("issue_comment", pull.comment("writer", "> /ledger help").event()),
        ("issue_comment", pull.comment("writer", "/ledger close A1").event("edited")),
        ("issue_comment", pull.comment("other[bot]", "/ledger help").event()),
        ("issue_comment", pull.comment(us, "/ledger override A1 why").event("edited")),
    ]:
        assert service.post(event, payload).status_code == 202
        assert service.jobs == [], event


def test_jobs_collapse_only_if_they_would_do_the_same():
    job = Job(Kind.PULL_REQUEST, 1, 2, "acme/demo", 3, commit="a", delivery="x")
    assert job.key == restored(job.stored())._replace(commit="b", delivery="y", failures=2, delay=9).key
    others = [job._replace(number=4), job._replace(repository_id=9), job._replace(in_background=True)]
    others += [job._replace(kind=Kind.RERUN), job._replace(kind=Kind.RERUN, commit="b")]
    others += [job._replace(kind=Kind.COMMAND, comment=number) for number in (1, 2)]
    assert len({one.key for one in [job, *others]}) == len(others) + 1


def test_health_follows_the_database(service, tmp_path):
    assert service.client.get("/healthz").json == {"status": "ok", "workers": 0}
    client = create_app(service.settings, Inbox(Database(f"sqlite:///{tmp_path}/gone/x")), None).test_client()
    assert client.get("/healthz").status_code == 503
    assert client.get("/metrics").status_code == 200
    assert client.post("/webhook").status_code == 404


def test_metrics_name_no_repository_and_no_unknown_event(service, repo):
    service.deliver("push", repo.push_event())
    service.deliver("invented", repo.event())
    text = service.client.get("/metrics").text
    assert 'shipledger_deliveries_total{event="push",status="202"}' in text
    assert 'shipledger_jobs_total{kind="sync",outcome="done"}' in text
    assert "shipledger_jobs_waiting 0.0" in text
    assert not [word for word in ("acme", "demo", "invented") if word in text]


def test_each_log_line_is_json_with_the_delivery_and_no_secret(service, github, repo, caplog):
    caplog.set_level(logging.INFO, "shipledger_app")
    caplog.handler.setFormatter(logs.JsonLines())
    github.fail("GET", "/pulls/1", drop=True, times=3)
    service.deliver("pull_request", repo.open_pull_request({"a.py": ""}).event())
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert {line["delivery"] for line in lines} == {github.app.deliveries[-1].guid}
    assert [line["outcome"] for line in lines if "outcome" in line] == ["retried", "done"]
    assert not [secret for secret in (*github.tokens, github.app.webhook_secret) if secret in caplog.text]


def test_the_cli_and_the_action_import_no_server():
    code = (
        "import sys, shipledger.action.modes; from shipledger.cli import cli, COMMANDS\n"
        "from importlib import import_module\n"
        "for name in ('reading', 'checking', 'remote', 'serving'): import_module(f'shipledger.cli.{name}')\n"
        "print({'flask', 'dbos', 'gunicorn', 'cachetools', 'shipledger_app'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
