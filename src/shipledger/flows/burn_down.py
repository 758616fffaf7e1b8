"""The number of blockers over time, from the ledgers' history in git."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from shipledger.formats import IGNORED_FILES
from shipledger.load import load
from shipledger.model import Ledger
from shipledger.snapshot import Snapshot
from shipledger.source import Source, check_file, missing
from shipledger.sources.git import Blobs, git, records

MOST_POINTS = 60
# Each point costs one reading of the ledgers, so large ones get fewer.
_CHARACTERS_TO_READ = 3_000_000

Point = tuple[datetime, int]


class _Commit(NamedTuple):
    time: datetime
    changes: dict[str, str]  # Each file's new blob, or "" if it is no longer a file.


class _Blobs(Source):
    def __init__(self, hashes: Mapping[str, str], read_blob: Callable[[str], bytes]) -> None:
        self._hashes, self._read_blob = hashes, read_blob

    @property
    def paths(self) -> Collection[str]:
        return self._hashes.keys()

    def read(self, path: str) -> bytes:
        if path not in self._hashes:
            raise missing(path)
        data = self._read_blob(self._hashes[path])
        check_file(path, len(data), is_link=False)
        return data


def burn_down(
    root: Path, commit: str, snapshot: Snapshot, most: int | None, is_edited: bool = False
) -> list[Point]:
    """Blockers as today's configuration counts them, at evenly spread commits that changed a ledger."""
    gated = [ledger for path, ledger in snapshot.ledgers.items() if snapshot.gates(path)]
    commits = _commits(root, commit, gated) if gated and most != 0 else []
    if most is None:
        size = sum(len(text) for ledger in gated for text in ledger.files.values())
        most = max(2, min(MOST_POINTS, _CHARACTERS_TO_READ // (size + 1)))
        if most == 2 and is_edited:  # The working tree is the last point, and has been read already.
            commits = commits[:1]
    if not commits:
        return []

    read_blob = lru_cache(maxsize=2 * sum(len(ledger.files) for ledger in gated))(Blobs(root).read)
    only = () if snapshot.whole else list(snapshot.ledgers)
    points, earlier = [], list[Ledger]()
    for time, hashes in _sampled(commits, most):
        then = load(_Blobs(hashes, read_blob), snapshot.config, only, known=[*gated, *earlier])
        earlier = [ledger for path, ledger in then.ledgers.items() if ledger.files or path in hashes]
        counted = [ledger for ledger in earlier if then.gates(ledger.path)]
        # A version that cannot be read has no count. Zero would be a lie.
        if counted and not any(ledger.unreadable for ledger in counted):
            points.append((time, len(then.blockers)))
    return points


def _commits(root: Path, commit: str, ledgers: Sequence[Ledger]) -> list[_Commit]:
    own = {f":(literal){path}" for ledger in ledgers for path in (ledger.path, *ledger.files)}
    walk = ("--first-parent", "-m", "--root", "--reverse", "--no-follow", "--format=%ct")
    diff = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
    # The patterns also find a ledger in the folder that it was moved from.
    fields = iter(records(git(root, "log", *walk, *diff, commit, "--", *own, *IGNORED_FILES)))
    commits: list[_Commit] = []
    for field in map(str.strip, fields):
        if field.startswith(":"):
            _, mode, _, blob, _ = field.split()
            commits[-1].changes[next(fields)] = blob if mode.startswith("100") else ""
        elif field:
            commits.append(_Commit(datetime.fromtimestamp(int(field), UTC), {}))
    return commits


def _sampled(commits: Sequence[_Commit], most: int) -> Iterator[tuple[datetime, dict[str, str]]]:
    last = len(commits) - 1
    wanted = {last - round(step * last / max(most - 1, 1)) for step in range(min(most, 10_000))}
    hashes: dict[str, str] = {}
    for place, commit in enumerate(commits):
        hashes |= commit.changes
        if place in wanted:
            yield commit.time, {path: blob for path, blob in hashes.items() if blob}
