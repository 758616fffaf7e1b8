"""Rows that a fence or a comment hides by a slip, as opposed to a sample that is hidden on purpose."""

import re
from collections.abc import Iterator, Sequence

from shipledger.formats.unforget.blocks import Block
from shipledger.formats.unforget.line_shapes import cells_of, looks_like_row


def swallowed(hidden: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """The line of each such fence or comment, and what is wrong with it."""
    # A missing closer makes each later fence's opener a closer, and leaves the last one open.
    is_out_of_step = any(block.kind == "unclosed" and not block.nested for block in hidden)
    for block in hidden:
        if block.kind == "unclosed":
            if _holds_rows(block):
                yield block.line, "is never closed, which hides the rows below"
        elif (
            "\n#" in block.text
            and ((is_out_of_step and block.kind == "code") or _opens_again(block))
            and _holds_rows(block)
        ):
            yield block.line, "runs on into the next one, which hides the rows between them"


def _holds_rows(block: Block) -> bool:
    return any(looks_like_row(cells_of(line)) for line in block.text.split("\n") if "|" in line)


def _opens_again(block: Block) -> bool:
    if block.kind == "comment":
        return "\n<!--" in block.text
    fence = re.findall(r"`+|~+", block.text[:200])[0]
    return bool(re.search(rf"\n {{0,3}}{fence}[`~]*+ ?\w", block.text))
