"""One task of a plan, as its fields give it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from yaml import MappingNode, Node, ScalarNode

from shipledger.formats.lines import linked_issue, one_line
from shipledger.formats.plan.fields import Fields
from shipledger.model import Entry, Finding, Rule, State
from shipledger.phrases import quote, suggestion
from shipledger.yaml_nodes import line_of

STATUSES = ("pending", "in-progress", "in_progress", "completed", "failed", "skipped")
_TYPES = ("regular", "component", "integration")
_STATES = {"completed": State.DONE, "skipped": State.WITHDRAWN}
_WHOLE = re.compile(r"0*(\d{1,18})(?:\.0+)?")
_ELSEWHERE = re.compile(r"file:.*:task:")


class Task(NamedTuple):
    entry: Entry
    fields: Fields
    needs: dict[str, int]  # The line on which each dependency is named.
    files: list[str]
    is_integration: bool
    key_points: list[str]
    criteria: list[str]
    integration_criteria: list[str]

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def name(self) -> str:
        return f"Task {self.id}" if self.id else "This task"

    def breaks(self, rule: Rule, key: str, message: str, fix: str) -> Finding:
        return rule.at(self.entry.path, self.fields.line_of(key), self.id, message, fix)


def number(text: str) -> str:
    """`2`, `"2"` and `2.0` are one task. `1.10` and `1.1` are two."""
    return whole[1] if (whole := _WHOLE.fullmatch(text.strip())) else text.strip()


def reference(node: Node) -> str:
    """The task that an item names. Numbers are shared by a whole folder, so a file's name adds nothing."""
    text = node.value if isinstance(node, ScalarNode) else Fields(node).text("task")
    return number(_ELSEWHERE.sub("", text, 1) if text.startswith("file:") else text)


def read_task(ledger: str, path: str, fields: Fields, task_id: str) -> Task:
    needs = dict(_needs(fields))
    files = [file for file in fields.texts("files") if file]
    status, detail, notes = fields.text("status") or "pending", fields.text("description"), fields.reporting()
    issue = notes.text("issue")
    entry = Entry(
        ledger=ledger,
        path=path,
        line=fields.line,
        id=task_id,
        title=one_line(fields.text("name")),
        status=status,
        state=_STATES.get(status, State.OPEN),
        target=fields.text("worktree_group"),
        note=one_line(" ".join(notes.text(key) for key in ("reason", "skip_reason", "notes"))),
        detail=detail,
        columns=("Depends on", "Files", "Agent", "Estimate"),
        cells=(
            ", ".join(needs),
            ", ".join(f"`{file}`" for file in files),
            fields.text("agent"),
            fields.text("estimated_time"),
        ),
        issue=linked_issue(f"#{issue}" if issue.isdigit() else issue) or linked_issue(detail),
    )
    task = Task(
        entry=entry,
        fields=fields,
        needs=needs,
        files=files,
        is_integration=_type(fields) == "integration",
        key_points=fields.lenient("implementation").texts("key_points", "point"),
        criteria=fields.texts("success_criteria", "criterion"),
        integration_criteria=fields.texts("integration_criteria", "criterion"),
    )
    _check_required(task)
    return task


def _needs(fields: Fields) -> Iterator[tuple[str, int]]:
    for item in fields.items("depends_on"):
        name = reference(item)
        if not name or (isinstance(item, MappingNode) and "file" not in Fields(item)):
            fix = "Write a task's number, or `{file: plan-01.yaml, task: 2}`."
            fields.complain(line_of(item), "This dependency is in no form that Conductor reads.", fix)
        if name:
            yield name, line_of(item)


def _type(fields: Fields) -> str:
    kind = fields.text("type").lower()
    if kind and kind not in _TYPES:
        fields.complain(
            fields.line_of("type"), f"{quote(kind)} is not a type of task.", suggestion(kind, _TYPES)
        )
    return kind


def _check_required(task: Task) -> None:
    fields = task.fields
    if not task.id:
        fields.complain(fields.line, "This task has no `task_number`.", "Give it the next free number.")
    if not task.entry.title:
        fields.complain(fields.line, f"{task.name} has no `name`.", "Give it one.")
    if task.is_integration and not task.needs:
        message = f"{task.name} is an integration task, but depends on nothing."
        fields.complain(fields.line_of("type"), message, "List what it integrates under `depends_on`.")
    commit = fields.fields("commit")
    if any(key in commit for key in ("type", "body", "files")) and not commit.text("message"):
        fields.complain(fields.line_of("commit"), f"{task.name} has a commit with no `message`.", "Add one.")
