"""Runs the `/ledger` commands in one comment, once, and answers."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from shipledger import commands
from shipledger.commands import Command
from shipledger.errors import CouldNotTell, Denied, GitHubError, Missing, Refused
from shipledger.flows import overrides, proposing
from shipledger.flows.editing import Proposal
from shipledger.flows.mirrored import MirroredIssues
from shipledger.flows.pull_request import Conversation
from shipledger.flows.replies import post_reply, reply_to
from shipledger.flows.sync import default_branch
from shipledger.github import issues, pulls
from shipledger.github.files import GitHubCommit
from shipledger.github.issues import Comment, Posted
from shipledger.github.pulls import PullRequest
from shipledger.github.repository import ACTIONS_BOT, Repository
from shipledger.load import load, load_config, require_ledger
from shipledger.phrases import listed, quote, suggestion
from shipledger.policy import requests
from shipledger.render import inert, reply

_MOST_COMMANDS = 10


class Answered(NamedTuple):
    recheck: bool = False  # An override was recorded, so the pull request needs its check again.
    text: str = ""  # Empty if there was nothing to answer.


def answer(
    repository: Repository, number: int, comment_id: int, committer: Repository | None = None
) -> Answered:
    """Safe to repeat. `committer` makes the commits, if they need another token than the replies."""
    comment = issues.comment(repository, comment_id)
    # Anyone with write access can edit a comment, so an edited one is no longer its author's word.
    if (
        not comment
        or comment.is_edited
        or comment.author.is_bot
        or comment.body.startswith("<!-- shipledger:")
    ):
        return Answered()
    asked = commands.parse(comment.body)
    place = _place(repository, number) if asked else None
    if not place:
        return Answered()
    if (earlier := reply_to(repository, issues.comments(repository, number), comment_id)) is not None:
        return Answered(recheck="override" in earlier)
    request = _Request(repository, committer or repository, place, comment)
    try:
        text = request.run(asked)
    except Denied as error:
        post_reply(repository, number, comment_id, reply.refused(str(error)))
        raise
    except GitHubError:
        raise  # With no reply, so that trying again runs it.
    except (Refused, CouldNotTell) as error:
        text, request.recorded = reply.refused(str(error)), {}
    post_reply(repository, number, comment_id, text, request.recorded)
    return Answered(bool(request.recorded), text)


def _place(repository: Repository, number: int) -> Posted | PullRequest | None:
    """Not every server shows a pull request among its issues."""
    posted = issues.get(repository, number)
    if posted:
        return pulls.get(repository, number) if posted.is_pull_request else posted
    try:
        return pulls.get(repository, number)
    except Missing:
        return None


class _Request:
    def __init__(
        self, repository: Repository, committer: Repository, place: Posted | PullRequest, comment: Comment
    ) -> None:
        self._repository, self._committer = repository, committer
        self._place, self._comment = place, comment
        self._pull = place if isinstance(place, PullRequest) else None
        self.recorded: dict[str, Any] = {}

    @cached_property
    def _setting(self) -> requests.Setting:
        issue = None
        if isinstance(self._place, Posted):
            found = MirroredIssues(self._repository, load_config(self._main))
            found.remember(self._place, search_comments=True)
            issue = next(iter(found))
            issue = issue._replace(marker=None) if issue.stranger else issue
        return requests.Setting(self._comment.author.login, issue, self._repository.name)

    @cached_property
    def _main(self) -> GitHubCommit:
        return default_branch(self._repository)

    def run(self, asked: Sequence[Command]) -> str:
        """All the edits of a comment are one commit, made last, so any refusal changes nothing."""
        if len(asked) > _MOST_COMMANDS:
            raise Refused(f"A comment may hold {_MOST_COMMANDS} commands at most.")
        for command in asked:
            if command.name not in requests.NAMES:
                raise Refused(
                    f"There is no command {quote(command.name)}. {suggestion(command.name, requests.NAMES)}"
                )
        edits = [command for command in asked if command.name in requests.EDITS]
        if edits and not self._repository.can_write(self._comment.author.login):
            raise Refused(
                "Editing the ledger needs write access to this repository. You can open a pull request."
            )
        others = {"help": lambda _: reply.HELP, "show": self._show, "override": self._override}
        texts = [others[command.name](command) for command in dict.fromkeys(asked) if command.name in others]
        return "\n\n".join([*texts, *([self._edit(edits)] if edits else [])])

    def _show(self, command: Command) -> str:
        source = GitHubCommit(self._repository, self._pull.head) if self._pull else self._main
        snapshot = require_ledger(load(source), self._repository.name)
        entry, _ = requests.addressed(snapshot, command.rest, self._setting)
        return reply.shown(entry, snapshot.describe(entry), snapshot.blocks(entry))

    def _override(self, command: Command) -> str:
        if not self._pull:
            raise Refused("An override is for one pull request, so comment there.")
        if self._repository.role(self._comment.author.login) not in overrides.ROLES:
            raise Refused("Only a maintainer or an admin can override the gate.")
        blockers = Conversation(self._repository, self._pull).check().judgement.blockers
        ids, reason = overrides.named(command, {entry.id for entry in blockers})
        if not ids or not reason:
            standing = listed([entry.name for entry in blockers]) or "none"
            raise Refused(
                f"Name blockers that stand, then give a reason that does not begin like an ID. "
                f"This pull request meets {standing}."
            )
        keys = [[entry.ledger, entry.id] for entry in blockers if entry.id in ids]
        self.recorded["override"] = [*self.recorded.get("override", ()), *keys]
        left = [entry.name for entry in blockers if entry.id not in ids]
        text = f"This pull request may pass {listed(ids)}: “{reason}”. The release gate is unchanged."
        return inert.inline(text + (f" It does not cover {listed(left)}." if left else ""))

    def _taken(self) -> Iterator[str]:
        """IDs that this branch may lack: those of the default branch, and those on their way to it."""
        rolling = proposing.rolling(self._repository) if self._pull else None
        for source in (self._main, *([GitHubCommit(self._repository, rolling.head)] if rolling else [])):
            for ledger in load(source).ledgers.values():
                yield from (one.id for one in (*ledger.entries, *ledger.archived))

    def _edit(self, edits: Sequence[Command]) -> str:
        def plan(proposal: Proposal) -> Proposal:
            for command in edits:
                edit, ledger = requests.edit_of(command, proposal.after, self._setting)
                if edit.action == "add":
                    edit = edit._replace(values={**edit.values, "taken": " ".join(self._taken())})
                proposal = proposal.then(edit, ledger, date.today())
            return proposal

        request = f"comment {self._comment.id}"
        proposed = proposing.propose(self._repository, self._committer, self._pull, request, plan)
        is_here = proposed.pull == self._place.number
        return reply.proposed(*proposed, is_here, starts_checks(self._committer))


def starts_checks(committer: Repository) -> bool:
    return committer.login not in (ACTIONS_BOT, "")
