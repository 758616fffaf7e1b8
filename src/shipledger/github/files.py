"""Files at a commit on GitHub, read by hash: that is exact, and avoids the caps on diffs and contents."""

import base64
import tarfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from urllib3.exceptions import HTTPError

from shipledger.errors import Missing, Unavailable
from shipledger.github.repository import Repository
from shipledger.source import LARGEST_FILE, LINK_MODE, Source, blob_hash, check_file, differences, missing

_COMPARE_CAP = 300
# A few files are read singly, and many from one archive. In between, a request costs about a megabyte.
_FEW, _MANY = 6, 50


class Blob(NamedTuple):
    sha: str
    size: int = 0
    mode: str = "100644"


class GitHubCommit(Source):
    def __init__(self, repository: Repository, commit: str, known: Mapping[str, Blob] | None = None) -> None:
        """`known` holds files whose hashes are already at hand, which may save listing the tree."""
        self.repository = repository
        self.commit = commit
        self._known = known or {}

    @cached_property
    def tree(self) -> dict[str, Blob]:
        cache, key = self.repository.client.cache, f"tree {self.repository.name} {self.commit}"
        tree: dict[str, Blob] | None = None if cache is None else cache.get(key)
        if tree is None:
            tree = dict(self._walk(self.commit, ""))
            if cache is not None:
                cache[key] = tree
        return tree

    def _walk(self, tree: str, prefix: str) -> Iterator[tuple[str, Blob]]:
        listing = self.repository.get(f"/git/trees/{tree}", recursive=1)
        is_cut = listing.get("truncated")
        if is_cut:
            listing = self.repository.get(f"/git/trees/{tree}")
            if listing.get("truncated"):
                raise Missing(f"The folder /{prefix} has more files than GitHub will list.")
        for item in listing["tree"]:
            if item["type"] != "tree":
                yield (
                    prefix + item["path"],
                    Blob(item["sha"], item.get("size", 0), item.get("mode", "100644")),
                )
            elif is_cut:
                yield from self._walk(item["sha"], f"{prefix}{item['path']}/")

    @property
    def paths(self) -> Collection[str]:
        return self.tree.keys()

    def _blob(self, path: str) -> Blob | None:
        return self._known.get(path) or self.tree.get(path)

    def exists(self, path: str) -> bool:
        return self._blob(path) is not None

    def version(self, path: str) -> str:
        return blob.sha if (blob := self._blob(path)) else ""

    def _cached(self, sha: str) -> bytes | None:
        cache = self.repository.client.cache
        data: bytes | None = self.repository.blobs.get(sha)
        return cache.get(f"blob {sha}") if data is None and cache is not None else data

    def read(self, path: str) -> bytes:
        blob = self._blob(path)
        if not blob or blob.mode == "160000":
            raise missing(path)
        check_file(path, blob.size, blob.mode == LINK_MODE)
        data = self._cached(blob.sha)
        if data is None:
            answer = self.repository.get(f"/git/blobs/{blob.sha}")
            is_encoded = answer.get("encoding") == "base64"
            data = base64.b64decode(answer["content"]) if is_encoded else answer["content"].encode()
            self.repository.blobs[blob.sha] = data
            if self.repository.client.cache is not None:
                self.repository.client.cache[f"blob {blob.sha}"] = data
        check_file(path, len(data), is_link=False)
        return data

    def expect(self, paths: Iterable[str]) -> None:
        wanted = {
            path: blob.sha
            for path in paths
            if (blob := self._blob(path)) and blob.mode.startswith("100") and blob.size <= LARGEST_FILE
            if self._cached(blob.sha) is None
        }
        requests = len(set(wanted.values()))
        if requests > _FEW and (
            requests > _MANY or requests > sum(one.size for one in self.tree.values()) / 2**20
        ):
            with suppress(Missing):
                self._fetch_archive(wanted)

    def scan(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        wanted = list(paths)
        self.expect(wanted)
        return super().scan(wanted)

    def _fetch_archive(self, paths: Collection[str]) -> None:
        """Filed by hash, so a file that the archive rewrites or leaves out is still read singly."""
        response = self.repository.client.download(f"{self.repository.path}/tarball/{self.commit}")
        try:
            with response, tarfile.open(fileobj=response.raw, mode="r|*") as archive:
                for member in archive:
                    is_wanted = member.name.partition("/")[2] in paths and member.size <= LARGEST_FILE
                    if is_wanted and member.isfile() and (file := archive.extractfile(member)):
                        data = file.read()
                        self.repository.blobs[blob_hash(data)] = data
        except (tarfile.TarError, HTTPError, OSError, EOFError):
            raise Unavailable("The download of the repository's files broke off.") from None

    def earlier(self, path: str) -> Iterator[Source]:
        return (before for before, _ in self.changes(path))

    def changes(self, path: str) -> Iterator[tuple[Source, Source]]:
        """The repository before and after each change to a path, newest first."""
        repository = self.repository
        for commit in repository.client.items(f"{repository.path}/commits", sha=self.commit, path=path):
            if parents := commit.get("parents"):
                yield GitHubCommit(repository, parents[0]["sha"]), GitHubCommit(repository, commit["sha"])


class Difference(NamedTuple):
    base: GitHubCommit
    fork: GitHubCommit  # The merge base.
    head: GitHubCommit
    changed: dict[str, tuple[bool, bool]]  # Whether each path exists at the fork, and at the head.


def compare(repository: Repository, base: str, head: str) -> Difference:
    answer = repository.get(f"/compare/{quote(base)}...{head}", per_page=1)  # Pages only the commits.
    base_commit, fork_commit = answer["base_commit"]["sha"], answer["merge_base_commit"]["sha"]
    files: list[dict[str, Any]] = answer.get("files") or []
    known = {
        file["filename"]: Blob(file["sha"])
        for file in files
        if file["status"] != "removed" and file.get("sha")
    }
    at_base = GitHubCommit(repository, base_commit)
    fork = at_base if fork_commit == base_commit else GitHubCommit(repository, fork_commit)
    at_head = GitHubCommit(repository, head, known)
    if not 0 < len(files) < _COMPARE_CAP:
        return Difference(at_base, fork, at_head, differences(fork, at_head))
    changed = {file["previous_filename"]: (True, False) for file in files if file["status"] == "renamed"}
    for file in files:
        existed = file["status"] not in ("added", "renamed", "copied") or file["filename"] in changed
        changed[file["filename"]] = (existed, file["status"] != "removed")
    return Difference(at_base, fork, at_head, changed)
