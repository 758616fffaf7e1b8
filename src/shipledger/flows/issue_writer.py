"""Carries out the mirror's steps, each against the issue as it is at that moment."""

import time
from contextlib import suppress
from typing import Any

from shipledger import markers
from shipledger.errors import Denied, GitHubError, Unavailable
from shipledger.flows.mirrored import MirroredIssues
from shipledger.flows.replies import is_close_answered
from shipledger.github import issues
from shipledger.markers import Marker, digest
from shipledger.model import Description, Entry
from shipledger.policy.matching import Issue
from shipledger.policy.mirror import LABEL, Action, Mirror, Step, duplicate
from shipledger.render import issue as render
from shipledger.render.links import Links

_STATES = {
    Action.REOPEN: {"state": "open", "state_reason": "reopened"},
    Action.COMPLETE: {"state": "closed", "state_reason": "completed"},
    Action.DROP: {"state": "closed", "state_reason": "not_planned"},
    Action.DUPLICATE: {"state": "closed", "state_reason": "duplicate"},
}
# Time for a write that timed out to land, before we look for it.
_SETTLE = 2
# Discussions take numbers too, so a new issue may lie well above the last one.
_WIDE_GAP = 10


class IssueWriter:
    def __init__(self, found: MirroredIssues, mirror: Mirror, links: Links) -> None:
        self.repository = found.repository
        self._found = found
        self._mirror = mirror
        self._links = links
        self._milestones = issues.Milestones(found.repository)

    def apply(self, step: Step) -> Step | None:
        """Returns what was done, which is nothing if someone else has seen to it meanwhile."""
        entry = step.entry
        if not step.issue:
            return self._create(entry) if entry else None
        # A list may lag, and writing a stale body back would lose what a person has added since.
        issue = self._found.refresh(step.issue.number)
        if not issue:
            return self._replace(entry) if entry else None
        if issue.marker and issue.marker[:2] not in (step.marker[:2], (step.issue.marker or ())[:2]):
            return None  # It was matched on what its marker no longer says.
        current = self._mirror.step(entry, issue) if entry else self._duplicate(issue, step.original)
        if current:
            self._change(current, issue)
        return current

    def _duplicate(self, issue: Issue, original: int) -> Step | None:
        return duplicate(issue, original) if self._found.refresh(original) else None

    def _replace(self, entry: Entry) -> Step | None:
        """Its issue is listed but gone, and an earlier run may have opened another already."""
        self._found.look_everywhere()
        steps = self._mirror.plan(self._found, self.repository.name).steps
        step = next((step for step in steps if step.entry == entry), None)
        return self.apply(step) if step else None

    def _issue_of(self, entry: Entry) -> Issue | None:
        key = (entry.ledger, entry.id)
        marked = (issue for issue in self._found if issue.marker and not issue.marker.duplicate)
        return next((issue for issue in marked if issue.marker and issue.marker[:2] == key), None)

    def _require_access(self) -> None:
        """A reader can open an issue too, but GitHub then drops its labels in silence."""
        login = "" if self.repository.client.is_installation else self.repository.login
        try:
            if not login or self.repository.role(login) != "read":
                return
        except Denied:  # Only those with write access may ask.
            pass
        raise Denied(f"{login} has no write access to {self.repository.name}, which the mirror needs.", 403)

    def _create(self, entry: Entry, again: bool = True) -> Step:
        self._require_access()
        title = render.title(entry)
        marker = self._mirror.marker(entry)._replace(heading=digest(title))
        fields: dict[str, Any] = {"title": title, "body": self._text(entry, marker, "")}
        fields["labels"] = [LABEL, *marker.labels]
        if marker.milestone:
            fields["milestone"] = self._milestones.number(marker.milestone)
        try:
            posted = issues.create(self.repository, **fields)
        except Unavailable:
            time.sleep(_SETTLE)
            self._found.look().look_above(_WIDE_GAP)
            if made := self._issue_of(entry):
                return Step(Action.CREATE, marker, entry, made)
            if not again:
                raise
            return self._create(entry, again=False)
        self._found.posted[posted.number] = posted
        return Step(Action.CREATE, marker, entry, Issue(posted.number, marker=marker))

    def _change(self, step: Step, issue: Issue) -> None:
        entry, old, marker = step.entry, issue.marker or Marker("", ""), step.marker
        fields: dict[str, Any] = dict(_STATES.get(step.action, {}))
        # Of a retired entry only the ID and its fate may be left, and then the issue has the last copy.
        shown = entry if entry and (entry.title or entry.unresolved or not issue.marker) else None
        if shown and digest(issue.title) == old.heading and (title := render.title(shown)) != issue.title:
            fields["title"], marker = title, marker._replace(heading=digest(title))
        if (labels := _labels(issue, old, marker)) != list(issue.labels):
            fields["labels"] = labels
        if marker.milestone != old.milestone and issue.milestone.casefold() == old.milestone.casefold():
            fields["milestone"] = self._milestones.number(marker.milestone) if marker.milestone else None
        if shown:
            text = self._text(shown, marker, issue.body if issue.marker else "")
        else:
            text = markers.with_marker(render.KIND, issue.body, render.marker_line(marker))

        is_own = issue.marker and not issue.comment
        if is_own:
            fields["body"] = text
        # The marker goes last: until it changes, the next run still sees the work as undone.
        if fields:
            issues.update(self.repository, issue.number, **fields)
        if issue.comment:
            issues.edit_comment(self.repository, issue.comment, text)
        elif not is_own:
            issues.add_comment(self.repository, issue.number, text)
        self._notify(step, self._found.posted[issue.number])

    def _notify(self, step: Step, posted: issues.Posted) -> None:
        if step.action is Action.REMIND and is_close_answered(self.repository, posted):
            return
        description = self._mirror.snapshot.describe(step.entry) if step.entry else Description()
        if notice := render.notice(step, description):
            with suppress(issues.Locked):
                issues.add_comment(self.repository, posted.number, notice)

    def _text(self, entry: Entry, marker: Marker, around: str) -> str:
        description = self._mirror.snapshot.describe(entry)
        for brief in (False, True):
            region = render.region(entry, description, marker, self._links, brief)
            if len(text := markers.with_region(render.KIND, around, region)) <= render.LARGEST_BODY:
                return text
        raise GitHubError(
            f"The issue for {entry.id} has no room left in its body. Move some text to a comment."
        )


def _labels(issue: Issue, old: Marker, new: Marker) -> list[str]:
    """Only what we changed changes: a label of ours that a person removed stays removed."""
    dropped = set(old.labels) - set(new.labels)
    kept = [label for label in issue.labels if label.lower() not in dropped]
    wanted = [LABEL, *(label for label in new.labels if label not in old.labels)]
    return kept + [label for label in wanted if label not in map(str.lower, kept)]
