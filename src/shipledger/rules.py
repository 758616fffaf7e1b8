"""Rules that belong to no one format."""

from shipledger.model import Rule, Severity

ERROR = Severity.ERROR

UNREADABLE = Rule("unreadable", ERROR, "A ledger cannot be read, so nothing can be said of it.", fixed=True)
CONFLICT_MARKER = Rule("conflict-marker", ERROR, "A ledger holds an unfinished merge.", fixed=True)
DUPLICATE_ID = Rule("duplicate-id", ERROR, "Two entries have the same ID.")
BLOCKER_REMOVED = Rule(
    "blocker-removed", ERROR, "A change takes a blocker out of sight without settling it.", fixed=True
)
DEMOTION_REASON = Rule(
    "demotion-reason", ERROR, "A change demotes or withdraws a blocker and gives no reason.", fixed=True
)
ID_REUSED = Rule("id-reused", ERROR, "A new entry takes an ID that another has or had.", fixed=True)

SHARED = (UNREADABLE, CONFLICT_MARKER, DUPLICATE_ID, BLOCKER_REMOVED, DEMOTION_REASON, ID_REUSED)
