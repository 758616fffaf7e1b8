"""Registering the App in a real browser, against a stand-in for GitHub's form."""

import json
import re
import threading

import pytest
from playwright.sync_api import sync_playwright
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.app.processes import Server, until
from tests.app.registering import CODE
from tests.app.service import verdict
from tests.e2e.programs import program

pytestmark = pytest.mark.e2e

LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@pytest.fixture
def form():
    received = []

    @Request.application
    def new_app(request):
        if request.method != "POST":
            return Response(status=404)
        manifest = json.loads(request.form["manifest"])
        received.append((request, manifest))
        back = f"{manifest['redirect_url']}?code={CODE}&amp;state={request.args['state']}"
        return Response(f'<a href="{back}">Create GitHub App</a>', mimetype="text/html")

    server = make_server("127.0.0.1", 0, new_app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}", received
    server.shutdown()


def test_an_app_is_registered_once_and_works_without_a_restart(github, repo, form, tmp_path):
    form_url, received = form
    with (
        github.serve(),
        Server(tmp_path, {"GITHUB_API_URL": github.url, "GITHUB_SERVER_URL": form_url}) as server,
        sync_playwright() as playwright,
    ):
        server.start()
        link, token = re.search(r"(http://\S+token=([\w-]+))", server.log_file.read_text()).groups()
        page = playwright.chromium.launch(executable_path=program("chromium"), args=LOOPBACK_ONLY).new_page()
        assert page.goto(f"{server.url}/setup").status == 403
        page.goto(link)
        page.get_by_label("Public address").fill("https://ledger.example.com/")
        page.get_by_label("Organisation").fill("acme")
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("button", name="Create the App on GitHub").click()
        page.get_by_role("link", name="Create GitHub App").click()
        install = page.get_by_role("link", name="Choose repositories").get_attribute("href")
        assert install.endswith("/apps/shipledger/installations/new")

        [(request, manifest)] = received
        assert request.path == "/organizations/acme/settings/apps/new"
        assert manifest["hook_attributes"] == {"url": "https://ledger.example.com/webhook"}
        assert token not in f"{request.url} {request.headers} {manifest}"
        assert (server.data / "credentials.json").stat().st_mode & 0o777 == 0o600
        assert page.goto(link).status == 404

        github.app.install(repo, permissions=manifest["default_permissions"])
        pull = repo.open_pull_request({"a.py": ""})
        assert server.post(github.app.delivery("pull_request", pull.event())) == 202
        assert until(lambda: verdict(repo, pull.head_sha)) == "neutral"
        assert not re.search(f"PRIVATE KEY|{github.app.webhook_secret}|{CODE}", server.log_file.read_text())
