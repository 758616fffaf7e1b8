"""The rules of the plan format."""

from shipledger.model import Rule, Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING

SHAPE = Rule("plan-shape", ERROR, "A plan lacks a field that it needs, or has one of the wrong type.")
MISSING_DEPENDENCY = Rule("missing-dependency", ERROR, "A task depends on one that does not exist.")
CYCLE = Rule("dependency-cycle", ERROR, "Tasks depend on each other, so none of them can start.")
OVERLAP = Rule("file-overlap", ERROR, "Two tasks that run at the same time touch one file.")
DATA_FLOW = Rule("data-flow", ERROR, "A task consumes a symbol, and does not depend on its producer.")
STRICT = Rule("strict-plan", ERROR, "A plan asks for strict enforcement, and does not meet it.")

STATUS = Rule("task-status", WARNING, "A task's status is not one that Conductor acts on.")
EARLY = Rule("completed-early", WARNING, "A task is completed, but one that it depends on is not.")
GROUP = Rule("worktree-group", WARNING, "A group names an unknown task, or a task an unknown group.")
INTEGRATION = Rule("integration-criteria", WARNING, "An integration task has no integration criteria.")
KEY_POINTS = Rule("key-points", WARNING, "A task has more key points than criteria to check them by.")
PAST_OVERLAP = Rule("finished-overlap", WARNING, "Two finished tasks of one wave touch one file.")
NO_FILES = Rule("task-files", WARNING, "A task runs beside others, and does not list its files.")
PART = Rule("plan-part", WARNING, "Tasks are in a file or under a key where they would be overlooked.")

ALL = tuple(rule for rule in list(globals().values()) if isinstance(rule, Rule))
