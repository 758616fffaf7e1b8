"""Entries and their dependencies as a Mermaid diagram."""

import re
from collections.abc import Sequence

from shipledger.markdown import plain
from shipledger.model import Entry
from shipledger.phrases import shorten

# GitHub does not draw much larger graphs.
MOST_NODES, MOST_EDGES = 100, 400


def mermaid(nodes: Sequence[Entry], edges: Sequence[tuple[str, str]]) -> str:
    if len(nodes) > MOST_NODES or len(edges) > MOST_EDGES:
        return f"The graph of {len(nodes)} entries is too large to draw."
    keys = {entry.id: f"n{place}" for place, entry in enumerate(nodes)}
    lines = [f'  {keys[entry.id]}["{_label(entry)}"]' for entry in nodes]
    lines += [f"  {keys[first]} --> {keys[then]}" for first, then in edges if first in keys and then in keys]
    return "\n".join(["```mermaid", "flowchart TD", *lines, "```"])


def _label(entry: Entry) -> str:
    text = shorten(f"{'' if entry.unresolved else '✓ '}{entry.id}: {plain(entry.title)}", 48)
    return re.sub(r"[^\w .,:✓…-]", lambda found: f"#{ord(found[0])};", text)
