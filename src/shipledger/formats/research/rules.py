"""The rules of the research format."""

from shipledger.model import Rule, Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING

MARKERS = Rule("research-markers", ERROR, "A pair of markers is missing, repeated, reversed or empty.")
QUOTATION = Rule("requirement-quotation", ERROR, "A requirement quotes words that SOURCE.md does not hold.")
DIVERGES = Rule("diverges-undecided", ERROR, "A requirement diverges, and no decision says why.")
LOG = Rule("log-rewritten", ERROR, "A change rewrites the sessions or SOURCE.md, which may only grow.")
DROPPED = Rule("id-dropped", ERROR, "A change removes an item, which should stay and be marked superseded.")

HEADER = Rule("research-header", WARNING, "A header field is missing, or has a value that it cannot have.")
CONTENTS = Rule("research-contents", WARNING, "A manifest has no table of contents.")
PREFIX = Rule("item-prefix", WARNING, "An item's ID has none of the six prefixes.")
ANCHORS = Rule("requirement-anchors", WARNING, "A stated requirement has no anchor, or more than three.")
UNSUPPORTED = Rule("item-unsupported", WARNING, "An item of the summary is in no finding or artifact.")
SESSION = Rule("session-record", WARNING, "The latest session lacks a valid Gate or Readback.")
ARTIFACTS = Rule("artifact-index", WARNING, "The Artifact Index and the folder's files differ.")
UNKNOWN_ITEM = Rule("unknown-item", WARNING, "An artifact cites an ID that the research does not define.")
ADR_STATUS = Rule("adr-status", WARNING, "An ADR's status is unknown, or does not show that it was replaced.")
INDEX = Rule("research-index", WARNING, "INDEX.md is missing, or differs from the folders.")
NO_MANIFEST = Rule(
    "research-manifest", WARNING, "A research folder has no RESEARCH.md, or a change deletes it."
)
STALE_PLAN = Rule("summary-hash", WARNING, "A plan is based on a summary that has changed since.")

UNFINISHED = Rule("research-unfinished", Severity.NOTE, "A folder has a log, and no manifest yet.")

ALL = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
