"""The rules on what stands beside a plan's tasks: groups, quality control and the data-flow registry."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from yaml import Node

from shipledger.formats.plan import rules, strict
from shipledger.formats.plan.fields import Fields
from shipledger.formats.plan.order import Order
from shipledger.formats.plan.tasks import Task, reference
from shipledger.model import Finding
from shipledger.phrases import listed, quote, suggestion
from shipledger.yaml_nodes import line_of

_REVIEW_MODES = ("auto", "explicit", "mixed", "intelligent")


class Part(NamedTuple):
    path: str
    root: Fields
    tasks: list[Task]


def lint(parts: Sequence[Part], order: Order) -> Iterator[Finding]:
    has_registry = any(any(_registry(part, side)) for part in parts for side in ("producers", "consumers"))
    for part in parts:
        _check_review(part.root.fields("conductor").fields("quality_control").fields("agents"))
        yield from strict.lint(part.path, part.root.fields("planner_compliance"), part.tasks, has_registry)
    yield from _groups(parts, order)
    yield from _data_flow(parts, order)


def _check_review(agents: Fields) -> None:
    mode, line = agents.text("mode").lower(), agents.line_of("mode")
    if mode and mode not in _REVIEW_MODES:
        agents.complain(
            line, f"{quote(mode)} is not a mode of quality control.", suggestion(mode, _REVIEW_MODES)
        )
    elif mode == "explicit" and not agents.items("explicit_list"):
        agents.complain(line, "The mode is explicit, but no agent is listed.", "Add an `explicit_list`.")


def _groups(parts: Sequence[Part], order: Order) -> Iterator[Finding]:
    defined = set()
    for part in parts:
        for group in map(Fields, part.root.fields("conductor").items("worktree_groups")):
            defined.add(name := group.text("group_id"))
            for item in group.items("tasks"):
                member = reference(item)
                if member and not order.knows(member) and not order.knows(member.removeprefix("Task ")):
                    message = (
                        f"The group {quote(name)} lists task {quote(member)}, which the plan does not have."
                    )
                    yield rules.GROUP.at(
                        part.path, line_of(item), "", message, "Correct or remove the number."
                    )
    # Conductor holds only a plan of one file to this.
    for task in parts[0].tasks if len(parts) == 1 else ():
        if task.entry.target and task.entry.target not in defined:
            message = f"{task.name} is in the group {quote(task.entry.target)}, which is not defined."
            yield task.breaks(
                rules.GROUP, "worktree_group", message, "Add it to `conductor.worktree_groups`."
            )


def _registry(part: Part, side: str) -> Iterator[tuple[str, Node]]:
    symbols = part.root.fields("data_flow_registry").fields(side)
    return ((symbol, item) for symbol in symbols for item in symbols.items(symbol))


def _data_flow(parts: Sequence[Part], order: Order) -> Iterator[Finding]:
    producers: dict[str, list[str]] = {}
    for part in parts:
        for symbol, item in _registry(part, "producers"):
            producers.setdefault(symbol, []).append(reference(item))
    bits = {symbol: place for place, symbol in enumerate(producers)}
    made: dict[str, int] = {}
    for symbol, names in producers.items():
        for name in names:
            made[name] = made.get(name, 0) | 1 << bits[symbol]
    reached = order.reach(made)
    for part in parts:
        for symbol, item in _registry(part, "consumers"):
            name = reference(item)
            if symbol not in producers:
                problem, fix = "no task produces it", "List its task under `producers`."
            elif not order.knows(name):
                problem, fix = "the plan has no such task", "Correct the number."
            elif name in reached and not reached[name] >> bits[symbol] & 1:
                problem = f"does not depend on its producer, task {listed(producers[symbol], 'or')}"
                fix = "Add that to its `depends_on`."
            else:
                continue
            message = f"Task {name} consumes {quote(symbol)}, but {problem}."
            yield rules.DATA_FLOW.at(part.path, line_of(item), name, message, fix)
