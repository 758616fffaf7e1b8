"""A read-only view of a repository's files at one version. The real ones are in `sources`."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from shipledger.errors import Unreadable

LARGEST_FILE = 20 * 1024 * 1024
LINK_MODE = "120000"
# Other people's files do not gate our release.
VENDORED = ("/node_modules/", "/vendor/", "/third_party/", "/.venv/")
# Known by name not to be text, so a search need not fetch them.
_BINARY = frozenset(
    """7z a avif bin bmp class dll dylib eot exe fbx gif gz ico jar jpeg jpg mov mp3 mp4 o ogg otf pdf png psd
    pyc so tar tgz tiff ttf wasm wav webm webp woff woff2 xz zip""".split()  # noqa: SIM905
)


class Oversized(Unreadable):
    pass


class Source(ABC):
    @property
    @abstractmethod
    def paths(self) -> Collection[str]:
        """Every file, relative to the root, with forward slashes."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """The file's bytes. Raises `Unreadable` if it is missing, a link or too large."""

    def exists(self, path: str) -> bool:
        return path in self.paths

    def folder(self, folder: str) -> list[str]:
        """The files directly inside a folder; "" is the root."""
        return self._folders.get(folder, [])

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        return folders

    def version(self, path: str) -> str:
        """Git's hash of the file, or "" if it is absent."""
        return blob_hash(self.read(path)) if self.exists(path) else ""

    def text(self, path: str) -> str:
        try:
            return self.read(path).decode("utf-8")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Unreadable(path, f"is not UTF-8 text (line {line}); save it as UTF-8", line) from None

    def expect(self, paths: Iterable[str]) -> None:  # noqa: B027
        """These files are about to be read, which may be cheaper all at once."""

    def scan(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Many files at the least cost, in any order, without those that cannot be read."""
        for path in paths:
            try:
                yield path, self.read(path)
            except Unreadable:
                continue

    def search(self, needle: bytes) -> Mapping[str, bytes]:
        """The repository's own text files that hold these bytes. Each source is searched once."""
        if needle not in self._searches:
            self._searches[needle] = dict(sorted(self._search(needle)))
        return self._searches[needle]

    @cached_property
    def _searches(self) -> dict[bytes, dict[str, bytes]]:
        return {}

    def _search(self, needle: bytes) -> Iterator[tuple[str, bytes]]:
        return _holding(self, self.paths, needle)

    def earlier(self, path: str) -> Iterator["Source"]:
        """The repository just before each change to a file, newest first, as far as history is at hand."""
        return iter(())


class Texts(Source):
    """Files held in memory."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts

    @property
    def paths(self) -> Collection[str]:
        return self._texts.keys()

    def read(self, path: str) -> bytes:
        if path not in self._texts:
            raise missing(path)
        return self._texts[path].encode()


class Overlay(Source):
    """`under`, with the `changed` paths as `over` has them. `over` is touched only for those."""

    def __init__(self, under: Source, over: Source, changed: Mapping[str, bool]) -> None:
        self._under, self._over = under, over
        self._changed = changed  # Whether each path exists afterwards.

    @cached_property
    def paths(self) -> Collection[str]:
        kept = {path for path in self._under.paths if path not in self._changed}
        return kept | {path for path, exists in self._changed.items() if exists}

    def exists(self, path: str) -> bool:
        return self._changed[path] if path in self._changed else self._under.exists(path)

    def _holder(self, path: str) -> Source:
        return self._over if path in self._changed else self._under

    def read(self, path: str) -> bytes:
        return self._holder(path).read(path)

    def version(self, path: str) -> str:
        return self._holder(path).version(path)

    def scan(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        wanted = list(paths)
        yield from self._under.scan(path for path in wanted if path not in self._changed)
        yield from self._over.scan(path for path in wanted if self._changed.get(path))

    def expect(self, paths: Iterable[str]) -> None:
        self._over.expect(path for path in paths if self._changed.get(path))

    def _search(self, needle: bytes) -> Iterator[tuple[str, bytes]]:
        yield from (file for file in self._under.search(needle).items() if file[0] not in self._changed)
        yield from _holding(self._over, (path for path, exists in self._changed.items() if exists), needle)


def _holding(source: Source, paths: Iterable[str], needle: bytes) -> Iterator[tuple[str, bytes]]:
    wanted = [path for path in unvendored(paths) if path.rpartition(".")[2].lower() not in _BINARY]
    # As for git, a file is binary if it has a NUL near its start.
    return (file for file in source.scan(wanted) if needle in file[1] and b"\0" not in file[1][:8000])


def unvendored(paths: Iterable[str]) -> list[str]:
    listed = list(paths)
    joined = "/" + "\n/".join(listed)
    for name in VENDORED:
        if name in joined:
            listed = [path for path in listed if name not in f"/{path}"]
    return listed


def with_texts(source: Source, texts: Mapping[str, str]) -> Source:
    return Overlay(source, Texts(texts), dict.fromkeys(texts, True))


def differences(one: Source, other: Source) -> dict[str, tuple[bool, bool]]:
    """Each path that differs, and whether it exists on either side."""
    versions = ((path, one.version(path), other.version(path)) for path in {*one.paths, *other.paths})
    return {path: (bool(old), bool(new)) for path, old, new in versions if old != new}


def blob_hash(data: bytes) -> str:
    from hashlib import sha1

    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def inside(path: str, folder: str = "") -> str | None:
    """A path that a file gives, made relative to the root, or None if it leaves the repository."""
    path = path.replace("\\", "/")
    joined = posixpath.normpath(posixpath.join(folder, path))
    leaves = joined.startswith(("/", "~")) or joined.split("/")[0] == ".." or path[1:3] == ":/"
    return None if leaves or "\0" in path or ".git" in joined.lower().split("/") else joined


def missing(path: str) -> Unreadable:
    return Unreadable(path, "does not exist")


def check_file(path: str, size: int, is_link: bool) -> None:
    if is_link:
        raise Unreadable(path, "is a symbolic link, and links are never followed; use the file itself")
    if size > LARGEST_FILE:
        raise Oversized(path, f"is over the limit of {LARGEST_FILE // 2**20} MB a file")
