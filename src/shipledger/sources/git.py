"""Files at a commit of a local repository."""

import subprocess
import weakref
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import IO

from shipledger.errors import CouldNotTell
from shipledger.source import LINK_MODE, Source, check_file, missing

# A repository's own settings must not make a read start a program.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C")


def git(root: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    try:
        run = subprocess.run([*_GIT, str(root), *arguments], input=stdin, capture_output=True)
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


def is_shallow(root: Path) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def merge_base(root: Path, commit: str) -> str:
    try:
        return git(root, "merge-base", commit, "HEAD").decode().strip()
    except CouldNotTell:
        raise CouldNotTell(
            "The base and HEAD share no commit here. In a shallow clone, run git fetch --unshallow."
        ) from None


class Blobs:
    """Reads blobs through one git process, which ends when this is dropped."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        command = [*_GIT, str(self._root), "cat-file", "--batch"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, process.communicate)
        assert process.stdin and process.stdout
        return process.stdin, process.stdout

    def read(self, blob: str) -> bytes:
        questions, answers = self._pipes
        questions.write(f"{blob}\n".encode())
        questions.flush()
        size = answers.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise CouldNotTell(
                f"git cannot read the object {blob} in {self._root}. Fetch it, or run git fsck."
            )
        data = answers.read(int(size))
        answers.read(1)
        return data


class GitCommit(Source):
    def __init__(self, root: Path, ref: str) -> None:
        self.root = root
        self.commit = resolve(root, ref)
        self._blobs = Blobs(root)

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
        return self._blobs.read(blob)

    def earlier(self, path: str) -> Iterator[Source]:
        log = git(self.root, "log", "--first-parent", "--format=%P", self.commit, "--", f":(literal){path}")
        for parents in log.decode().splitlines():
            if parents:
                yield GitCommit(self.root, parents.split()[0])
