"""The order that dependencies put tasks in. Nothing here recurses, so a chain may be of any length."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from shipledger.formats.plan.tasks import Task

MOST_CYCLES = 10


class Order:
    def __init__(self, tasks: Sequence[Task], unread: Collection[str] = ()) -> None:
        self.tasks: dict[str, Task] = {}  # The first to hold each number.
        for task in tasks:
            if task.id:
                self.tasks.setdefault(task.id, task)
        self._unread = unread
        self.needs = {
            name: [need for need in task.needs if need in self.tasks] for name, task in self.tasks.items()
        }
        self.waves = self._waves()

    def knows(self, name: str) -> bool:
        return name in self.tasks or name in self._unread

    def _waves(self) -> list[list[Task]]:
        """Tasks that run at the same time. One behind a cycle or an unknown task is in none."""
        needs = {name: list(task.needs) for name, task in self.tasks.items()}
        places = {name: place for place, name in enumerate(needs)}
        sorter, waves = TopologicalSorter(needs), []
        with suppress(CycleError):
            sorter.prepare()
        while ready := sorted((name for name in sorter.get_ready() if name in needs), key=places.__getitem__):
            waves.append([self.tasks[name] for name in ready])
            sorter.done(*ready)
        return waves

    def cycles(self) -> list[list[str]]:
        """Each starts at its first task in the plan, and each task in it depends on the next."""
        placed = {task.id for wave in self.waves for task in wave}
        left = {name: needs for name, needs in self.needs.items() if name not in placed}
        places = {name: place for place, name in enumerate(left)}
        cycles: list[list[str]] = []
        while left and len(cycles) < MOST_CYCLES:
            try:
                TopologicalSorter(left).prepare()
            except CycleError as error:
                cycle = error.args[1][:0:-1]
                first = cycle.index(min(cycle, key=places.__getitem__))
                cycles.append([*cycle[first:], *cycle[: first + 1]])
                del left[cycle[first]]
            else:
                break
        return cycles

    def reach(self, marks: Mapping[str, int]) -> dict[str, int]:
        """For each task in a wave, its own bits and those of all that it depends on, however indirectly."""
        reached: dict[str, int] = {}
        for task in (task for wave in self.waves for task in wave):
            bits = marks.get(task.id, 0)
            for need in task.needs:
                bits |= reached[need]
            reached[task.id] = bits
        return reached

    def ready(self) -> list[str]:
        """The unfinished tasks that wait for nothing."""
        finished = {name for name, task in self.tasks.items() if not task.entry.unresolved}
        return [
            name
            for name, task in self.tasks.items()
            if name not in finished and finished.issuperset(task.needs)
        ]
