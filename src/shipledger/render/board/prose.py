"""Ledger text as HTML. It keeps its emphasis, code and web links, and can neither run nor fetch."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from html import unescape
from textwrap import dedent
from typing import Any

from markupsafe import Markup, escape
from mistune import BlockState, HTMLRenderer, Markdown, create_markdown

from shipledger.markdown import LONGEST_PARSED, is_break, tokens
from shipledger.render.inert import printable

_MARKUP = re.compile(r"[*_`~<&\\\[]")


class _Renderer(HTMLRenderer):
    def text(self, text: str) -> str:
        return super().text(unescape(text))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        # A relative link would lead nowhere from wherever the page is published.
        if not url.lower().startswith(("https://", "http://")):
            return text
        return f'<a href="{self.safe_url(url)}" rel="noopener noreferrer">{text}</a>'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(text or "image", url)

    def inline_html(self, html: str) -> str:
        if is_break({"type": "inline_html", "raw": html}):
            return "<br>"
        return "" if html.startswith("<!--") else str(escape(html))

    def block_html(self, html: str) -> str:
        return self.paragraph(inline(html))

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        return self.paragraph(self.strong(text))


_RENDERER, _STATE = _Renderer(escape=True), BlockState()


@cache
def _markdown() -> Markdown:
    return create_markdown(renderer=_RENDERER, plugins=["strikethrough", "table"])


@lru_cache(maxsize=1024)
def inline(text: str) -> Markup:
    if not text.isprintable():
        text = printable(text)
    if not _MARKUP.search(text):
        return escape(text)
    _markdown()  # Teaches the renderer its plugins' tokens.
    return Markup(_RENDERER.render_tokens(tokens(text), _STATE))


def blocks(text: str) -> Markup:
    first, _, rest = text.partition("\n")
    if not rest:
        return inline(text)
    if len(text) > LONGEST_PARSED:
        return Markup("<pre>{}</pre>").format(printable(text))
    return Markup(_markdown()(printable(f"{first}\n{dedent(rest)}")))


def facts(pairs: Iterable[tuple[str, str]]) -> Markup:
    return Markup("".join(map(_fact, pairs)))


@lru_cache(maxsize=1024)
def _fact(pair: tuple[str, str]) -> str:
    """Most facts are ratings, which repeat from row to row."""
    name, value = pair
    opening = '<div class="long">' if len(value) > 28 else "<div>"
    return f"{opening}<dt>{inline(name)}</dt><dd>{inline(value)}</dd></div>"
