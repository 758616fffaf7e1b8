"""The command that starts the GitHub App. The App's packages are imported only when it runs."""

import os
from importlib.util import find_spec

import click

from shipledger.errors import CouldNotTell
from shipledger.phrases import listed

_SERVER_EXTRA = ("cachetools", "dbos", "flask", "gunicorn", "prometheus_client")


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, help="Its port.")
@click.option(
    "--role",
    type=click.Choice(["all", "web", "worker"]),
    default="all",
    show_default=True,
    help="Take deliveries (web), run jobs (worker), or both.",
)
def serve_command(host: str, port: int, role: str) -> None:
    """Run the GitHub App. With no credentials, offer a page that registers one."""
    if missing := [name for name in _SERVER_EXTRA if not find_spec(name)]:
        raise CouldNotTell(
            f"The App needs the `server` extra, and this installation lacks {listed(missing)}. "
            "In shipledger's source folder, run: pip install '.[server]'"
        )
    if os.name != "posix":
        raise CouldNotTell("The App runs on Linux and macOS. Elsewhere, use its container image.")
    from shipledger_app.server import serve

    serve(host, port, role)
