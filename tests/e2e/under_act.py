"""Runs action.yml under `act`, with the emulator and a package index. Start it in a loopback-only namespace.

python -m tests.e2e.under_act FOLDER: FOLDER holds `index`, `action` and `workspace`. It prints what happened.
"""

import json
import os
import socket
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from tests.e2e.emulator import running
from tests.e2e.programs import program
from tests.ledgers import ledger, row


def act(folder, emulator, index, workflow, event, payload):
    (folder / "event.json").write_text(json.dumps(payload))
    variables = {
        "GITHUB_API_URL": emulator.url,
        "GITHUB_GRAPHQL_URL": f"{emulator.url}/graphql",
        "GITHUB_SERVER_URL": emulator.url,
        "GITHUB_REPOSITORY": emulator.repository,
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": index,
    }
    options = {
        "--directory": folder / "workspace",
        "--workflows": folder / "workspace/.github/workflows" / workflow,
        "--eventpath": folder / "event.json",
        "--platform": "ubuntu-latest=-self-hosted",
        "--container-daemon-socket": "-",
        "--action-cache-path": folder / "cache",
        "--secret": f"GITHUB_TOKEN={emulator.token}",
        "--local-repository": f"your-org/shipledger@v1={folder / 'action'}",
    }
    command = [program("act"), event, "--no-cache-server", "--action-offline-mode"]
    command += [f"{name}={value}" for name, value in options.items()]
    command += [f"--env={name}={value}" for name, value in variables.items()]
    path = f"{Path(sys.base_prefix, 'bin')}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(folder), "ACT_DISABLE_VERSION_CHECK": "1"}
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    return {"code": ran.returncode, "log": ran.stdout + ran.stderr}


def main(folder):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder / "index")
    )
    Thread(target=server.serve_forever, daemon=True).start()
    with running() as emulator:
        run = partial(act, folder, emulator, f"http://127.0.0.1:{server.server_port}/")
        commit = emulator.commit(ledger(row("A1")))
        pull = emulator.pull_request({"till.py": "pass\n"}, "feature")
        pushed = {"ref": "refs/heads/main", "after": commit, "deleted": False}
        happened = {
            "no index": act(
                folder, emulator, f"{emulator.url}/none/", "shipledger-mirror.yml", "push", pushed
            ),
            "mirror": run("shipledger-mirror.yml", "push", pushed),
            "check": run("shipledger.yml", "pull_request", {"action": "opened", "pull_request": pull}),
            "release": run("shipledger-release.yml", "push", pushed | {"ref": "refs/tags/v1"}),
            "job": run("job.yml", "push", pushed),
            "issues": emulator.issues(),
            "comments": emulator.comments(pull["number"]),
        }
    print(json.dumps(happened))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
