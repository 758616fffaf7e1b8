"""Pull requests: issues that also have a head, a base and a merge."""

import re

from .access import locked
from .issue import Issue
from .objects import MergeConflict

CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)", re.IGNORECASE)


class PullRequest(Issue):
    is_pull = True

    def __init__(self, repo, head_repo, branch, base, author, body, labels, title="A change", draft=False):
        super().__init__(repo, title, body, author, labels)
        self.head_repo, self.branch, self.base, self.draft = head_repo, branch, base, draft
        self.merged = False
        self.merged_by = self._merge_sha = None
        self._trials = {}
        self.follow_head()
        repo.pulls.append(self)

    def follow_head(self):
        self.head_sha = self.repo.refs[f"pull/{self.number}/head"] = self.head_repo.sha(
            f"heads/{self.branch}"
        )
        # As on GitHub, base.sha goes stale when only the base moves.
        self.base_sha = self.base_tip
        self.touch()

    @property
    def base_tip(self):
        return self.repo.refs.get(f"heads/{self.base}") or self.base_sha

    @property
    @locked
    def merge_commit_sha(self):
        """The merge; before that the test merge, or None while it conflicts."""
        if self.merged:
            return self._merge_sha
        store, parents = self.repo.store, (self.base_tip, self.head_sha)
        if parents not in self._trials:
            try:
                tree = store.merged_tree(*parents)
                self._trials[parents] = store.add_commit(tree, parents, "Test merge", self.author)
            except MergeConflict:
                self._trials[parents] = None
        return self._trials[parents]

    def push(self, files, message="Change files", author=None):
        return self.head_repo.commit(files, self.branch, message, author or self.author)

    @locked
    def edit(self, by="maintainer", **fields):
        super().edit(by, **fields)
        if "base" in fields:
            self.base_sha = self.base_tip

    @locked
    def reopen(self, by="maintainer"):
        super().reopen(by)
        self.follow_head()

    @locked
    def merge(self, by="maintainer", squash=False):
        """Return the new commit on the base, or raise MergeConflict."""
        if self.state != "open":
            raise ValueError(f"#{self.number} is closed")
        store, base = self.repo.store, self.base_tip
        tree = store.merged_tree(base, self.head_sha)
        parents = [base] if squash else [base, self.head_sha]
        sha = store.add_commit(tree, parents, f"{self.title} (#{self.number})", by)
        self.merged, self.merged_by, self._merge_sha, self.base_sha = True, by, sha, base
        self.record("merged", by, commit_id=sha)
        self.close(by, reason=None)
        self.repo.set_ref(f"heads/{self.base}", sha)
        if self.base == self.repo.default_branch:
            texts = [self.body or "", *(commit.message for commit in store.between(base, self.head_sha))]
            for number in CLOSING.findall("\n".join(texts)):
                if (issue := self.repo.numbered.get(int(number))) and not issue.is_pull:
                    issue.close(by)
        return sha

    def json(self):
        """Its shape in the issue API."""
        link = {
            "url": f"{self.repo.url}/pulls/{self.number}",
            "html_url": self.html_url,
            "merged_at": self.closed_at if self.merged else None,
        }
        return super().json() | {"draft": self.draft, "pull_request": link}

    def _side(self, repo, branch, sha):
        data = repo.json()
        return {
            "label": f"{repo.owner}:{branch}",
            "ref": branch,
            "sha": sha,
            "user": data["owner"],
            "repo": data,
        }

    def pull_json(self, full=True):
        """Lists leave out what `full` adds, `merged` included."""
        data = self.json()
        data |= {"issue_url": data["url"], **data.pop("pull_request")}
        for name in ("state_reason", "closed_by", "comments", "repository_url", "performed_via_github_app"):
            del data[name]
        data["head"] = self._side(self.head_repo, self.branch, self.head_sha)
        data["base"] = self._side(self.repo, self.base, self.base_sha)
        data["merge_commit_sha"] = sha = self.merge_commit_sha
        if full:
            data |= {
                "merged": self.merged,
                "merged_by": self.github.user_json(self.merged_by),
                "mergeable": None if self.merged else bool(sha),
                "mergeable_state": "unknown" if self.merged else "clean" if sha else "dirty",
                "maintainer_can_modify": False,
                "comments": len(self.comments),
            }
        return data

    @locked
    def event(self, action="opened", sender=None, **fields):
        fields |= {"action": action, "number": self.number, "pull_request": self.pull_json()}
        return self.repo.event(sender or self.author, **fields)
