"""Sentences that the terminal and the comment share. They are inline markdown, not yet escaped."""

from collections.abc import Iterator, Sequence

from shipledger.model import Entry, State, Verdict
from shipledger.phrases import count, listed
from shipledger.policy.changes import Change, Kind
from shipledger.policy.gate import Judgement, Why
from shipledger.policy.mirror import Action, Step
from shipledger.snapshot import Snapshot

SIGNS = {Verdict.PASS: "✅", Verdict.FAIL: "❌", Verdict.UNKNOWN: "⚠️"}

_STEPS = {
    Action.CREATE: "open an issue for {id}",
    Action.ADOPT: "take on {issue} for {id}",
    Action.REOPEN: "reopen {issue} for {id}",
    Action.COMPLETE: "close {issue} for {id} as completed",
    Action.DROP: "close {issue} for {id} as not planned",
    Action.REMIND: "say on {issue} that {id} still blocks",
    Action.DUPLICATE: "close {issue} for {id} as a duplicate",
    Action.UPDATE: "update {issue} for {id}",
}


def names(entries: Sequence[Entry], last: str = "and") -> str:
    return listed([entry.name for entry in entries], last)


def headline(judgement: Judgement) -> str:
    blockers, errors = count(len(judgement.blockers), "blocker"), count(len(judgement.errors), "error")
    change, why = judgement.comparison, judgement.why
    if why is Why.PROBLEM:
        return "Could not tell"
    if why is Why.UNREADABLE:
        return "Could not tell: a ledger cannot be read"
    if not change and why is Why.CLEAR and judgement.blockers:  # Only the lint was asked for.
        return f"No errors; {blockers} left before the release"
    if not change:
        faults = [
            text for text, found in ((blockers, judgement.blockers), (errors, judgement.errors)) if found
        ]
        return (
            f"Not ready to ship: {listed(faults)}" if faults else "Ready to ship: no blockers and no errors"
        )
    old_errors = count(len(change.old_errors), "error")
    left = f"{blockers} left before the release"
    return {
        Why.ERRORS: f"Fails: this change brings {errors}",
        Why.OLD_ERRORS: f"Fails: this is a release, and the ledger has {old_errors}",
        Why.RELEASE_BLOCKED: f"Fails: this release has {blockers}",
        Why.BLOCKED: f"Fails: {blockers} must be settled before other work merges",
        Why.CLEAR: "Passes: no blockers",
        Why.GATE_OFF: f"Passes: the pull-request gate is off; {left}",
        Why.OVERRIDDEN: f"Passes by override; {left}",
        Why.ONLY_LEDGERS: f"Passes: it changes nothing but ledgers and their set-up; {left}",
        Why.ADVANCES: f"Passes: it moves {names(change.advanced)} forward; {left}",
        Why.NAMES: f"Passes: it works on {names(judgement.standing.named)}; {left}",
        Why.NOT_A_RELEASE: f"Passes: it is not a release; {left}",
    }[why]


def ways_forward(judgement: Judgement) -> Iterator[str]:
    change, standing = judgement.comparison, judgement.standing
    if judgement.why not in (Why.BLOCKED, Why.RELEASE_BLOCKED):
        return
    example = next((entry.id for entry in judgement.blockers if entry.id), "ID")
    if judgement.why is Why.BLOCKED:
        if standing.named and not standing.may_name:
            yield "Naming a blocker counts only when the pull request's author has write access."
        else:
            yield f"If this is work on a blocker, put `Ledger: {example}` in the description."
        yield "Or move a blocker forward here: change its status, or add a line to its detail block."
        yield "Or wait: this passes once the blockers are settled on the base branch."
    else:
        yield "Resolve each blocker, or demote or withdraw it with a reason."
    if change:
        promoted = [made.entry for made in change.changes if made.kind is Kind.PROMOTED]
        if promoted and standing.is_release:
            yield (
                f"This release promotes {names(promoted)}, and its tag would fail on that. "
                "Tag first, then promote in a pull request that changes only the ledger."
            )
        every = " ".join(entry.id for entry in judgement.blockers) if len(judgement.blockers) < 9 else "IDS"
        yield f"In an emergency, a maintainer can comment `/ledger override {every} <reason>`."


def change_phrase(change: Change, merged: Snapshot) -> str:
    """What happens to an entry, to follow its ID."""
    entry, old = change.entry, change.before or change.entry
    if change.kind is Kind.RESOLVED:
        phrase = merged.describe(entry).claim or "resolved"
    elif change.kind is Kind.ADDED:
        phrase = "added as a blocker" if merged.blocks(entry) else "added"
    elif change.kind in (Kind.DEMOTED, Kind.PROMOTED, Kind.RETARGETED):
        verb = "moved" if change.kind is Kind.RETARGETED else change.kind
        phrase = f"{verb} from {old.target or 'nothing'} to {entry.target or 'nothing'}"
    elif change.kind is Kind.STATUS:
        phrase = f"now {status(entry)}"
    elif change.kind is Kind.MOVED:
        phrase = f"moved to `{entry.ledger}`"
    elif change.kind is Kind.EDITED and old.id != entry.id:
        phrase = f"renumbered from {old.id}" if old.id else "given its ID"
    elif change.kind is Kind.EDITED and old.title != entry.title:
        phrase = "reworded"
    else:
        phrase = "has a new note" if change.kind is Kind.NOTED else change.kind
    return f"{phrase} and archived" if change.archived and change.kind is not Kind.ARCHIVED else phrase


def quoted_words(change: Change) -> str:
    """The reason or claim that a reviewer should weigh."""
    is_telling = change.kind not in (Kind.EDITED, Kind.MOVED, Kind.ARCHIVED)
    return change.words if is_telling else ""


def status(entry: Entry) -> str:
    if entry.state is State.OWED:
        return "fixed, owes a check"
    return entry.status


def step_phrase(step: Step, entry_id: str) -> str:
    is_real = step.issue and step.issue.number > 0
    return _STEPS[step.action].format(
        id=entry_id, issue=f"#{step.issue.number}" if step.issue and is_real else "the issue"
    )


def sync_outcome(done: int, remaining: int, dry_run: bool = False) -> str:
    if dry_run and remaining:
        return f"Dry run: {count(remaining, 'change')} to make, and none made."
    if remaining:
        return f"Made {count(done, 'change')}; {remaining} remain, and the next run carries on."
    return f"Made {count(done, 'change')}." if done else "Nothing to change."
