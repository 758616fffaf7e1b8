"""Issues and their comments."""

import copy
from urllib.parse import quote

from .access import locked


def label_json(repo, name):
    return repo.label(name) | {"url": f"{repo.url}/labels/{quote(name, safe='')}"}


def milestone_json(repo, milestone):
    return milestone and milestone | {"url": f"{repo.url}/milestones/{milestone['number']}"}


class Comment:
    def __init__(self, issue, author, body):
        self.github, self.issue, self.author, self.body = issue.github, issue, author, body
        self.id = self.github.next_id()
        self.created_at = self.updated_at = self.github.clock.stamp()
        self.reactions = []

    def __repr__(self):
        return f"<Comment by {self.author}: {self.body[:60]!r}>"

    @locked
    def edit(self, body):
        # Stamps have whole seconds, and an edit shows only as a later one.
        if self.github.clock.stamp() == self.created_at:
            self.github.clock.advance(1)
        self.body, self.updated_at = body, self.github.clock.stamp()
        self.issue.touch()

    @locked
    def delete(self):
        self.issue.comments.remove(self)
        del self.issue.repo.comments[self.id]

    def json(self):
        repo = self.issue.repo
        return {
            "id": self.id,
            "url": f"{repo.url}/issues/comments/{self.id}",
            "html_url": f"{self.issue.html_url}#issuecomment-{self.id}",
            "issue_url": f"{repo.url}/issues/{self.issue.number}",
            "body": self.body,
            "user": self.github.user_json(self.author),
            "author_association": repo.association(self.author),
            "performed_via_github_app": self.github.app.behind(self.author),
            "created_at": self.created_at,
            "updated_at": self.updated_at,
        }

    @locked
    def event(self, action="created"):
        return self.issue.repo.event(self.author, action=action, issue=self.issue.json(), comment=self.json())


class Issue:
    is_pull = False

    def __init__(self, repo, title, body, author, labels):
        self.github, self.repo = repo.github, repo
        self.id = self.github.next_id()
        self.number = len(repo.numbered) + 1
        self.title, self.body, self.author = title, body, author
        self.state = "open"
        self.state_reason = self.closed_at = self.closed_by = self.milestone = self.moved_to = None
        self.deleted = self.locked = False
        self.labels, self.assignees, self.comments, self.events = [], [], [], []
        self.touch()
        self.created_at = self.updated_at
        self.add_labels(*labels, by=author)
        repo.numbered[self.number] = self

    def __repr__(self):
        return f"<#{self.number} {self.state} {self.title!r}>"

    @property
    def exists(self):
        return not (self.deleted or self.moved_to)

    @property
    def html_url(self):
        return f"{self.repo.html_url}/{'pull' if self.is_pull else 'issues'}/{self.number}"

    def touch(self):
        self.updated_at, self.update_order = self.github.clock.stamp(), self.github.next_id()

    def snapshot(self):
        frozen = copy.copy(self)
        frozen.labels, frozen.comments = list(self.labels), [copy.copy(c) for c in self.comments]
        return frozen

    def record(self, event, by, **fields):
        self.touch()
        self.events.append(
            {"id": self.update_order, "event": event, "actor": by, "created_at": self.updated_at, **fields}
        )

    @locked
    def comment(self, author, text):
        self.comments.append(comment := Comment(self, author, text))
        self.repo.comments[comment.id] = comment
        self.touch()
        return comment

    @locked
    def edit(self, by="maintainer", **fields):
        """Set title, body, assignees, milestone or, for a pull request, base and draft."""
        if fields.get("title", self.title) != self.title:
            self.record("renamed", by, rename={"from": self.title, "to": fields["title"]})
        for name, value in fields.items():
            if getattr(self, name) != value:
                setattr(self, name, value)
                self.touch()

    @locked
    def close(self, by="maintainer", reason="completed", commit_id=None):
        if self.state == "open":
            self.record("closed", by, state_reason=reason, commit_id=commit_id)
            self.state, self.state_reason = "closed", reason
            self.closed_by, self.closed_at = by, self.updated_at

    @locked
    def reopen(self, by="maintainer"):
        if self.state == "closed":
            self.record("reopened", by)
            # closed_by outlives a reopening on GitHub too.
            self.state, self.state_reason, self.closed_at = "open", "reopened", None

    @locked
    def add_labels(self, *names, by="maintainer"):
        for label in map(self.repo.label, names):
            if label["name"] not in self.labels:
                self.labels.append(label["name"])
                self.record("labeled", by, label={"name": label["name"], "color": label["color"]})

    @locked
    def remove_label(self, name, by="maintainer"):
        label = self.repo.label(name)
        self.labels.remove(label["name"])
        self.record("unlabeled", by, label={"name": label["name"], "color": label["color"]})

    def delete(self):
        self.deleted = True

    @locked
    def transfer(self, repo):
        self.moved_to = repo.open_issue(self.title, self.body, self.author)
        self.moved_to.state, self.moved_to.state_reason = self.state, self.state_reason
        for comment in self.comments:
            self.moved_to.comment(comment.author, comment.body)
            del self.repo.comments[comment.id]
        return self.moved_to

    def json(self):
        repo, user = self.repo, self.github.user_json
        url = f"{repo.url}/issues/{self.number}"
        return {
            "id": self.id,
            "node_id": f"I_{self.id}",
            "number": self.number,
            "url": url,
            "repository_url": repo.url,
            "comments_url": f"{url}/comments",
            "html_url": self.html_url,
            "title": self.title,
            "body": self.body or None,
            "user": user(self.author),
            "author_association": repo.association(self.author),
            "performed_via_github_app": self.github.app.behind(self.author),
            "state": self.state,
            "state_reason": self.state_reason,
            "locked": self.locked,
            "labels": [label_json(repo, name) for name in self.labels],
            "assignees": [user(login) for login in self.assignees],
            "milestone": milestone_json(repo, self.milestone),
            "comments": len(self.comments),
            "created_at": self.created_at,
            "updated_at": self.updated_at,
            "closed_at": self.closed_at,
            "closed_by": user(self.closed_by),
        }

    @locked
    def event(self, action="opened", sender=None, **fields):
        return self.repo.event(sender or self.author, action=action, issue=self.json(), **fields)
