"""A GitHub that we did not write: `emulate`, with acme/demo and an App installed on it.

alice is an admin and bob an outsider. Unlike GitHub, it never moves a pull request's head, sends no
`push` for a merge, and gives an installation's token only the permissions that are asked for by name.
"""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from github import Auth, GithubIntegration

from tests.e2e.programs import free_port, program
from tests.ledgers import files_of

PERMISSIONS = dict.fromkeys(("checks", "contents", "issues", "pull_requests"), "write") | {"metadata": "read"}
EVENTS = ["check_run", "check_suite", "issue_comment", "issues", "pull_request", "push"]


class Emulator(NamedTuple):
    url: str
    private_key: str
    webhook_url: str
    repository: str = "acme/demo"
    token: str = "token-of-alice"
    app_id: int = 7
    app_slug: str = "shipledger"
    installation_id: int = 70
    webhook_secret: str = "a secret for tests"

    def api(self, method, path, body=None, user="alice"):
        """A request below the repository's address, as a person."""
        headers = {"Authorization": f"Bearer token-of-{user}"}
        url = f"{self.url}/repos/{self.repository}{path}"
        response = requests.request(method, url, json=body, headers=headers, timeout=10)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def installation_token(self, permissions=PERMISSIONS):
        app = GithubIntegration(auth=Auth.AppAuth(self.app_id, self.private_key), base_url=self.url)
        return app.get_access_token(self.installation_id, permissions).token

    def head(self, branch="main"):
        return self.api("GET", f"/git/ref/heads/{branch}")["object"]["sha"]

    def commit(self, given, branch="main", new=False):
        """Commit a ledger's text, or texts by path. A `new` branch starts from main."""
        parent = self.head("main" if new else branch)
        base = self.api("GET", f"/git/commits/{parent}")["tree"]["sha"]
        files = [
            {"path": path, "mode": "100644", "type": "blob", "content": text}
            for path, text in files_of(given).items()
        ]
        tree = self.api("POST", "/git/trees", {"base_tree": base, "tree": files})["sha"]
        sha = self.api("POST", "/git/commits", {"message": "Change", "tree": tree, "parents": [parent]})[
            "sha"
        ]
        if new:
            self.api("POST", "/git/refs", {"ref": f"refs/heads/{branch}", "sha": sha})
        else:
            self.api("PATCH", f"/git/refs/heads/{branch}", {"sha": sha})
        return sha

    def pull_request(self, given, branch, body=""):
        self.commit(given, branch, new=True)
        return self.api("POST", "/pulls", {"title": branch, "head": branch, "base": "main", "body": body})

    def issues(self):
        found = self.api("GET", "/issues?state=all&per_page=100")
        return sorted((one for one in found if not one.get("pull_request")), key=lambda one: one["number"])

    def comments(self, number):
        return self.api("GET", f"/issues/{number}/comments")


def _seed(emulator):
    owner, name = emulator.repository.split("/")
    installation = {"installation_id": emulator.installation_id, "account": owner}
    app = {
        "app_id": emulator.app_id,
        "slug": emulator.app_slug,
        "name": emulator.app_slug,
        "private_key": emulator.private_key,
        "permissions": PERMISSIONS,
        "events": EVENTS,
        "installations": [installation | {"repository_selection": "all"}],
    }
    if emulator.webhook_url:
        app |= {"webhook_url": emulator.webhook_url, "webhook_secret": emulator.webhook_secret}
    people = [{"login": "alice"}, {"login": "bob"}]
    return {
        "tokens": {f"token-of-{person['login']}": person for person in people},
        "github": {
            "users": people,
            "orgs": [{"login": owner, "members": [{"login": "alice", "role": "admin"}]}],
            "repos": [{"owner": owner, "name": name, "auto_init": True}],
            "apps": [app],
        },
    }


@contextmanager
def running(webhook_url=""):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    port = free_port()
    emulator = Emulator(f"http://127.0.0.1:{port}", key.decode(), webhook_url)
    options = {"port": port, "baseUrl": emulator.url, "seed": _seed(emulator)}
    command = [program("node"), Path(__file__).with_suffix(".mjs"), json.dumps(options)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "listening\n" in process.stdout, "The emulator did not start: run .ci/install-tools"
            yield emulator
        finally:
            process.terminate()
