"""Writes the files that are made from the code. Run it after changing a rule or the configuration's shape."""

import json
from pathlib import Path

from shipledger.config_schema import SCHEMA
from shipledger.explanations import manual
from shipledger.formats import RULES

ROOT = Path(__file__).parents[1]
TABLE = "| Rule | Severity | Summary |\n|---|---|---|\n"


def rules_page() -> str:
    """The page's own text, and then the table."""
    introduction = (ROOT / "docs/rules.md").read_text("utf-8").partition(TABLE)[0]
    rows = (
        f"| [`{rule.id}`](../src/shipledger/explanations/{manual()[rule.id].page}#{rule.id}) "
        f"| {rule.severity}{', fixed' if rule.fixed else ''} | {rule.summary} |\n"
        for rule in RULES.values()
    )
    return introduction + TABLE + "".join(rows)


def schema() -> str:
    return json.dumps(SCHEMA, indent=2) + "\n"


GENERATED = {"docs/rules.md": rules_page, "shipledger.schema.json": schema}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        (ROOT / path).write_text(make(), "utf-8", newline="\n")
