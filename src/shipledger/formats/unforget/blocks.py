"""Splits a ledger into the blocks that GitHub would show, each with its line.

Mistune decides where code fences and HTML begin and end. Its own tables and lists keep no line
numbers and give up on a ragged row, so rows, bullets and quotes have rules of their own here.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, NamedTuple

from mistune import BlockParser, BlockState

DEEPEST = 20


class TooDeep(Exception):
    pass


class Block(NamedTuple):
    kind: str  # heading, rule, text, html, bullet, conflict, code, comment or unclosed
    line: int
    text: str
    nested: bool = False


class _State(BlockState):
    def add_paragraph(self, text: str) -> None:
        super().add_paragraph(text)
        self.tokens[-1].setdefault("start", self.cursor)


@cache
def _continuation(indent: int) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:[ \t]*\n)*+(?: {{{indent}}}| {{0,3}}\t).*\n)*+")


class _Parser(BlockParser):
    SPECIFICATION: ClassVar[dict[str, str]] = {
        **{name: BlockParser.SPECIFICATION[name] for name in ("fenced_code", "raw_html")},
        "rows": r"(?:^ {0,3}\|.*\n)++",
        "gap": r"(?:^[ \t]*\n)++",
        "heading": r"^ {0,3}#{1,6}(?:[ \t].*)?\n",
        "conflict": r"^(?:<{7}|>{7}|\|{7})(?: .*)?\n",
        "rule": r"^ {0,3}(?:(?:-[ \t]*+){3,}+|(?:_[ \t]*+){3,}+|(?:\*[ \t]*+){3,}+)\n",
        "bullet": r"^(?P<marker> {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )|[ \t\xa0]|(?=\n))).*\n",
        "quote": r"(?:^ {0,3}>.*\n)++",
    }
    DEFAULT_RULES = (  # type: ignore[assignment]
        *("conflict", "rows", "gap", "rule", "bullet", "heading", "quote", "fenced_code", "raw_html"),
    )

    def parse_method(self, m: re.Match[str], state: BlockState) -> int | None:
        before = len(state.tokens)
        end = super().parse_method(m, state)
        if len(state.tokens) > before:
            state.tokens[-1]["start"] = m.start()
        return end

    def _token(self, m: re.Match[str], state: BlockState) -> int:
        state.tokens.append({"type": m.lastgroup})
        return m.end()

    parse_gap = parse_heading = parse_conflict = parse_rule = parse_quote = _token

    def parse_rows(self, m: re.Match[str], state: BlockState) -> int:
        state.add_paragraph(m[0])
        return m.end()

    def parse_bullet(self, m: re.Match[str], state: BlockState) -> int:
        indent = max(len(m["marker"].expandtabs(4)), 2)
        state.tokens.append({"type": "bullet", "marker": len(m["marker"]), "indent": indent})
        rest = _continuation(indent).match(state.src, m.end())
        return rest.end() if rest else m.end()


_PARSER = _Parser()
_QUOTE_MARK = re.compile(r"^ {0,3}> ?", re.M)
_ROW_LIKE = re.compile(r"^(?:[^|\n]*+\|){2}", re.M)


def blocks(text: str, line: int = 1, depth: int = 0) -> Iterator[Block]:
    """The blocks of a text that ends in a newline. What a bullet or quote holds follows it."""
    if depth > DEEPEST:
        raise TooDeep
    state = _State()
    state.process(text)
    _PARSER.parse(state)
    ends = [token["start"] for token in state.tokens[1:]] + [len(text)]
    nested = depth > 0
    for token, end in zip(state.tokens, ends, strict=False):
        kind, raw = token["type"], text[token["start"] : end]
        if kind in ("bullet", "quote"):
            if kind == "bullet":
                yield Block(kind, line, raw, nested)
            if "|" in raw and _ROW_LIKE.search(raw):
                yield from blocks(_contents(token, raw), line, depth + 1)
        elif kind == "block_code":
            yield Block("code" if _is_closed(token, raw) else "unclosed", line, raw, nested)
        elif kind == "block_html":
            yield from _html(raw, line, nested)
        elif kind != "gap":
            yield Block("text" if kind == "paragraph" else kind, line, raw, nested)
        line += raw.count("\n")


def _contents(token: dict[str, Any], raw: str) -> str:
    if token["type"] == "quote":
        return _QUOTE_MARK.sub("", raw)
    first, _, rest = raw[token["marker"] :].partition("\n")
    return first + "\n" + re.sub(rf"(?m)^(?: {{{token['indent']}}}| {{0,3}}\t)", "", rest)


def _is_closed(token: dict[str, Any], raw: str) -> bool:
    return bool(raw.count("\n") > token["raw"].count("\n") + 1)


def _html(raw: str, line: int, nested: bool) -> Iterator[Block]:
    """HTML shows its text, though never as a table. Only its comments hide anything."""
    while raw:
        shown, opener, rest = raw.partition("<!--")
        if shown.strip():
            yield Block("html", line, shown, nested)
        if not opener:
            return
        line += shown.count("\n")
        hidden, closer, raw = ("--" + rest).partition("-->")
        yield Block("comment" if closer else "unclosed", line, hidden[2:], nested)
        line += hidden.count("\n")
