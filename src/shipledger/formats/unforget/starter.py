"""A blank ledger in each preset."""

from shipledger.formats.unforget.cells import SECTIONS, TARGETS, WINDOWS
from shipledger.formats.unforget.columns import PRESETS
from shipledger.formats.unforget.lint_rows import CONTINUOUS_FIELDS, RELEASE_FIELDS
from shipledger.formats.unforget.reader import NEWEST_FORMAT, Parsed
from shipledger.model import Ledger

PATH = "UNFORGET.md"
USES = {
    "Standard": "ten columns, with every rating",
    "Compact": "as Standard, with the Target inside the Finding",
    "Lean": "six columns",
    "Continuous": "time windows in place of releases",
}


def _scale(preset: str) -> dict[str, str]:
    return WINDOWS if preset == "Continuous" else TARGETS


def blank(preset: str) -> str:
    columns = PRESETS[preset]
    table = f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|"
    last, current = CONTINUOUS_FIELDS if preset == "Continuous" else RELEASE_FIELDS
    first, *others = (f"{emoji} {word}" for word, emoji in _scale(preset).items())
    parts = [
        f"<!-- unforget-format: v{NEWEST_FORMAT} -->\n# UNFORGET",
        f"**{last}:** never\n**{current}:** TBD",
        f"Work that is put off, and must not be forgotten. An unresolved {first} row blocks the release.\n"
        f"Rows marked {', '.join(others[:-1])} or {others[-1]} can wait.",
    ]
    for number, section in enumerate(SECTIONS.values(), 1):
        parts += [f"## {number}. {section}", table, f"### Detail - {section}"]
    return "\n\n".join(parts) + "\n"


def most_urgent_target(ledger: Ledger) -> str:
    """The Target that a gate has to count, or "" for a ledger of another format or an unreadable one."""
    if not isinstance(ledger.document, Parsed) or ledger.unreadable:
        return ""
    return next(iter(_scale(ledger.document.document.tables[0].layout.preset)))
