"""Users' text for GitHub's markdown: it keeps its emphasis and code, and can do nothing.

No mention, issue reference, closing keyword, marker, image or HTML gets through.
"""

import html
import re
from collections.abc import Iterator

from shipledger.markdown import Token, is_break, plain, tokens
from shipledger.patterns import regex
from shipledger.phrases import shorten

# Invisible, and enough to stop GitHub from seeing a mention or a reference.
_JOINER = "\u2060"
_URL = regex(r"""(https?://[^\s<>`|\\"]*[^\s<>`|\\"'.,;:!?)\]*_~])""")
_CLOSING_KEYWORD = r"\b(?:fi(?=x)|clos(?=e)|resol(?=ve))(?=\w{1,3}:?\s+(?:\S{0,140}#\d|GH-\d|<?http))"
_URL_OR_TRIGGER = regex(rf"{_URL.pattern}|(?i:@(?=\w)|#(?=\d)|GH(?=-\d)|{_CLOSING_KEYWORD})")
_SPECIAL = regex(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_CONTROL = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLOCK_START = regex(r"^(?=[#=+-])|(?:^\d+)(?=[.)])")
_MARKS = {"strong": "**", "emphasis": "*", "strikethrough": "~~"}


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _defused(text: str) -> str:
    return _URL_OR_TRIGGER.sub(lambda found: found[1] or found[0] + _JOINER, text)


def _text(text: str) -> str:
    parts = _URL.split(_defused(printable(text)))
    return "".join(
        f"<{part}>" if place % 2 else html.escape(_SPECIAL.sub(r"\\\g<0>", part), quote=False)
        for place, part in enumerate(parts)
    )


def code(text: str) -> str:
    text = printable(" ".join(text.split())).replace("<!-- shipledger", f"<!--{_JOINER} shipledger")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    if len(fence) > 20:
        return _text(text)  # GitHub does not pair very long runs of backticks.
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`" if text else ""


def _parts(parsed: list[Token]) -> Iterator[str]:
    for token in parsed:
        kind = token["type"]
        if is_break(token):
            yield " "
        elif kind == "codespan":
            yield code(token["raw"])
        elif kind in _MARKS:
            yield f"{_MARKS[kind]}{_joined(token['children'])}{_MARKS[kind]}"
        elif "children" in token:
            label, url = _joined(token["children"]), _text(token.get("attrs", {}).get("url", ""))
            yield label if label == url else f"{label} ({url})"
        elif kind != "inline_html":
            yield _text(" ".join(html.unescape(token["raw"]).split("\n")))
        elif not token["raw"].startswith("<!--"):
            yield _text(token["raw"])


def _joined(parsed: list[Token]) -> str:
    """Parts are safe alone. This keeps two from adding up to a mention or a longer run of backticks."""
    result = ""
    for part in filter(None, _parts(parsed)):
        risky = result.endswith(("@", "#", "GH", "GH-")) or (result.endswith("`") and part.startswith("`"))
        result += _JOINER + part if risky else part
    return result


def inline(text: str, limit: int = 2000) -> str:
    return _joined(tokens(shorten(" ".join(text.split()), limit)))


def cell(text: str, limit: int = 300) -> str:
    """As `inline`, for a table: a pipe ends the cell even in backticks."""
    return re.sub(r"\\?\|", r"\\|", inline(text, limit))


def quoted(text: str) -> str:
    """Several lines as a block quote. Each line stands alone, so none can open a block that swallows ours."""
    lines, in_fence = [], False
    for line in text.split("\n"):
        line = line.strip()
        if line.startswith(("```", "~~~")) and line.count("```") <= 1:
            in_fence = not in_fence
        elif in_fence:
            lines.append(code(line))
        else:
            bullet = re.match(r"[-*+] ", line)
            shown = _BLOCK_START.sub(r"\g<0>\\", inline(line[2:] if bullet else line, 20_000))
            lines.append(f"• {shown}" if bullet else re.sub(r"^~~~", "\\\\~~~", shown))
    return "\n".join(f"> {line}  " if line else ">" for line in lines).removesuffix("  ")


def title(text: str, limit: int) -> str:
    """For an issue's title or a commit's subject, where markdown is not read but references are."""
    return shorten(_defused(printable(plain(text))), limit)
