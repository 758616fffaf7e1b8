"""YAML as nodes: every value keeps its line and its spelling, so `off` and `1.10` stay text."""

import re
from itertools import chain
from typing import Any

import yaml

from shipledger.errors import Unreadable

DEEPEST = 100
MOST_VALUES = 300_000
MOST_ALIASED = 100_000

_TOO_DEEP = f"is nested past the limit of {DEEPEST} levels"
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _PastLimit(Exception):
    pass


class _Composer(_Loader):  # type: ignore[misc]
    """PyYAML calls these hooks around each node, so it is stopped before it runs out of stack or memory."""

    depth = values = 0

    def descend_resolver(self, parent: object, index: object) -> None:
        self.depth += 1
        self.values += 1
        if self.depth > DEEPEST:
            raise _PastLimit(_TOO_DEEP)
        if self.values > MOST_VALUES:
            raise _PastLimit(f"is past the limit of {MOST_VALUES:,} values")

    def ascend_resolver(self) -> None:
        self.depth -= 1

    def resolve(self, kind: object, value: str | None, implicit: Any) -> str:
        # Nothing is ever constructed, so null is the only type worth telling apart.
        return "tag:yaml.org,2002:null" if value in _NULLS and implicit[0] else "?"


def compose(path: str, text: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, Loader=_Composer)
        if node and _may_have_aliases(text):
            _Expansion().size(node)
    except _PastLimit as error:
        raise Unreadable(path, str(error)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(int(error.character))), 0)) + 1
        raise Unreadable(path, f"is not valid YAML on line {line}: {error.reason}", line) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may meet its own limit first.
            raise Unreadable(path, _TOO_DEEP, line) from None
        problem = _invisible(text, line) or ", ".join(filter(None, (error.context, error.problem)))
        raise Unreadable(path, f"is not valid YAML on line {line}: {problem}", line) from None
    return node


def _may_have_aliases(text: str) -> bool:
    anchors, aliases = (re.findall(rf"{sign}(\S[\w-]*)", text) for sign in ("&", r"\*"))
    return not set(anchors).isdisjoint(aliases)


def _invisible(text: str, line: int) -> str:
    """The causes that the parser's own words do not reveal. It often stumbles a line after them."""
    near = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
    if re.search(r"(?m)^ *+\t", near):
        return "a tab indents this line or the one above; use spaces"
    if re.search(r"(?m)(?:^[ -]*+|:)\xa0", near):
        return "a no-break space stands for a space on this line or the one above; retype it"
    return ""


def line_of(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def is_null(node: yaml.Node) -> bool:
    return bool(node.tag.endswith(":null"))


class _Expansion:
    """An alias shares its node, so a small text can stand for more values than any reader could visit."""

    def __init__(self) -> None:
        self._sizes: dict[int, int] = {}
        self._aliased = 0

    def size(self, node: yaml.Node) -> int:
        if size := self._sizes.get(id(node)):
            self._aliased += size
            if self._aliased > MOST_ALIASED:
                raise _PastLimit(f"has aliases that expand past the limit of {MOST_ALIASED:,} values")
            return size
        if isinstance(node, yaml.ScalarNode):
            size = 1 + len(node.value) // 100  # A long text is as much work as many short ones.
        else:
            self._sizes[id(node)] = MOST_ALIASED + 1  # An alias to its own container never ends.
            is_map = isinstance(node, yaml.MappingNode)
            size = 1 + sum(map(self.size, chain.from_iterable(node.value) if is_map else node.value))
        self._sizes[id(node)] = size
        return size
