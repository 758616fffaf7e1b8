"""Reads the configuration file. Every complaint names its line."""

from typing import Any, NoReturn

import yaml

from shipledger.config import Config, LedgerConfig, Switch
from shipledger.config_schema import SCHEMA, VERSION, Schema
from shipledger.errors import BadConfig
from shipledger.formats import RULES
from shipledger.markdown import clean
from shipledger.phrases import quote, suggestion
from shipledger.source import inside
from shipledger.yaml_nodes import compose, line_of

_FLAGS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_SHAPES = {"object": yaml.MappingNode, "array": yaml.SequenceNode}


def parse(path: str, text: str) -> Config:
    # No-break spaces come with text pasted from a web page, and YAML takes them for content.
    root = compose(path, clean(text).replace("\xa0", " "))
    values = {} if root is None or _is_empty(root) else _Reader(path).value(root, SCHEMA, "the file")
    gate, mirror = values.get("gate", {}), values.get("mirror", {})
    release = gate.get("release", {})
    given = {
        "ledgers": tuple(_ledger(path, item) for item in values["ledgers"])
        if values.get("ledgers")
        else None,
        "pull_requests": gate.get("pull_requests"),
        "gate_targets": gate.get("targets"),
        "release_branches": release.get("branches"),
        "release_labels": release.get("labels"),
        "mirror_enabled": mirror.get("enabled"),
        "mirror_targets": mirror.get("targets", gate.get("targets")),
        "mirror_authors": mirror.get("authors"),
        "dashboard": mirror.get("dashboard"),
        "rules": values.get("rules"),
    }
    return Config(path, **{key: value for key, value in given.items() if value is not None})


def _ledger(config_path: str, item: str | dict[str, Any]) -> LedgerConfig:
    values: dict[str, Any] = {"path": item} if isinstance(item, str) else item
    path = inside(values["path"])
    if path is None:
        raise BadConfig(
            f"{config_path}: the ledger {quote(values['path'])} is outside the repository. "
            "Give a path from the repository's root."
        )
    gate: Switch = values.get("gate")
    return LedgerConfig(path, values.get("format", ""), gate, values.get("mirror"))


def _is_empty(node: yaml.Node) -> bool:
    return bool(node.tag.endswith(":null"))


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path

    def _fail(self, node: yaml.Node, message: str) -> NoReturn:
        raise BadConfig(f"{self._path}, line {line_of(node)}: {message}")

    def value(self, node: yaml.Node, schema: Schema, name: str) -> Any:
        if options := schema.get("anyOf"):
            fitting = (one for one in options if isinstance(node, _SHAPES.get(one["type"], yaml.ScalarNode)))
            return self.value(node, next(fitting, options[0]), name)
        kind = schema.get("type")
        if kind == "object":
            return self._mapping(node, schema, name)
        if kind == "array":
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            if len(items) < schema.get("minItems", 0):
                self._fail(node, f"{name} is empty, so nothing would ever block. Name at least one.")
            return tuple(self.value(item, schema["items"], name) for item in items)
        if not isinstance(node, yaml.ScalarNode):
            self._fail(node, f"{name} takes a single value.")
        if kind == "boolean":
            return _FLAGS[self._choice(node, list(_FLAGS), name)]
        if "enum" not in schema:
            return node.value
        if name == "version" and node.value.isdigit() and node.value != str(VERSION):
            self._fail(node, f"this release reads version {VERSION}, not {node.value}. Upgrade shipledger.")
        if False in schema["enum"] and _FLAGS.get(node.value.lower()) is False:
            return "off"
        return self._choice(node, [str(choice) for choice in schema["enum"] if choice is not False], name)

    def _choice(self, node: yaml.Node, choices: list[str], name: str) -> str:
        # A target may be pasted with its emoji.
        word = "".join(filter(str.isascii, node.value)).strip().lower()
        by_word = {choice.lower(): choice for choice in choices}
        if word not in by_word:
            self._fail(node, f"{name} cannot be {quote(node.value)}. {suggestion(node.value, choices)}")
        return by_word[word]

    def _mapping(self, node: yaml.Node, schema: Schema, name: str) -> dict[str, Any]:
        known = schema["properties"]
        if not isinstance(node, yaml.MappingNode):
            self._fail(node, f"{name} takes keys and values, such as {list(known)[1]}.")
        values: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = str(key_node.value).lower() if isinstance(key_node, yaml.ScalarNode) else "?"
            if name == "rules" and key in RULES and key not in known:
                self._fail(key_node, f"the gate rests on {key}, so it cannot be changed. Remove this line.")
            if key not in known:
                self._fail(key_node, f"unknown key {quote(key)} in {name}. {suggestion(key, known)}")
            if key in values:
                self._fail(key_node, f"{key} is given twice. Keep one.")
            if not _is_empty(value_node):
                values[key] = self.value(value_node, known[key], key if schema is SCHEMA else f"{name}.{key}")
        for key in schema.get("required", ()):
            if key not in values:
                self._fail(node, f"an item of {name} needs a {key}.")
        return values
