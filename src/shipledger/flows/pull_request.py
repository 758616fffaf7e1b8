"""Judges a pull request or a merge queue's group on GitHub, and reports on it."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from shipledger import markers
from shipledger.errors import BadConfig, CouldNotTell, Denied, Missing
from shipledger.flows.mirrored import MirroredIssues
from shipledger.flows.overrides import overrides
from shipledger.flows.versions import load_versions
from shipledger.github import files, issues, pulls
from shipledger.github.issues import Comment
from shipledger.github.pulls import PullRequest
from shipledger.github.repository import Repository
from shipledger.policy import mirror
from shipledger.policy.comparison import Comparison, compare
from shipledger.policy.gate import Judgement, Standing, Why, could_not_tell, is_release, judge, named_blockers
from shipledger.render import comment
from shipledger.render.links import Links

_QUEUED = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


class Checked(NamedTuple):
    judgement: Judgement
    plan: mirror.Plan
    links: Links
    warnings: Sequence[str] = ()
    whose: str = ""  # Such as "#12", if this is the strictest of several verdicts on one commit.

    @property
    def note(self) -> str:
        return (
            self.whose
            and f"This commit has more than one verdict. The strictest counts, which is that of {self.whose}."
        )

    @property
    def summary(self) -> str:
        text = comment.summary(self.judgement, self.plan, self.links)
        return f"> [!NOTE]\n> {self.note}\n\n{text}" if self.whose else text


def untold(problem: object) -> Checked:
    """With no ledger to show, it links to nothing."""
    return Checked(could_not_tell(str(problem)), mirror.Plan(), Links("", ""))


class Conversation:
    """A pull request and its comments, which are fetched once, and only if they are needed."""

    def __init__(self, repository: Repository, pull: PullRequest | int) -> None:
        self.repository = repository
        self.pull = pulls.get(repository, pull) if isinstance(pull, int) else pull

    @cached_property
    def comments(self) -> list[Comment]:
        return list(issues.comments(self.repository, self.pull.number))

    def check(self, base: str = "", head: str = "") -> Checked:
        """Judge it as it would merge now, or between the two commits that a merge queue made for it."""
        repository, pull = self.repository, self.pull
        difference = files.compare(repository, base or pull.base_branch, head or pull.head)
        links = Links(repository.url, pull.base_branch, difference.head.commit, difference.changed)
        try:
            change = compare(load_versions(*difference, f"{repository.name} on {pull.base_branch}"))
        except BadConfig as error:
            return untold(error)
        plan, warnings = self._preview(change)
        named = named_blockers(pull.description, change.blockers, plan.numbers, repository.name)
        releases = is_release(change.base.config, pull.head_branch, pull.into_default, pull.labels)
        judgement = judge(change, Standing(releases, named))
        if judgement.why is Why.NAMES and not self._author_can_write():
            judgement = judge(change, judgement.standing._replace(may_name=False))
        if judgement.why in (Why.BLOCKED, Why.RELEASE_BLOCKED):
            comments = self.comments
            try:
                granted = overrides(repository, comments)
            except Denied as error:  # A fork's read-only token may not ask for a role.
                granted, warnings = [], [*warnings, f"An override could not be confirmed. {error}"]
            judgement = judge(change, judgement.standing._replace(overrides=granted))
        return Checked(judgement, plan, links, warnings)

    def _author_can_write(self) -> bool:
        # A bot has no role, but it could not have pushed a branch here without write access.
        author = self.pull.author
        try:
            return not self.pull.is_fork if author.is_bot else self.repository.can_write(author.login)
        except Denied:  # A fork's read-only token may not ask.
            return False

    def _preview(self, change: Comparison) -> tuple[mirror.Plan, list[str]]:
        config = change.base.config
        if not config.mirror_enabled or not (change.blockers or change.changes):
            return mirror.Plan(), []
        try:
            found = list(MirroredIssues(self.repository, config).labelled())
        except (Denied, Missing) as error:
            return mirror.Plan(), [f"Blockers are not linked to their issues. {error}"]
        plan = mirror.preview(change, found, self.repository.name)
        return plan if self.pull.into_default else plan._replace(steps=()), []

    def publish(self, checked: Checked) -> None:
        self._say(comment.comment(*checked[:3]), comment.has_news(checked.judgement, checked.plan))

    def retract(self) -> None:
        """With no ledger there is no verdict, so an earlier one must not stay on show."""
        self._say(f"{markers.write(comment.KIND)}\n{comment.NO_LEDGER}", is_news=False)

    def _say(self, body: str, is_news: bool) -> None:
        """Keep one comment up to date. It is not written if it would not change."""
        if not self.pull.is_open:
            return
        ours = next(filter(self._is_ours, self.comments), None)
        if ours and ours.body.replace("\r\n", "\n").strip() != body.strip():
            issues.edit_comment(self.repository, ours.id, body)
        elif not ours and is_news:
            issues.add_comment(self.repository, self.pull.number, body)

    def _is_ours(self, posted: Comment) -> bool:
        if not posted.body.startswith("<!-- shipledger:") or not markers.has(comment.KIND, posted.body):
            return False
        # A colleague's pasted copy is theirs, so a person counts only if the token is that person's.
        return self.repository.may_be_us(posted.author) or posted.author.login == self.repository.login


def check_merge_group(repository: Repository, branch: str, base: str, head: str) -> Checked:
    """`base` is the group's parent, which holds all that is queued ahead."""
    number = _QUEUED.search(branch)
    if not number:
        raise CouldNotTell(f"The merge group {branch} does not name its pull request.")
    return Conversation(repository, int(number[1])).check(base, head)
