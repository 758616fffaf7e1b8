"""Splits a ledger into the blocks that GitHub would show, each with its line.

Mistune decides where code fences and HTML begin and end. Its own tables and lists keep no line
numbers and give up on a ragged row, so rows, bullets and quotes have rules of their own here.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, NamedTuple

from mistune import BlockParser, BlockState

from shipledger.patterns import regex

DEEPEST = 20

_DELIMITER = regex(r"^ {0,3}(?=[ :-]*+\|)(?=[ |:]*+-)[ |:-]++$", re.M)
_UNINDENTED = regex(r"^ {0,3}\S", re.M)
_VERBATIM_TAGS = ("pre", "script", "style", "textarea")


class TooDeep(Exception):
    pass


class Block(NamedTuple):
    kind: str  # heading, rule, text, html, bullet, rest (of it), quote, conflict, code, comment, unclosed
    line: int
    text: str
    nested: bool = False


class _State(BlockState):
    """A paragraph keeps only where it starts and what it is: its text is cut from the source afterwards."""

    def add_paragraph(self, text: str) -> None:
        if not self.tokens or self.tokens[-1]["type"] != "paragraph":
            self.tokens.append({"type": "paragraph", "start": self.cursor, "is_code": True})
        paragraph = self.tokens[-1]
        paragraph["is_code"] &= not _UNINDENTED.search(text)
        paragraph["is_table"] = paragraph.get("is_table") or bool(_DELIMITER.search(text))

    def append_paragraph(self) -> int | None:
        """Asked of a lone HTML tag, which may interrupt a table or indented code, but not prose."""
        above = self.last_token()
        is_prose = above and above["type"] == "paragraph" and not above["is_table"] and not above["is_code"]
        return self.find_line_end() if is_prose else None


@cache
def _continuation(indent: int) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:[ \t]*\n)*+(?: {{{indent}}}| {{0,3}}\t).*\n)*+")


def _open_indent(state: BlockState) -> int:
    """The indent of a list item that an unindented line of its own paragraph has left open."""
    tokens = state.tokens
    last = tokens[-3:-1] if tokens and tokens[-1]["type"] == "gap" else tokens[-2:]
    if len(last) < 2 or last[1]["type"] != "paragraph" or "indent" not in last[0]:
        return 0
    item = state.src[last[0]["start"] + last[0].get("marker", 0) : last[1]["start"]]
    ends_in_prose = item.strip() and not (item.count("```") + item.count("~~~")) % 2
    return last[0]["indent"] if ends_in_prose else 0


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
        indent = _open_indent(state) if m.string[m.start()] == " " else 0
        if indent and (rest := _continuation(indent).match(m.string, m.start())) and rest[0]:
            state.tokens.append({"type": "rest", "start": m.start(), "indent": indent})
            return rest.end()
        end = super().parse_method(m, state)
        if len(state.tokens) > before:
            state.tokens[-1]["start"] = m.start()
        return end

    def _token(self, m: re.Match[str], state: BlockState) -> int:
        state.tokens.append({"type": m.lastgroup})
        return m.end()

    parse_gap = parse_heading = parse_conflict = parse_rule = parse_quote = _token

    def parse_raw_html(self, m: re.Match[str], state: BlockState) -> int | None:
        """GitHub ends these two kinds of HTML sooner than mistune, and shows the tables that follow."""
        opener = m[0].strip().lower()
        if opener != "<!--" and opener[1:] not in _VERBATIM_TAGS:
            return super().parse_raw_html(m, state)
        closer = r"-->" if opener == "<!--" else rf"(?i)</(?:{'|'.join(_VERBATIM_TAGS)})>"
        end = re.compile(closer).search(state.src, m.start())
        state.tokens.append({"type": "block_html"})
        return state.find_line_end_at(end.end()) if end else state.cursor_max

    def parse_rows(self, m: re.Match[str], state: BlockState) -> int:
        state.add_paragraph(m[0])
        return m.end()

    def parse_bullet(self, m: re.Match[str], state: BlockState) -> int:
        indent = max(len(m["marker"].expandtabs(4)), 2)
        rest = _continuation(indent).match(state.src, m.end())
        end = rest.end() if rest else m.end()
        state.tokens.append({"type": "bullet", "marker": len(m["marker"]), "indent": indent})
        return end


_PARSER = _Parser()
_QUOTE_MARK = regex(r"^ {0,3}> ?", re.M)
_COMMENT = regex(r"^[ \t]*<!(?=--)(?:--(?!-?>))?(?P<hidden>.*?)(?:(?P<closer>-->)|\Z)", re.M | re.S)
_ROW_LIKE = regex(r"^(?:[^|\n]*+\|){2}", re.M)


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
        if kind in ("bullet", "rest", "quote"):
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
    first = raw.index("\n") if "marker" in token else 0
    rest = re.sub(r"(?m)^ *+\t[ \t]*", lambda margin: margin[0].expandtabs(4), raw[first:])
    return raw[token.get("marker", 0) : first] + re.sub(rf"(?m)^ {{{token['indent']}}}", "", rest)


def _is_closed(token: dict[str, Any], raw: str) -> bool:
    return bool(raw.count("\n") > token["raw"].count("\n") + 1)


def _html(raw: str, line: int, nested: bool) -> Iterator[Block]:
    """HTML shows its text, though never as a table. Only a comment that begins a line hides any."""
    start = 0
    for comment in _COMMENT.finditer(raw):
        if (shown := raw[start : comment.start()]).strip():
            yield Block("html", line, shown, nested)
        line += shown.count("\n")
        yield Block("comment" if comment["closer"] else "unclosed", line, comment["hidden"], nested)
        line, start = line + comment[0].count("\n"), comment.end()
    if raw[start:].strip():
        yield Block("html", line, raw[start:], nested)
