"""Follows the README's two routes to a gate, under `act`. Start it in a loopback-only namespace.

python -m tests.e2e.readme_routes FOLDER: FOLDER holds `index` and `action`. It prints what happened.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from shipledger.policy.workflows import PLACEHOLDER
from tests.e2e.emulator import running
from tests.e2e.programs import ROOT
from tests.e2e.under_act import act
from tests.ledgers import DONE, commit, git, ledger, row, write

README = (ROOT / "README.md").read_text("utf-8")
OUR_COPY = "acme/shipledger@v1"


def block(language, containing):
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", README)
    return next(text for text in blocks if containing in text).replace(PLACEHOLDER, OUR_COPY)


def typed(root, line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(root.parent)}
    ran = subprocess.run(
        ["sh", "-c", line], cwd=root, env=environment, input="", capture_output=True, text=True
    )
    return {"line": line, "code": ran.returncode, "log": ran.stdout + ran.stderr}


def by_pasting(root):
    path = re.search(r"paste this into\s`(.*?)`", README)[1]
    commit(root, {path: block("yaml", "jobs:"), "UNFORGET.md": ledger(row("S1"))})
    write(root, ledger(row("S1", status=DONE)))
    return [typed(root, "shipledger doctor")]


def by_init(root):
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    git(root, "config", "user.name", "Tests")
    git(root, "config", "user.email", "tests@example.invalid")
    return [typed(root, line) for line in block("sh", "shipledger init").splitlines()]


def on_github(folder, root, index, mirror):
    """What is committed in `root` becomes main. Its working tree resolves the blocker."""
    files = {path: git(root, "show", f"HEAD:{path}") + "\n" for path in git(root, "ls-files").splitlines()}
    shutil.rmtree(folder / "workspace", ignore_errors=True)
    commit(folder / "workspace", {path: text.replace(OUR_COPY, PLACEHOLDER) for path, text in files.items()})
    with running() as emulator:
        run = partial(act, folder, emulator, index)

        def check(change, branch):
            pull = emulator.pull_request(change, branch)
            return run("shipledger.yml", "pull_request", {"action": "opened", "pull_request": pull})

        pushed = {"ref": "refs/heads/main", "after": emulator.commit(files), "deleted": False}
        return {
            "mirror": run(mirror, "push", pushed),
            "issues": [issue["title"] for issue in emulator.issues()],
            "unrelated": check({"till.py": "pass\n"}, "unrelated"),
            "resolving": check((root / "UNFORGET.md").read_text("utf-8"), "resolving"),
        }


def main(folder):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    handler = partial(SimpleHTTPRequestHandler, directory=folder / "index")
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    Thread(target=server.serve_forever, daemon=True).start()
    index, happened = f"http://127.0.0.1:{server.server_port}/", {}
    for route, mirror in (by_pasting, "shipledger.yml"), (by_init, "shipledger-mirror.yml"):
        root = folder / route.__name__
        happened[route.__name__] = {"typed": route(root), **on_github(folder, root, index, mirror)}
    print(json.dumps(happened))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
