"""Builds the Dockerfile with buildah, on a Debian base made here, and runs it with no network."""

import json
import shlex
import subprocess
import sys
from functools import partial

import pytest
import yaml

from shipledger.cli.serving import serve_command
from tests.e2e.programs import LOOPBACK_ONLY, ROOT, program

pytestmark = pytest.mark.e2e

run = partial(subprocess.check_output, text=True, timeout=900)

VISIT = """
import re, urllib.request
link = re.search(r'http://\\S+token=[\\w-]+', open('/tmp/log').read())[0]
print(urllib.request.urlopen(link).read().decode())
"""


@pytest.fixture
def buildah(tmp_path):
    storage = ["--storage-driver", "vfs", "--root", tmp_path / "images", "--runroot", tmp_path / "run"]
    command = [*LOOPBACK_ONLY, program("buildah"), *storage]
    yield lambda *arguments: run([*command, *arguments]).strip()
    run([*command, "rm", "--all"])
    run([*command, "rmi", "--all", "--force"])


def build(buildah, folder):
    packages = "--include=python3,python3-venv,ca-certificates"
    run([program("debootstrap"), "--variant=minbase", packages, "bookworm", folder / "base"])
    base = buildah("from", "scratch")
    buildah("add", base, folder / "base", "/")
    buildah("commit", "--rm", base, "localhost/base")
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    for name in ("build", "server"):
        run(
            [
                *download,
                "--python-version=3.11",
                "-d",
                folder / "wheels",
                "-r",
                ROOT / f"requirements/{name}.txt",
            ]
        )
    (folder / "pip.conf").write_text("[global]\nno-index = true\nfind-links = /wheels\n")
    buildah(
        *(
            "build",
            "--format=docker",
            "--isolation=chroot",
            "--pull-never",
            "--build-arg=BASE=localhost/base",
        ),
        *(f"--volume={folder}/wheels:/wheels:ro", f"--volume={folder}/pip.conf:/etc/pip.conf:ro"),
        *("--tag=localhost/shipledger", ROOT),
    )


def test_the_image_serves_as_its_own_user_and_stops_cleanly(buildah, tmp_path):
    build(buildah, tmp_path)
    config = json.loads(buildah("inspect", "--type=image", "localhost/shipledger"))["Docker"]["config"]
    assert list(config["Volumes"]) == ["/data"]
    healthy = shlex.join(config["Healthcheck"]["Test"][1:])
    script = f"""
        if {healthy} 2>/dev/null; then exit 9; fi
        GITHUB_API_URL=http://127.0.0.1:9 {shlex.join(config["Entrypoint"])} 2>/tmp/log &
        until {healthy} 2>/dev/null; do kill -0 $! || {{ cat /tmp/log >&2; exit 8; }}; sleep 0.5; done
        python -c {shlex.quote(VISIT)}
        stat -c '%u %a' /data/jobs.sqlite
        kill $! && wait $!
    """
    container = buildah("from", "--pull-never", "localhost/shipledger")
    output = buildah("run", "--isolation=chroot", container, "--", "sh", "-ec", script)
    assert "Register your GitHub App" in output
    assert output.endswith("10001 600")


def test_the_compose_file_gives_serve_options_that_it_takes():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    roles = [
        serve_command.make_context("serve", services[name]["command"]).params["role"]
        for name in ("web", "worker")
    ]
    assert (roles, services["worker"]["deploy"]["replicas"]) == (["web", "worker"], 2)
