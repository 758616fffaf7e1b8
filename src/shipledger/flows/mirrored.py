"""Finds the issues that mirror entries, and believes only those whose author may be believed."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from shipledger import markers
from shipledger.config import Config
from shipledger.github import issues
from shipledger.github.issues import Comment, Posted
from shipledger.github.repository import ACTIONS_BOT, Repository, User
from shipledger.markers import Marker, digest
from shipledger.policy.matching import Issue
from shipledger.policy.mirror import LABEL, has_label

_MOST_PROBED = 3


class MirroredIssues:
    """A listing that fails raises: it is never taken for an empty one."""

    def __init__(self, repository: Repository, config: Config) -> None:
        self.repository = repository
        self.posted: dict[int, Posted] = {}
        self._authors = config.mirror_authors
        self._issues: dict[int, Issue] = {}
        self._is_complete = False

    def __iter__(self) -> Iterator[Issue]:
        return iter(self._issues.values())

    def labelled(self) -> "MirroredIssues":
        self._add(issues.listed(self.repository, labels=LABEL))
        return self

    def look(self) -> "MirroredIssues":
        """The labelled issues, and the latest changed, among which is any whose label was just removed."""
        latest, self._is_complete = issues.recent(self.repository)
        self._add(latest)
        return self if self._is_complete else self.labelled()

    def look_everywhere(self) -> None:
        """Before anything is created: every issue that we may have opened, label or no label."""
        if not self._is_complete:
            known = (
                self.posted[issue.number].author.login for issue in self if issue.marker and not issue.comment
            )
            for author in filter(
                None, dict.fromkeys([ACTIONS_BOT, self.repository.login, *self._authors, *known])
            ):
                self._add(issues.listed(self.repository, creator=author))
        self.look_above()

    def look_above(self, gap: int = 2) -> None:
        """Issues newer than any that we know, by number, since the lists may not have them yet."""
        newer = list(islice(issues.above(self.repository, max(self.posted, default=0), gap), _MOST_PROBED))
        self._add(newer)
        if len(newer) == _MOST_PROBED:
            # Old issues may have crowded the newest out of `look`, and thousands may lie between.
            self._add(issues.recent(self.repository, sort="created")[0])
            self._add(issues.above(self.repository, max(self.posted), gap))

    def refresh(self, number: int) -> Issue | None:
        """The issue as it is this moment, its comments searched too. None if it is gone."""
        self._issues.pop(number, None)
        posted = issues.get(self.repository, number)
        if posted:
            self.remember(posted, search_comments=True)
        return self._issues.get(number)

    def _add(self, found: Iterable[Posted]) -> None:
        for posted in found:
            if posted.number not in self.posted:
                self.remember(posted)

    def remember(self, posted: Posted, search_comments: bool = False) -> None:
        self.posted[posted.number] = posted
        if posted.is_pull_request:
            return
        issue = Issue(
            posted.number, posted.title, posted.body, posted.is_open, posted.labels, posted.milestone
        )._replace(author=posted.author.login)
        is_labelled = has_label(posted.labels)
        has_comments = posted.has_comments and (is_labelled or search_comments)
        texts: Iterable[Comment] = chain(
            [Comment(0, posted.body, posted.author, "", False)],
            issues.comments(self.repository, posted.number) if has_comments else (),
        )
        for text in texts:
            if not markers.has("issue", text.body):
                continue
            if self.trusts(text.author, posted):
                issue = issue._replace(
                    marker=markers.read_marker(text.body), body=text.body, comment=text.id, stranger=""
                )
                break
            # A bot may echo anyone's text, so its comment counts only on an issue that we ask about.
            if text.author.is_bot and is_labelled and not issue.stranger and (search_comments or not text.id):
                marker = markers.read_marker(text.body)
                issue = issue._replace(marker=marker, stranger=text.author.login, comment=text.id)
                if not text.id:
                    break
        if not issue.marker and is_labelled and self._is_a_mirror(posted):
            issue = _by_title(issue)
        if issue.marker or search_comments:
            self._issues[posted.number] = issue

    def _is_a_mirror(self, posted: Posted) -> bool:
        """Whether the account that opened an issue is one that mirrors."""
        author = posted.author
        if author.is_bot or author.login in self._authors:
            return self.trusts(author, posted)
        return self._is_own(author)

    def _is_own(self, author: User) -> bool:
        """Whether our personal token is this account's."""
        return not self.repository.client.is_installation and author.login == self.repository.login

    def trusts(self, author: User, posted: Posted) -> bool:
        repository = self.repository
        if self._is_own(author) or author.login in self._authors or repository.trusts(author):
            return True
        return repository.may_be_us(author) and has_label(posted.labels)


def _by_title(issue: Issue) -> Issue:
    """An issue of ours whose marker someone has edited away still names its entry in its title."""
    entry_id, _, title = issue.title.partition(": ")
    if not title or " " in entry_id:
        return issue
    marker = Marker("", entry_id, issue.is_open, title=digest(title), heading=digest(issue.title))
    return issue._replace(marker=marker)
