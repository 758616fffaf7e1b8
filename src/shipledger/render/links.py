"""Addresses on GitHub, always under the configured server."""

from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import quote


class Links(NamedTuple):
    repository_url: str
    ref: str
    head: str = ""  # For a pull request: where the `changed` files are, while the rest are at `ref`.
    changed: Collection[str] = ()

    def line(self, path: str, line: int, at_base: bool = False) -> str:
        ref = self.head if path in self.changed and not at_base else self.ref
        return f"{self.repository_url}/blob/{quote(ref)}/{quote(path, errors='replace')}?plain=1#L{line}"

    def issue(self, number: int) -> str:
        return f"{self.repository_url}/issues/{number}"
