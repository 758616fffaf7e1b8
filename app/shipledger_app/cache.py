"""One bounded memory of ETags, trees and blobs, in which no installation can see another's."""

import sys
import threading
from collections.abc import Iterator, MutableMapping
from typing import Any

from cachetools import LRUCache

MOST_BYTES = 16 * 2**20
_ENTRY_BYTES = 400  # The key, and the cache's own bookkeeping.
_TREE_ITEM_BYTES = 350


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return len(value) * _TREE_ITEM_BYTES
    return sum(map(_size, value)) if isinstance(value, tuple | list) else sys.getsizeof(value)


class Cache:
    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self.lock = threading.Lock()
        self.entries: LRUCache[tuple[int, str], Any] = LRUCache(
            most_bytes, lambda value: _ENTRY_BYTES + _size(value)
        )

    def of(self, installation: int) -> MutableMapping[str, Any]:
        return _Share(self, installation)


class _Share(MutableMapping[str, Any]):
    def __init__(self, cache: Cache, installation: int) -> None:
        self._lock, self._entries, self._installation = cache.lock, cache.entries, installation

    def __getitem__(self, key: str) -> Any:
        with self._lock:
            return self._entries[self._installation, key]

    def __setitem__(self, key: str, value: Any) -> None:
        with self._lock:
            # One huge tree must not push everything else out.
            if self._entries.getsizeof(value) <= self._entries.maxsize / 2:
                self._entries[self._installation, key] = value
            else:
                self._entries.pop((self._installation, key), None)

    def __delitem__(self, key: str) -> None:
        with self._lock:
            del self._entries[self._installation, key]

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            return iter([key for owner, key in self._entries if owner == self._installation])

    def __len__(self) -> int:
        return sum(1 for _ in self)
