"""YAML as nodes: every value keeps its line and its spelling, so `off` and `1.10` stay text."""

import yaml

from shipledger.errors import Unreadable

DEEPEST = 100
MOST_ALIASED = 100_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def compose(path: str, text: str) -> yaml.Node | None:
    try:
        _check_limits(path, text)
        node: yaml.Node | None = yaml.compose(text, Loader=_Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise Unreadable(path, f"is not valid YAML on line {line}: {problem}", line) from None
    return node


def line_of(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def _check_limits(path: str, text: str) -> None:
    """Composing recurses and aliases multiply, so measure both on the flat stream of events first."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    nodes = aliased = 0
    for event in yaml.parse(text, Loader=_Loader):
        if isinstance(event, yaml.ScalarEvent):
            nodes += 1
            sizes[event.anchor] = 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
            nodes += 1
            sizes[event.anchor] = MOST_ALIASED + 1  # An alias to its own container never ends.
            if len(opened) > DEEPEST:
                raise Unreadable(path, f"is nested past the limit of {DEEPEST} levels")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = nodes - start
        elif isinstance(event, yaml.AliasEvent):
            nodes += sizes.get(event.anchor, 0)
            aliased += sizes.get(event.anchor, 0)
            if aliased > MOST_ALIASED:
                raise Unreadable(path, f"has aliases that expand past the limit of {MOST_ALIASED:,} values")
