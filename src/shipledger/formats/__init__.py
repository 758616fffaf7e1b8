"""The ledger formats. Nothing outside this package knows their syntax."""

from shipledger.formats.base import Format
from shipledger.formats.memory import Memory
from shipledger.formats.plan import Plan
from shipledger.formats.research import Research
from shipledger.formats.unforget import Unforget
from shipledger.model import Rule
from shipledger.rules import SHARED

# A file that the user names goes to the first format that claims it. Unforget claims any, so it is last.
FORMATS: dict[str, Format] = {format_.name: format_ for format_ in (Research(), Plan(), Memory(), Unforget())}

RULES: dict[str, Rule] = {
    rule.id: rule for rules in (SHARED, *(format_.rules for format_ in FORMATS.values())) for rule in rules
}
TARGETS = tuple(target for format_ in FORMATS.values() for target in format_.targets)
IGNORED_FILES = tuple(pattern for format_ in FORMATS.values() for pattern in format_.ignored_files)
