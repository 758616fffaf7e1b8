"""The rules of the memory format."""

from shipledger.model import Rule, Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING

TITLE = Rule("memory-title", ERROR, "A memory file's first heading is not the one for its kind and package.")
UNCLOSED = Rule("unclosed-block", ERROR, "A code fence or comment never ends, and hides what follows.")
INDEX = Rule("memory-index", ERROR, "The index is missing, or differs from the entries.")
HEADING = Rule("entry-heading", ERROR, "An entry's heading lacks a valid ID or a title.")
META = Rule("entry-meta", ERROR, "An entry has no valid line of date, area and status.")
STATUS = Rule("entry-status", ERROR, "An entry's status is not one that its kind has.")
SECTION = Rule("entry-section", ERROR, "An entry is not in the section for its status.")
AREA = Rule("unknown-area", ERROR, "An area is neither reserved nor a folder of the repository.")
RETIRED = Rule("retired-id", ERROR, "An ID is retired twice in a file, or is both live and retired there.")
LINE_LENGTH = Rule("line-length", ERROR, "A line that could be wrapped is over 100 columns.")
LINE_REFERENCE = Rule("line-reference", ERROR, "A memory file is cited by line number.")
FAQ_FIELD = Rule("faq-field", ERROR, "A question lacks a field that its status calls for.")
DANGLING = Rule("dangling-citation", ERROR, "A citation points at nothing, or at an ID that is held twice.")
SUPERSEDED = Rule("superseded-citation", ERROR, "A citation points at a decision that has a successor.")

TITLE_LENGTH = Rule("title-length", WARNING, "An entry's title is over 80 characters.")
MISFILED = Rule("misfiled-entry", WARNING, "A package's entry is in the root's file.")
UNKNOWN_SECTION = Rule("unknown-section", WARNING, "A heading is neither a section nor an entry.")
RETIRED_LINE = Rule("retired-line", WARNING, "A line under Retired lacks an ID or a fate.")
RETIRED_ELSEWHERE = Rule("retired-elsewhere", WARNING, "A live ID is retired in another file.")
FAQ_UPKEEP = Rule("faq-upkeep", WARNING, "An answer is long or still open, or a question is asked twice.")
RETIRED_CITATION = Rule("retired-citation", WARNING, "A citation points at a retired ID.")
OUTDATED = Rule("outdated-citation", WARNING, "A citation points at a superseded decision with no successor.")
DELETED = Rule("entry-deleted", WARNING, "A change deletes an ID and leaves no Retired line.")

ALL = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
