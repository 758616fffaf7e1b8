"""A repository, as a test arranges and inspects it."""

from .access import ROLES, locked
from .checks import WorkflowRun
from .issue import Issue
from .objects import FILE, LINK, Store, Symlink
from .pull import PullRequest

NO_COMMIT = "0" * 40


class Repository:
    def __init__(self, github, full_name, default_branch="main", private=False, parent=None):
        self.github = github
        self.id = github.next_id()
        self.default_branch = default_branch
        self.private = private
        self.parent = parent
        self.archived = False
        self.has_issues = True
        self.tree_limit = 100_000
        self.collaborators = {"maintainer": "admin", "writer": "write", "reader": "read"}
        self.store = parent.store if parent else Store(github.clock)
        self.refs = {}
        self.previous = {}
        self.numbered = {}
        self.pulls = []
        self.comments = {}
        self.labels = {}
        self.milestones = []
        self.check_runs = []
        self.workflow_runs = []
        self.deployment_reviews = []
        self.rulesets = {}
        self.protections = {}
        github.repositories[self.id] = self
        self.rename(full_name)

    def rename(self, full_name):
        """The old name keeps redirecting."""
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.github.names[full_name.lower()] = self

    @property
    def url(self):
        return f"{self.github.url}/repos/{self.full_name}"

    @property
    def html_url(self):
        return f"{self.github.server_url}/{self.full_name}"

    @property
    @locked
    def issues(self):
        """Open and closed issues, oldest first, without pull requests."""
        return [issue for issue in self.numbered.values() if not issue.is_pull and issue.exists]

    def permission(self, login):
        role = self.collaborators.get(login, "none" if self.private else "read")
        return ROLES.get(role, role)

    def association(self, login):
        return "COLLABORATOR" if login in self.collaborators else "NONE"

    def sha(self, ref=None):
        """The commit that a branch, tag or hash names, or None."""
        ref = self.default_branch if ref in (None, "HEAD") else ref
        if ref in self.store.commits:
            return ref
        name = ref.removeprefix("refs/")
        sha = next((self.refs[n] for n in (name, f"tags/{name}", f"heads/{name}") if n in self.refs), ref)
        while sha in self.store.tags:
            sha = self.store.tags[sha]["target"]
        matches = [known for known in self.store.commits if known.startswith(sha)] if len(sha) >= 7 else []
        return matches[0] if len(matches) == 1 else None

    @locked
    def read(self, path, ref=None):
        entry = self.store.entry(self.sha(ref), path)
        return entry and self.store.blobs[entry[1]].decode()

    @locked
    def set_ref(self, name, sha):
        """Move `heads/x` or `tags/x` by force; None deletes it."""
        self.previous[name] = self.refs.pop(name, None)
        if sha:
            self.refs[name] = sha
        for pull in self.pulls + (self.parent.pulls if self.parent else []):
            if pull.state == "open" and pull.head_repo is self and name == f"heads/{pull.branch}":
                if sha:
                    pull.follow_head()
                else:
                    pull.close()
        return sha

    @locked
    def commit(self, files, branch=None, message="Change files", author="maintainer"):
        """None deletes a file. A new branch starts from the default one. Returns the hash."""
        name = f"heads/{branch or self.default_branch}"
        parent = self.refs.get(name) or self.sha()
        listing = self.store.listing(parent)
        for path, content in files.items():
            if content is None:
                del listing[path]
            else:
                listing[path] = LINK if isinstance(content, Symlink) else FILE, self.store.add_blob(content)
        tree = self.store.add_tree(listing)
        return self.set_ref(name, self.store.add_commit(tree, [parent] if parent else [], message, author))

    @locked
    def branch(self, name, start=None):
        return self.set_ref(f"heads/{name}", self.sha(start))

    @locked
    def tag(self, name, ref=None, annotated=False):
        """Returns what the ref points at: for an annotated tag, the tag object."""
        sha = self.sha(ref)
        return self.set_ref(f"tags/{name}", self.store.add_tag(name, sha, name) if annotated else sha)

    @locked
    def fork(self, owner):
        if not (fork := self.github.names.get(f"{owner}/{self.name}".lower())):
            fork = Repository(self.github, f"{owner}/{self.name}", self.default_branch, self.private, self)
            fork.collaborators = {owner: "admin"}
            fork.refs = {name: sha for name, sha in self.refs.items() if not name.startswith("pull/")}
        return fork

    def label(self, name, color="ededed", description=None):
        if name.lower() not in self.labels:
            fields = {"name": name, "color": color, "description": description, "default": False}
            self.labels[name.lower()] = {"id": self.github.next_id(), **fields}
        return self.labels[name.lower()]

    @locked
    def open_issue(self, title="An issue", body=None, author="maintainer", labels=()):
        return Issue(self, title, body, author, labels)

    @locked
    def open_pull_request(
        self, files=None, branch=None, base=None, author="writer", body=None, labels=(), fork=False, **fields
    ):
        """Commit `files`, if any, to `branch`, which starts from `base` if new. Fields: title, draft."""
        base = base or self.default_branch
        branch = branch or f"change-{len(self.numbered) + 1}"
        source = self.fork(author) if fork else self
        if f"heads/{branch}" not in source.refs:
            source.branch(branch, self.refs[f"heads/{base}"])
        if files is not None:
            source.commit(files, branch, author=author)
        return PullRequest(self, source, branch, base, author, body, labels, **fields)

    def require_checks(self, *names, branch=None, ruleset=True):
        """Reported through the API only: `pull.merge()` does not enforce it."""
        (self.rulesets if ruleset else self.protections)[branch or self.default_branch] = list(names)

    @locked
    def workflow_job(self, sha, name="shipledger", conclusion="success", event="pull_request", run=None):
        """Add a job and its check run, in a new workflow run by default. No conclusion: still running."""
        return (run or WorkflowRun(self, sha, event)).add_job(name, conclusion)

    def json(self):
        return {
            "id": self.id,
            "name": self.name,
            "full_name": self.full_name,
            "owner": self.github.user_json(self.owner, "User" if self.parent else "Organization"),
            "private": self.private,
            "visibility": "private" if self.private else "public",
            "fork": self.parent is not None,
            "archived": self.archived,
            "disabled": False,
            "has_issues": self.has_issues,
            "default_branch": self.default_branch,
            "url": self.url,
            "html_url": self.html_url,
        }

    @locked
    def event(self, sender="maintainer", **fields):
        """A webhook payload: `fields` and what every event of this repository carries."""
        payload = {"repository": self.json(), "sender": self.github.user_json(sender)}
        for installation in self.github.app.installations.values():
            if self in installation.repositories:
                payload["installation"] = {"id": installation.id}
        return payload | fields

    @locked
    def push_event(self, branch=None, tag=None, sender="maintainer"):
        """The payload for the latest move of a ref."""
        name = f"tags/{tag}" if tag else f"heads/{branch or self.default_branch}"
        before, after, head = self.previous.get(name), self.refs.get(name), self.sha(name)
        moved = bool(before and after and not tag)
        commits = [self._pushed(c) for c in self.store.between(before, head)] if moved else []
        return self.event(
            sender,
            ref=f"refs/{name}",
            before=before or NO_COMMIT,
            after=after or NO_COMMIT,
            created=not before,
            deleted=not after,
            forced=moved and before not in self.store.ancestors(head),
            commits=commits,
            head_commit=head and self._pushed(self.store.commits[head]),
        )

    def _pushed(self, commit):
        old, new = self.store.listing(next(iter(commit.parents), None)), self.store.listing(commit.sha)
        return {
            "id": commit.sha,
            "message": commit.message,
            "timestamp": commit.date,
            "added": [path for path in new if path not in old],
            "removed": [path for path in old if path not in new],
            "modified": [path for path in new if path in old and old[path] != new[path]],
        }
