"""The rules on tasks and their dependencies."""

import posixpath
from collections.abc import Iterator, Sequence

from shipledger.formats.plan import rules
from shipledger.formats.plan.order import Order
from shipledger.formats.plan.tasks import STATUSES, Task
from shipledger.model import Finding, State
from shipledger.phrases import count, listed, quote, suggestion
from shipledger.rules import DUPLICATE_ID

_LONGEST_SHOWN = 30


def lint(tasks: Sequence[Task], order: Order) -> Iterator[Finding]:
    for task in tasks:
        yield from _number(task, order)
        yield from _dependencies(task, order)
        yield from _criteria(task)
    for cycle in order.cycles():
        shown = cycle if len(cycle) <= _LONGEST_SHOWN else [*cycle[: _LONGEST_SHOWN - 3], "…", *cycle[-2:]]
        message = f"Each of these tasks waits for the next: {' → '.join(shown)}."
        yield order.tasks[cycle[0]].breaks(
            rules.CYCLE, "depends_on", message, "Remove one of the dependencies."
        )
    for wave in order.waves:
        if len(wave) > 1:
            yield from _overlaps(wave)


def _number(task: Task, order: Order) -> Iterator[Finding]:
    if (first := order.tasks.get(task.id, task)) is not task:
        where = "" if first.entry.path == task.entry.path else f" of `{first.entry.path}`"
        message = f"The number {task.id} is already used on line {first.entry.line}{where}."
        yield DUPLICATE_ID.on(task.entry, message, "Give one of them a number that the plan does not have.")


def _dependencies(task: Task, order: Order) -> Iterator[Finding]:
    entry = task.entry
    for need, line in task.needs.items():
        if not order.knows(need):
            message = f"{task.name} depends on task {quote(need)}, which the plan does not have."
            yield rules.MISSING_DEPENDENCY.at(
                entry.path, line, task.id, message, "Correct or remove the number."
            )
    if entry.status not in STATUSES:
        message = f"{task.name} has the status {quote(entry.status)}, so it counts as unfinished."
        yield task.breaks(rules.STATUS, "status", message, suggestion(entry.status, STATUSES))
    elif entry.state is State.DONE:
        needed = (order.tasks[need].entry for need in task.needs if need in order.tasks)
        # An unknown status has a warning of its own, and may well mean finished.
        if waiting := [other.id for other in needed if other.unresolved and other.status in STATUSES]:
            message = f"{task.name} is completed, but depends on unfinished work: {listed(waiting)}."
            yield task.breaks(rules.EARLY, "status", message, "Correct a status, or drop the dependency.")


def _criteria(task: Task) -> Iterator[Finding]:
    criteria = len(task.criteria or task.fields.lenient("verification").items("success_criteria"))
    criteria += len(task.integration_criteria) if task.is_integration else 0
    if len(task.key_points) > criteria:
        points = count(len(task.key_points), "key point")
        message = f"{task.name} has {points}, and criteria for {criteria or 'none'}."
        yield task.breaks(
            rules.KEY_POINTS, "implementation", message, "Add `success_criteria` that check each."
        )


def _overlaps(wave: Sequence[Task]) -> Iterator[Finding]:
    holders: dict[str, Task] = {}
    for task in wave:
        if not task.files and task.entry.unresolved:
            message = f"{task.name} lists no files, so a clash with the tasks beside it would go unnoticed."
            yield rules.NO_FILES.on(task.entry, message, "List them under `files`.")
        for file in dict.fromkeys(posixpath.normpath(file.replace("\\", "/")) for file in task.files):
            if (first := holders.setdefault(file, task)) is not task:
                message = f"Tasks {first.id} and {task.id} run in the same wave, and both touch `{file}`."
                is_ahead = task.entry.unresolved or first.entry.unresolved
                yield task.breaks(
                    rules.OVERLAP if is_ahead else rules.PAST_OVERLAP,
                    "files",
                    message,
                    "Make one depend on the other.",
                )
