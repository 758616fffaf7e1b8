"""The shape of the configuration as JSON Schema. Editors use it, and so does our own reader."""

from typing import Any

from shipledger.config import Config
from shipledger.formats import FORMATS, RULES, TARGETS

Schema = dict[str, Any]
VERSION = 1


def _object(description: str, **properties: Schema) -> Schema:
    return {
        "description": description,
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
    }


def _list(description: str, items: Schema, default: tuple[str, ...] | None = None) -> Schema:
    return {"description": description, "type": "array", "items": items} | (
        {} if default is None else {"default": list(default)}
    )


def _flag(description: str, default: bool) -> Schema:
    return {"description": description, "type": "boolean", "default": default}


def _switch(description: str) -> Schema:
    return {"description": description, "anyOf": [{"type": "boolean"}, {"type": "array", "items": _TEXT}]}


_TEXT: Schema = {"type": "string"}
_TARGET: Schema = {"enum": list(TARGETS)}
_DEFAULT = Config()

_LEDGER = _object(
    "One ledger, or all that a glob matches.",
    path=_TEXT,
    format={"enum": list(FORMATS)},
    gate=_switch("Whether its entries block, or the targets that do."),
    mirror=_switch("Whether its entries get issues, or the targets that do."),
) | {"required": ["path"]}

SCHEMA: Schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | _object(
    "Configuration of shipledger.",
    version={"description": "The version of this file's format.", "enum": [VERSION]},
    ledgers=_list("The ledgers to read, in place of discovery.", {"anyOf": [_TEXT, _LEDGER]}),
    gate=_object(
        "What blocks, and whom.",
        # YAML 1.1 tools read a bare `off` as false.
        pull_requests={
            "description": "Which pull requests fail while blockers stand.",
            "enum": ["all", "release", "off", False],
            "default": _DEFAULT.pull_requests,
        },
        targets=_list("The targets that block.", _TARGET, _DEFAULT.gate_targets) | {"minItems": 1},
        release=_object(
            "What makes a pull request a release.",
            branches=_list("Globs of head branches.", _TEXT, _DEFAULT.release_branches),
            labels=_list("Labels.", _TEXT, _DEFAULT.release_labels),
        ),
    ),
    mirror=_object(
        "The issues that stand for blockers.",
        enabled=_flag("Whether to keep issues at all.", _DEFAULT.mirror_enabled),
        targets=_list("The targets that get issues. Default: those of the gate.", _TARGET),
        authors=_list("Other bots whose mirrored issues to take over.", _TEXT),
        dashboard=_flag("Whether to keep one release dashboard issue.", _DEFAULT.dashboard),
    ),
    rules=_object(
        "A severity by rule.",
        **{
            rule.id: {"description": rule.summary, "enum": ["off", "warning", "error", False]}
            for rule in RULES.values()
            if not rule.fixed
        },
    ),
)
