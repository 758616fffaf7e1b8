"""What a plan's `planner_compliance` block holds its tasks to."""

import re
from collections.abc import Collection, Iterator, Sequence

from shipledger.formats.plan import rules
from shipledger.formats.plan.fields import Fields
from shipledger.formats.plan.tasks import Task
from shipledger.model import Finding
from shipledger.phrases import quote, suggestion

_KEYS = ("planner_version", "strict_enforcement", "required_features")
_ABOUT_DOCS = re.compile(r"(?i)document|readme|changelog|\bdocs\b|\.md$")
_NEEDED_SHARE = 30  # Per cent of the key points' terms.
_MOST_TERMS = 1000


def lint(path: str, compliance: Fields, tasks: Sequence[Task], has_registry: bool) -> Iterator[Finding]:
    for key in compliance:
        if key not in _KEYS:
            message = f"{quote(key)} is not a key of `planner_compliance`."
            compliance.complain(compliance.line_of(key), message, suggestion(key, _KEYS))
    features = compliance.texts("required_features")
    if "data_flow_registry" in features and not has_registry:
        message = "The plan requires a `data_flow_registry`, but that is missing or empty."
        compliance.complain(compliance.line_of("required_features"), message, "List producers and consumers.")
    is_strict = compliance.text("strict_enforcement").lower() in ("true", "yes", "on")
    if is_strict and not re.fullmatch(r"v?\d+\.\d+\.\d+", compliance.text("planner_version")):
        message = "`planner_version` is not a version of three numbers."
        yield rules.STRICT.at(path, compliance.line_of("planner_version"), "", message, "Write it as 1.2.3.")
    for task in tasks:
        if task.is_integration and not task.integration_criteria:
            message = f"{task.name} is an integration task with no `integration_criteria`."
            fix = "Say what must hold between the parts that it joins."
            yield task.breaks(rules.STRICT if is_strict else rules.INTEGRATION, "type", message, fix)
        for key, problem, fix in _lapses(task, features) if is_strict else ():
            yield task.breaks(rules.STRICT, key, f"{task.name} {problem}.", fix)


def _lapses(task: Task, features: Collection[str]) -> Iterator[tuple[str, str, str]]:
    if task.integration_criteria and not task.is_integration:
        yield "integration_criteria", "has `integration_criteria`", "Set `type: integration`, or remove them."
    if "success_criteria" in features:
        if not task.key_points:
            yield "implementation", "has no key points", "List them under `implementation.key_points`."
        elif not _shares_terms(task):
            fix = f"Use at least {_NEEDED_SHARE}% of the key points' terms in them."
            yield "success_criteria", "has criteria that say little of its key points", fix
    if "runtime_metadata" not in task.fields:
        yield "", "has no `runtime_metadata`", "Add it, or turn `strict_enforcement` off."
        return
    runtime = task.fields.fields("runtime_metadata")
    is_about_docs = any(map(_ABOUT_DOCS.search, (task.entry.title, *task.files)))
    if "documentation_targets" in features and is_about_docs and not runtime.items("documentation_targets"):
        yield "runtime_metadata", "changes documentation, but has no `documentation_targets`", "List them."
    waits = task.needs and re.search(r"(?i)depend|prerequisite", task.entry.detail)
    if "dependency_checks" in features and waits and not runtime.items("dependency_checks"):
        yield "runtime_metadata", "speaks of its dependencies, but has no `dependency_checks`", "List them."


def _shares_terms(task: Task) -> bool:
    """A term is a long word, or one that looks like a name from the code."""
    words = (word.strip(".,;:()[]{}\"'`") for point in task.key_points for word in point.lower().split())
    terms = {word for word in words if len(word) > (3 if "_" in word or "." in word else 5)}
    kept = sorted(terms - {"function", "method"})[:_MOST_TERMS]
    criteria = " ".join(task.criteria).lower()
    needed = max(len(kept) * _NEEDED_SHARE // 100, 1)
    return not kept or not task.criteria or sum(term in criteria for term in kept) >= needed
