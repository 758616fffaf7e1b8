"""Typed access to a YAML mapping. A field of the wrong type is reported, and read as absent."""

from collections.abc import Callable, Iterator

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from shipledger.phrases import quote
from shipledger.yaml_nodes import is_null, line_of

Complain = Callable[[int, str, str], None]  # With a line, a message and a fix.

_SHAPES = {ScalarNode: "a single value", SequenceNode: "a list", MappingNode: "a mapping"}


def ignore(line: int, message: str, fix: str) -> None:
    """For parts of a plan that Conductor does not read, and whose shape is therefore free."""


class Fields:
    def __init__(self, node: Node | None, complain: Complain = ignore) -> None:
        self.complain = complain
        self.line = line_of(node) if node else 1
        self._pairs: dict[str, tuple[Node, Node]] = {}
        # Merged mappings queue up behind the one that names them, whose own keys win.
        queue = [node]
        for mapping in queue:
            for key, value in mapping.value if isinstance(mapping, MappingNode) else ():
                if not isinstance(key, ScalarNode):
                    continue
                if key.value == "<<":
                    queue += value.value if isinstance(value, SequenceNode) else [value]
                elif key.value not in self._pairs:
                    self._pairs[key.value] = key, value
                elif mapping is node:
                    complain(line_of(key), f"The key {quote(key.value)} is given twice.", "Keep one.")

    def __iter__(self) -> Iterator[str]:
        return iter(self._pairs)

    def __contains__(self, key: str) -> bool:
        return self.node(key) is not None

    def node(self, key: str) -> Node | None:
        pair = self._pairs.get(key)
        return pair[1] if pair and not is_null(pair[1]) else None

    def line_of(self, key: str) -> int:
        return line_of(self._pairs[key][0]) if key in self._pairs else self.line

    def _typed(self, key: str, shape: type[ScalarNode | SequenceNode | MappingNode]) -> Node | None:
        node = self.node(key)
        if node is None or isinstance(node, shape):
            return node
        fix = "Write it as `[one, two]`." if shape is SequenceNode else "Check its indentation and quotes."
        self.complain(self.line_of(key), f"{quote(key)} must be {_SHAPES[shape]}.", fix)
        return None

    def text(self, key: str) -> str:
        return str(node.value).strip() if (node := self._typed(key, ScalarNode)) else ""

    def items(self, key: str) -> list[Node]:
        return (
            [item for item in node.value if not is_null(item)]
            if (node := self._typed(key, SequenceNode))
            else []
        )

    def fields(self, key: str) -> "Fields":
        return Fields(self._typed(key, MappingNode), self.complain)

    def texts(self, key: str, inner: str = "") -> list[str]:
        """A list whose items are texts, or mappings that hold their text under `inner`."""
        return [
            item.value.strip() if isinstance(item, ScalarNode) else Fields(item).text(inner)
            for item in self.items(key)
        ]

    def lenient(self, key: str) -> "Fields":
        return Fields(self.node(key))

    def reporting(self, complain: Complain = ignore) -> "Fields":
        """The same fields, with their faults going elsewhere, or nowhere."""
        twin = Fields(None, complain)
        twin.line, twin._pairs = self.line, self._pairs
        return twin
