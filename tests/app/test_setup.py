import re
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from shipledger_app import checking, mirroring, registration
from shipledger_app.database import Database
from shipledger_app.inbox import Inbox
from shipledger_app.settings import Credentials, read_settings
from shipledger_app.web import create_app

from shipledger.cli import serving
from shipledger.errors import CouldNotTell
from tests.app.registering import CODE
from tests.ledgers import shipledger


@pytest.fixture
def settings(github, tmp_path):
    return read_settings({"GITHUB_API_URL": github.url, "SHIPLEDGER_DATA_DIR": str(tmp_path)})


@pytest.fixture
def browser(settings):
    app = create_app(settings, Inbox(Database(settings.database_url)), None)
    app.register_blueprint(registration.pages(settings, "the-token"))
    return app.test_client()


def state(browser):
    page = browser.post("/setup?token=the-token", data={"address": "https://ledger.example.com"})
    return re.search(r"/settings/apps/new\?state=(\w+)", page.text)[1]


@pytest.mark.parametrize("query", ["", "?token=", "?token=é&state=é", f"?state=the-token&code={CODE}"])
def test_every_page_needs_the_token(browser, github, query):
    pages = [
        browser.get(f"/setup{query}"),
        browser.post(f"/setup{query}"),
        browser.get(f"/setup/finish{query}"),
    ]
    assert ([page.status_code for page in pages], github.requests) == ([403] * 3, [])


@pytest.mark.parametrize(
    ("address", "organisation"),
    [
        ("ledger.example.com", ""),
        ("http://localhost:8000", ""),
        ('"><b>', ""),
        ("https://a.example", "a/<b>"),
    ],
)
def test_a_bad_answer_is_explained_and_stays_text(browser, address, organisation):
    page = browser.post("/setup?token=the-token", data={"address": address, "organisation": organisation})
    assert (page.status_code, 'role="alert"' in page.text, "<b>" in page.text) == (400, True, False)


def test_a_bad_code_leaves_set_up_open_and_a_good_one_closes_it(browser, github, settings):
    finish = f"/setup/finish?state={state(browser)}&code="
    assert "does not know this code" in browser.get(f"{finish}expired").text
    assert browser.get(finish + CODE).status_code == 200
    assert settings.credentials() == Credentials("42", github.app.private_key, github.app.webhook_secret)
    assert [browser.get(path).status_code for path in (finish + CODE, "/setup?token=the-token")] == [404, 404]
    with pytest.raises(FileExistsError):
        settings.store(Credentials("1", "key", "secret"))
    assert [(file.name, file.stat().st_mode & 0o777) for file in settings.data.iterdir()] == [
        ("credentials.json", 0o600)
    ]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "app_id": "1"}'])
def test_damaged_credentials_do_not_reopen_set_up(settings, text):
    settings.credentials_file.write_text(text)
    with pytest.raises(CouldNotTell, match="damaged"):
        settings.credentials()


def test_the_manifest_asks_for_what_jobs_use_and_the_manual_gives_each_a_reason():
    used = [checking.CHECKING, checking.REVIEWING, mirroring.SYNCING, mirroring.EDITING]
    most = dict(sorted(pair for permissions in used for pair in permissions.items()))
    assert most | {"merge_queues": "read", "metadata": "read"} == registration.PERMISSIONS
    manual = (Path(__file__).parents[2] / "docs/self-hosting.md").read_text()
    for name, level in registration.PERMISSIONS.items():
        assert f"| {name.replace('_', ' ').capitalize()} | {level} |" in manual
    assert [event for event in registration.EVENTS if f"`{event}`" not in manual] == []


def test_a_key_works_however_it_was_saved(github, tmp_path):
    key, environment = github.app.private_key, github.app.environment()
    (tmp_path / "key.pem").write_bytes(b"\xef\xbb\xbf" + key.replace("\n", "\r\n").encode())
    for given in (
        {"SHIPLEDGER_PRIVATE_KEY": key.replace("\n", "\\n")},
        {"SHIPLEDGER_PRIVATE_KEY": "", "SHIPLEDGER_PRIVATE_KEY_FILE": str(tmp_path / "key.pem")},
    ):
        settings = read_settings(environment | given)
        assert settings.app(settings.credentials()).login == "shipledger[bot]"
        assert "PRIVATE" not in repr(settings)


@pytest.fixture
def serve(github, tmp_path, monkeypatch):
    """Its port is taken, so it fails there at the latest."""
    monkeypatch.setattr("logging.config.dictConfig", lambda _: None)
    monkeypatch.setattr("shipledger_app.server._PORT_SECONDS", 0)
    environment = github.app.environment() | {"SHIPLEDGER_DATA_DIR": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield lambda **given: shipledger("serve", "--port", taken.getsockname()[1], env=environment | given)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "Change --host or --port"),
        ({"SHIPLEDGER_WEBHOOK_SECRET": " "}, "Set SHIPLEDGER_WEBHOOK_SECRET too"),
        ({"SHIPLEDGER_PRIVATE_KEY": "hunter2"}, "not an RSA private key"),
        ({"SHIPLEDGER_PRIVATE_KEY_FILE": "key.pem"}, "not both"),
        ({"SHIPLEDGER_PRIVATE_KEY": "", "SHIPLEDGER_PRIVATE_KEY_FILE": "hunter2"}, "No such file"),
        ({"SHIPLEDGER_DATABASE_URL": "mysql://me:hunter2@127.0.0.1/jobs"}, "must be postgresql://"),
        ({"SHIPLEDGER_DATABASE_URL": "sqlite:///:memory:"}, "must be postgresql://"),
        ({"SHIPLEDGER_TAKEOVER_SECONDS": "soon"}, "whole number"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(serve, given, words):
    run = serve(**given)
    assert (run.code, words in run.err, "hunter2" in run.err) == (2, True, False), run.err


def test_an_unreachable_database_is_named_without_its_password(serve):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = serve(SHIPLEDGER_DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/jobs")
    assert (run.code, "jobs on 127.0.0.1 cannot be used" in run.err, "hunter2" in run.err) == (2, True, False)


def test_a_newer_versions_database_is_refused(serve, tmp_path):
    serve()
    with closing(sqlite3.connect(tmp_path / "jobs.sqlite")) as connection, connection:
        connection.execute("UPDATE shipledger_format SET version = 99")
    assert "newer shipledger" in serve().err


def test_without_the_extra_serve_says_how_to_get_it(serve, monkeypatch):
    monkeypatch.setattr(serving, "find_spec", lambda name: name != "dbos")
    run = serve()
    assert (run.code, "lacks dbos" in run.err, "'.[server]'" in run.err) == (2, True, True)
