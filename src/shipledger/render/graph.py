"""Entries and their dependencies as a Mermaid diagram."""

import re
from collections.abc import Sequence

from shipledger.markdown import plain
from shipledger.model import Entry
from shipledger.phrases import shorten

# GitHub does not draw much larger graphs.
MOST_NODES, MOST_EDGES = 100, 400


def mermaid(nodes: Sequence[Entry], edges: Sequence[tuple[str, str]]) -> str:
    """The whole graph or, if that is too large, what is left to do."""
    for drawn in (nodes, [entry for entry in nodes if entry.unresolved]):
        keys = {entry.id: f"n{place}" for place, entry in enumerate(drawn)}
        arrows = [f"  {keys[one]} --> {keys[then]}" for one, then in edges if one in keys and then in keys]
        if 0 < len(drawn) <= MOST_NODES and len(arrows) <= MOST_EDGES:
            boxes = [f'  {keys[entry.id]}["{_label(entry)}"]' for entry in drawn]
            return "\n".join(["```mermaid", "flowchart TD", *boxes, *arrows, "```"])
    return f"The graph of {len(nodes)} entries is too large to draw."


def _label(entry: Entry) -> str:
    text = shorten(f"{'' if entry.unresolved else '✓ '}{entry.id}: {plain(entry.title)}", 48)
    return re.sub(r"[^\w .,:✓…-]", lambda found: f"#{ord(found[0])};", text)
