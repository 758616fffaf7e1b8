"""The rules of the unforget format."""

from shipledger.model import Rule, Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING

BROKEN_TABLE = Rule("broken-table", ERROR, "Rows have fallen out of their table.")
CELL_COUNT = Rule("cell-count", ERROR, "A row has more or fewer cells than its header.")
COLUMN_ORDER = Rule("column-order", ERROR, "Core columns are renamed, dropped or reordered.")
MISSING_ID = Rule("missing-id", ERROR, "A row has no usable ID.")
UNKNOWN_VALUE = Rule("unknown-value", ERROR, "A Target, status or tier is not one that the format has.")
CONTRADICTION = Rule("contradiction", ERROR, "A Status cell says two different things.")
TIER = Rule("tier", ERROR, "A row is done-verified without a tier that can back it.")
SET_ASIDE_UNACCEPTED = Rule(
    "set-aside-unaccepted", ERROR, "A serious row is set aside with no accepted risk."
)
REGISTRY = Rule("registry", ERROR, "The README's registry is broken, or lists a ledger that is not there.")

UNKNOWN_RATING = Rule("unknown-rating", WARNING, "A rating is not on its column's scale.")
CHAR_BUDGET = Rule("char-budget", WARNING, "A Finding or Status cell is too long for an index.")
QUOTED_STATUS_TOKEN = Rule("quoted-status-token", WARNING, "A status token stands outside the Status cell.")
SECTION_PREFIX = Rule("section-prefix", WARNING, "An ID's prefix belongs to another section.")
STAR_RISK = Rule("star-risk", WARNING, "A 1-Star Risk cell does not follow the strip's rules.")
HEADER_FIELD = Rule("header-field", WARNING, "The header lacks its preset's fields, or has another's.")
STALE_RECIPE = Rule("stale-recipe", WARNING, "An open row cites a file and has no Verify-still-open recipe.")
DETAIL_POINTER = Rule("detail-pointer", WARNING, "A row points at a detail block that does not exist.")
DETAIL_ORDER = Rule("detail-order", WARNING, "A detail block's parts are out of order.")
ORPHAN_DETAIL = Rule("orphan-detail", WARNING, "A detail block has no row, or a row has two.")
CLOSURE_POINTER = Rule("closure-pointer", WARNING, "The closure pointer and the status disagree.")
SPAWN_LINK = Rule("spawn-link", WARNING, "A spawn link leads nowhere, or only one way.")
ARCHIVED_ROW = Rule("archived-row", WARNING, "An archived row is unresolved, or its ID is live again.")
REGISTRY_DRIFT = Rule("registry-drift", WARNING, "The registry's cache differs from the registry.")
SET_ASIDE_STILL_THIS = Rule("set-aside-still-this", WARNING, "A row is set aside but still targets THIS.")
SET_ASIDE_UNRATED = Rule("set-aside-unrated", WARNING, "A row is set aside as unlikely with no likelihood.")
SET_ASIDE_LIKELIHOOD = Rule(
    "set-aside-likelihood", WARNING, "A row is set aside as unlikely but is not rare."
)
LIKELIHOOD_VALUE = Rule("likelihood-value", WARNING, "A likelihood is not on the scale.")
LIKELIHOOD_COLUMN = Rule("likelihood-column", WARNING, "The Likelihood column and token disagree.")
BASIS_VALUE = Rule("basis-value", WARNING, "A basis is not one that the format has.")
BASIS_WITHOUT_LIKELIHOOD = Rule("basis-without-likelihood", WARNING, "A basis has no likelihood to back.")

ALL = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
