"""Reading and judging on this machine, with no token."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shipledger.errors import CouldNotTell
from shipledger.formats import IGNORED_FILES
from shipledger.load import load, require_ledger
from shipledger.snapshot import Snapshot, side_by_side
from shipledger.sources.directory import Directory, git_root
from shipledger.sources.git import GitCommit


class Place(NamedTuple):
    root: Path
    files: tuple[str, ...] = ()  # Empty for the whole repository.


def places(paths: Sequence[Path]) -> list[Place]:
    """What the PATH arguments mean: a directory is a repository's root, and a file is a ledger in one."""
    here = Path.cwd()
    if not paths:
        return [Place(git_root(here) or here)]
    whole: list[Place] = []
    files: dict[Path, list[str]] = {}
    for path in paths:
        if path.is_dir():
            whole.append(Place(path.resolve()))
            continue
        file = path.parent.resolve() / path.name
        root = git_root(file.parent) or (here if file.is_relative_to(here) else file.parent)
        files.setdefault(root, []).append(file.relative_to(root).as_posix())
    return [*dict.fromkeys(whole), *(Place(root, tuple(names)) for root, names in files.items())]


def directory(root: Path) -> Directory:
    return Directory(root, IGNORED_FILES)


def read(place: Place, ref: str | None = None) -> Snapshot:
    source = GitCommit(place.root, ref) if ref else directory(place.root)
    return require_ledger(
        load(source, only=place.files), f"{place.root} at {ref}" if ref else str(place.root)
    )


def read_all(paths: Sequence[Path], ref: str | None = None) -> Snapshot:
    found = places(paths)
    if len(found) == 1:
        return read(found[0], ref)
    return side_by_side({_shown(place.root): read(place, ref) for place in _joined(found)})


def _joined(found: Sequence[Place]) -> list[Place]:
    """A file in a repository that is also named whole adds nothing."""
    whole = {place.root for place in found if not place.files}
    return [place for place in found if not place.files or place.root not in whole]


def _shown(root: Path) -> str:
    here = Path.cwd()
    return (root.relative_to(here) if root.is_relative_to(here) else root).as_posix()


def one_root(path: Path | None) -> Path:
    place = places([path] if path else [])[0]
    if place.files and not git_root(place.root):
        raise CouldNotTell(f"{path} is not a directory. Give the repository's root.")
    return place.root
