"""Finds and starts the programs that end-to-end tests need."""

import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LOOPBACK_ONLY = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def program(name):
    """Its full path. A missing program fails the test, since a skip would look like a pass."""
    places = [str(Path(sys.executable).parent), str(ROOT / ".tools/bin"), os.environ["PATH"]]
    return shutil.which(name, path=os.pathsep.join(places)) or pytest.fail(
        f"{name} is missing: run .ci/install-tools"
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
