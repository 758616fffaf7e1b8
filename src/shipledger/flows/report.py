"""Gathers what the board shows: the strict gate's verdict, the commit, and the history behind it."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from shipledger.errors import CouldNotTell
from shipledger.flows.burn_down import burn_down
from shipledger.policy.gate import Judgement
from shipledger.render.board import Origin
from shipledger.render.links import Links
from shipledger.snapshot import Snapshot
from shipledger.sources.git import git, is_shallow, resolve


def origin(
    root: Path, ref: str | None, judgement: Judgement, points: int | None, environment: Mapping[str, str]
) -> Origin:
    name = environment.get("GITHUB_REPOSITORY", "")
    known = Origin(name or root.name, datetime.now(UTC))
    snapshot = judgement.snapshot
    try:
        commit = resolve(root, ref or "HEAD")
    except CouldNotTell:
        return known
    if not snapshot:
        return known._replace(commit=commit)
    is_edited = not ref and _is_edited(root, snapshot)
    history = [] if snapshot.unreadable else burn_down(root, commit, snapshot, points, is_edited)
    if history and not ref:
        history.append((known.made, len(snapshot.blockers)))
    server = environment.get("GITHUB_SERVER_URL", "").rstrip("/")
    is_online = name and server.startswith(("https://", "http://")) and (root / ".git").exists()
    return known._replace(
        commit=commit,
        is_edited=is_edited,
        is_shallow=is_shallow(root),
        history=history,
        links=Links(f"{server}/{name}", commit) if is_online and not is_edited else None,
    )


def _is_edited(root: Path, snapshot: Snapshot) -> bool:
    paths = [f":(literal){path}" for ledger in snapshot.ledgers.values() for path in ledger.files]
    status = ("--no-optional-locks", "status", "--porcelain", "--ignored", "--untracked-files=normal")
    return bool(paths and git(root, *status, "--", *paths))
