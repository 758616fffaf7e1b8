"""Files at a commit of a local repository."""

import subprocess
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from shipledger.errors import CouldNotTell
from shipledger.source import LARGEST_FILE, LINK_MODE, Source, check_file, missing


def git(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    # A repository's own settings must not make a read start a program.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C", str(root)]
    try:
        run = subprocess.run([*command, *arguments], input=stdin, capture_output=True)
    except FileNotFoundError:
        raise CouldNotTell("git is not installed, and this needs it.") from None
    if run.returncode:
        problem = run.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise CouldNotTell(f"git {arguments[0]} failed in {root}: {problem}")
    return run.stdout


def records(output: bytes) -> list[str]:
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def resolve(root: Path, ref: str) -> str:
    try:
        return git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except CouldNotTell:
        raise CouldNotTell(
            f'"{ref}" is not a commit in {root}. Check the name, or fetch it if this is a shallow clone.'
        ) from None


def merge_base(root: Path, commit: str) -> str:
    try:
        return git(root, "merge-base", commit, "HEAD").decode().strip()
    except CouldNotTell:
        raise CouldNotTell(
            "The base and HEAD share no commit here. In a shallow clone, run git fetch --unshallow."
        ) from None


class GitCommit(Source):
    def __init__(self, root: Path, ref: str) -> None:
        self.root = root
        self.commit = resolve(root, ref)

    @cached_property
    def _tree(self) -> dict[str, list[str]]:
        """Mode, type, hash and size, by path."""
        listing = records(git(self.root, "ls-tree", "-r", "-l", "-z", self.commit))
        return {path: facts.split() for facts, _, path in (record.partition("\t") for record in listing)}

    @property
    def paths(self) -> Collection[str]:
        return self._tree.keys()

    def version(self, path: str) -> str:
        return self._tree[path][2] if path in self._tree else ""

    def read(self, path: str) -> bytes:
        if path not in self._tree or self._tree[path][1] != "blob":
            raise missing(path)
        mode, _, blob, size = self._tree[path]
        check_file(path, int(size), mode == LINK_MODE)
        return git(self.root, "cat-file", "blob", blob)

    def scan(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        files = [(path, self._tree[path]) for path in paths if path in self._tree]
        blobs = {
            path: blob
            for path, (mode, kind, blob, size) in files
            if kind == "blob" and mode != LINK_MODE and int(size) <= LARGEST_FILE
        }
        return zip(blobs, read_blobs(self.root, list(blobs.values())), strict=True)

    def earlier(self, path: str) -> Iterator[Source]:
        log = git(self.root, "log", "--first-parent", "--format=%P", self.commit, "--", f":(literal){path}")
        for parents in log.decode().splitlines():
            if parents:
                yield GitCommit(self.root, parents.split()[0])


def read_blobs(root: Path, hashes: list[str]) -> Iterator[bytes]:
    """Blobs in the order asked, a batch to each process."""
    for first in range(0, len(hashes), 2000):
        batch = hashes[first : first + 2000]
        output, start = git(root, "cat-file", "--batch", stdin="\n".join([*batch, ""]).encode()), 0
        for _ in batch:
            body = output.index(b"\n", start) + 1
            start = body + int(output[start:body].split()[-1]) + 1
            yield output[body : start - 1]
