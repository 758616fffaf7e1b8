"""Reads a plan's files into tasks, and lints them as one."""

import re
from collections.abc import Iterator, Mapping

from yaml import MappingNode, Node, SequenceNode

from shipledger.errors import Unreadable
from shipledger.formats.lines import conflict, lines_of
from shipledger.formats.plan import lint, rules, settings
from shipledger.formats.plan.fields import Complain, Fields
from shipledger.formats.plan.files import is_yaml
from shipledger.formats.plan.order import Order
from shipledger.formats.plan.tasks import Task, number, read_task
from shipledger.markdown import clean
from shipledger.model import Finding, Ledger
from shipledger.rules import UNREADABLE
from shipledger.yaml_nodes import compose, line_of


class _Reader:
    def __init__(self, ledger: str) -> None:
        self.ledger = ledger
        self.parts: list[settings.Part] = []
        self.uncounted: list[settings.Part] = []  # Those with more task numbers than tasks.
        self.findings: list[Finding] = []
        self.unreadable: list[Finding] = []
        self.unread: set[str] = set()  # The numbers of tasks in Markdown parts.

    def _complain(self, path: str, task_id: str = "") -> Complain:
        return lambda line, *words: self.findings.append(rules.SHAPE.at(path, line, task_id, *words))

    def read_markdown(self, path: str, text: str) -> None:
        if numbers := re.findall(r"(?m)^#+ Task ([\w.]+):", text):
            self.unread.update(map(number, numbers))
            message = "This part of the plan is in Markdown, so its tasks are neither checked nor counted."
            self.findings.append(rules.PART.at(path, 1, "", message, "Write it in YAML."))

    def read_yaml(self, path: str, text: str) -> None:
        try:
            root = Fields(compose(path, clean(text)), self._complain(path))
        except Unreadable as error:
            fix = "Until it can be read, the gate cannot tell and the mirror changes nothing."
            finding = UNREADABLE.at(path, error.line, "", f"This file {error.problem}.", fix)
            self.unreadable.append(conflict(path, lines_of(text)) or finding)
            return
        plan = root.fields("plan")
        tasks = [task for node in plan.items("tasks") for task in self._task(path, node)]
        self.parts.append(settings.Part(path, root, tasks))
        if isinstance(plan.node("tasks"), MappingNode):
            tasks += self._misplaced(path, plan)
        elif not tasks and (misplaced := list(self._misplaced(path, root))):
            tasks += misplaced
            message = "Conductor sees none of these tasks, as they are not in the list `plan.tasks`."
            self.findings.append(rules.PART.at(path, root.line_of("tasks"), "", message, "Move them there."))
        if text.count("task_number") > len(tasks):
            self.uncounted.append(self.parts[-1])

    def read_strays(self) -> None:
        """Tasks under any other key, as a slip of indentation or spelling leaves them."""
        numbers = {task.id for part in self.parts for task in part.tasks} | self.unread
        for path, root, tasks in self.uncounted:
            for fields in _task_like(root):
                if (task_id := number(fields.text("task_number"))) not in numbers:
                    numbers.add(task_id)
                    tasks.append(read_task(self.ledger, path, fields, task_id))
                    message = f"Conductor does not see task {task_id}, as it is not in the list `plan.tasks`."
                    self.findings.append(rules.PART.at(path, fields.line, task_id, message, "Move it there."))

    def _task(self, path: str, node: Node) -> Iterator[Task]:
        if not isinstance(node, MappingNode):
            self._complain(path)(
                line_of(node), "This task is not a mapping.", "Give it a `task_number` and a `name`."
            )
            return
        task_id = number(Fields(node).text("task_number"))
        yield read_task(self.ledger, path, Fields(node, self._complain(path, task_id)), task_id)

    def _misplaced(self, path: str, holder: Fields) -> Iterator[Task]:
        """Tasks that Conductor would not find are work all the same, so they count."""
        tasks, named = holder.node("tasks"), holder.lenient("tasks")
        listed = [("", node) for node in tasks.value] if isinstance(tasks, SequenceNode) else []
        for key, node in (*listed, *((key, named.node(key)) for key in named)):
            if isinstance(node, MappingNode):
                fields = Fields(node)
                task_id = number(fields.text("task_number") or re.sub(r"(?i)^task[ _-]?", "", key))
                if task_id:
                    yield read_task(self.ledger, path, fields, task_id)


def _task_like(root: Fields) -> Iterator[Fields]:
    queue = [root.node(key) for key in root]
    for node in queue:
        if isinstance(node, SequenceNode):
            queue += node.value
        elif isinstance(node, MappingNode):
            queue += (value for _, value in node.value)
            if (fields := Fields(node)).text("task_number") and "name" in fields:
                yield fields


def read(path: str, files: Mapping[str, str]) -> Ledger:
    reader = _Reader(path)
    for file, text in files.items():
        (reader.read_yaml if is_yaml(file) or file == path else reader.read_markdown)(file, text)
    reader.read_strays()
    parts = reader.parts
    tasks = [task for part in parts for task in part.tasks]
    ledger = Ledger(path, "plan", files, tuple(task.entry for task in tasks))
    if reader.unreadable:
        return ledger._replace(unreadable=reader.unreadable[0])
    if not tasks and not any("plan" in part.root for part in parts):
        message, fix = "This is not a Conductor plan.", "A plan lists its tasks under `plan.tasks`."
        return ledger._replace(unreadable=UNREADABLE.at(next(iter(files)), 1, "", message, fix))
    order = Order(tasks, reader.unread)
    # Reading the settings adds to the reader's own findings, so those are taken last.
    findings = [*lint.lint(tasks, order), *settings.lint(parts, order), *reader.findings]
    return ledger._replace(findings=tuple(dict.fromkeys(findings)), document=order)
