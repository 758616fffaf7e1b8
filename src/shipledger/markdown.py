"""What a reader sees of a piece of inline markdown."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from shipledger.patterns import regex

if TYPE_CHECKING:
    from mistune import InlineParser

Token = dict[str, Any]

# Inline parsing is not linear on every input, so text past these limits is taken as it is typed.
LONGEST_PARSED, MOST_LINKS = 10_000, 100

_MARKUP = regex(r"[~<&\\\[]")
_ANY_MARKUP = regex(r"[~<&\\\[*_`]")
_ONLY_CODE_SPANS = regex(r"(?:[^~<\\\[\]*_`\n]++|`[^`\s]++`(?!`))*+")
_ONE_TILDE = regex(r"(?<![~\w])~([^\s~](?:[^~]*[^\s~])?)~(?![~\w])")
_STRIKE_TAG = regex(r"<(/?)(?:del|s|strike)\b", re.I)
_NOT_SAID = (
    r"(?ms)<!--(?:.*?-->|.*)|<(pre|code|blockquote)\b(?:.*?</\1>|.*)"
    r"|^[ \t]*(`{3,}+|~{3,}+)(?![^\n]*`)(?:.*?^[ \t]*\2[`~]*[ \t]*$|.*)|^ {0,3}>[^\n]*"
)
_BREAK_TAG = regex(r"<br\s*/?>", re.I)


def clean(text: str) -> str:
    """Drop what editors add on saving: a byte-order mark and carriage returns."""
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def said(text: str) -> str:
    """A comment or description without what it only shows: code samples, quotations and hidden hints."""
    return re.sub(_NOT_SAID, " ", clean(text))


@cache
def _parser() -> "InlineParser":
    import mistune

    return mistune.create_markdown(renderer=None, plugins=["strikethrough"]).inline


def is_parsable(text: str) -> bool:
    return len(text) <= LONGEST_PARSED and text.count("](") <= MOST_LINKS


def tokens(text: str) -> list[Token]:
    if not is_parsable(text):
        return [{"type": "text", "raw": text}]
    if _ONLY_CODE_SPANS.fullmatch(text):  # As nearly every Status cell is.
        parts = enumerate(text.split("`"))
        return [{"type": "codespan" if place % 2 else "text", "raw": part} for place, part in parts if part]
    return _parser()(text, {"ref_links": {}})


def is_break(token: Token) -> bool:
    return token["type"].endswith("break") or (
        token["type"] == "inline_html" and bool(_BREAK_TAG.fullmatch(token["raw"]))
    )


def live(text: str) -> str:
    """The text that still counts: no comments, tags or struck-through words. Emphasis marks may remain."""
    if not _MARKUP.search(text):
        return text
    return "".join(_live_parts(tokens(_ONE_TILDE.sub(r"~~\1~~", text))))


def plain(text: str) -> str:
    """The words alone, on one line."""
    if _ANY_MARKUP.search(text):
        text = "".join(_live_parts(tokens(text), keep_tags=True))
    return " ".join(text.split())


def _live_parts(parsed: list[Token], keep_tags: bool = False) -> Iterator[str]:
    struck = False
    for token in parsed:
        kind = token["type"]
        if is_break(token):
            yield "\n" if kind != "inline_html" else " "
        elif kind == "inline_html":
            if tag := _STRIKE_TAG.match(token["raw"]):
                struck = not tag[1]
            elif keep_tags and not token["raw"].startswith("<!--"):
                yield token["raw"]
        elif struck or kind == "strikethrough":
            continue
        elif kind == "codespan":
            yield token["raw"] if keep_tags else f"`{token['raw']}`"
        elif "children" in token:
            yield from _live_parts(token["children"], keep_tags)
        else:
            yield html.unescape(token["raw"])
