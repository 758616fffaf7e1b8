"""Files in a directory on this machine."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from shipledger.errors import Unreadable
from shipledger.source import Source, blob_hash, check_file, inside, missing
from shipledger.sources.git import GitCommit, git, records

_NOT_CONTENT = {".git", ".venv", "node_modules", "__pycache__"}


def git_root(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


class Directory(Source):
    """In a git work tree, ignored files are left out, except those that match `even_ignored`."""

    def __init__(self, root: Path, even_ignored: Iterable[str] = ()) -> None:
        self.root = root
        self.is_git = (root / ".git").exists()
        self._even_ignored = [f"--exclude=!{pattern}" for pattern in even_ignored]
        self._real_folders = {"": True}

    @cached_property
    def paths(self) -> Collection[str]:
        if not self.is_git:
            return set(self._walk())
        deleted = {record[2:] for record in self._tagged if record[0] == "R"}
        return {record[2:] for record in self._tagged if not record.endswith("/")} - deleted

    @cached_property
    def _tagged(self) -> list[str]:
        listing = ("ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard")
        return records(git(self.root, *listing, *self._even_ignored))

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _NOT_CONTENT]
            prefix = Path(folder).relative_to(self.root).as_posix()
            yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)

    def exists(self, path: str) -> bool:
        file = self.root / path
        return inside(path) is not None and os.path.lexists(file) and not os.path.isdir(file)  # noqa: PTH112

    def folder(self, folder: str) -> list[str]:
        # Listed directly, so that naming one file never walks the tree around it.
        if not self._is_real(folder) or not (self.root / folder).is_dir():
            return []
        prefix = f"{folder}/" if folder else ""
        with os.scandir(self.root / folder) as items:
            return sorted(prefix + item.name for item in items if not item.is_dir())

    def _is_real(self, folder: str) -> bool:
        """Whether a folder is reached without following a link."""
        if folder not in self._real_folders:
            self._real_folders[folder] = (
                self._is_real(folder.rpartition("/")[0]) and not (self.root / folder).is_symlink()
            )
        return self._real_folders[folder]

    def read(self, path: str) -> bytes:
        if inside(path) is None:
            raise Unreadable(path, "is outside the repository")
        file = f"{self.root}/{path}"  # Over thousands of files, pathlib costs more than the reading.
        try:
            facts = os.lstat(file)
            is_link = stat.S_ISLNK(facts.st_mode) or not self._is_real(path.rpartition("/")[0])
            check_file(path, facts.st_size, is_link)
            if not stat.S_ISREG(facts.st_mode):
                raise Unreadable(path, "is not a file")
            with open(file, "rb", buffering=0) as opened:  # noqa: PTH123
                return opened.readall()
        except FileNotFoundError:
            raise missing(path) from None
        except OSError as error:
            raise Unreadable(path, f"cannot be read: {error.strerror}") from None

    def version(self, path: str) -> str:
        if not self.exists(path):
            return ""
        file = self.root / path
        if file.is_symlink():
            return blob_hash(os.fsencode(file.readlink()))
        try:
            return blob_hash(self.read(path))
        except Unreadable:
            return f"unread, {file.lstat().st_size} bytes"

    def changes_since(self, commit: GitCommit) -> dict[str, tuple[bool, bool]]:
        """As `differences`, but git answers from its index and honours line-end conversion."""
        diff = ("diff", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--relative", "-z")
        edited = records(git(self.root, *diff, commit.commit))
        added = (path for path in self.paths if not commit.exists(path))
        # A file that git has stopped tracking, and now ignores, is deleted for everyone else.
        untracked = {record[2:] for record in self._tagged if record[0] == "?"}.intersection(edited)
        dropped = untracked.difference(Directory(self.root).paths) if untracked else ()
        return {
            path: (commit.exists(path), path in self.paths and path not in dropped)
            for path in (*edited, *added)
        }

    def earlier(self, path: str) -> Iterator[Source]:
        if self.is_git:
            head = GitCommit(self.root, "HEAD")
            yield head
            yield from head.earlier(path)
