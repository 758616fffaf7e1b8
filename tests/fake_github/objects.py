"""Git objects and merges. Blobs and trees have the hashes that git gives them."""

import hashlib
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FILE, LINK, TREE, SUBMODULE = "100644", "120000", "040000", "160000"


class MergeConflict(Exception):
    pass


class Symlink(str):
    """As a file's content: a symbolic link to this target."""


def object_sha(kind, data):
    return hashlib.sha1(b"%s %d\0" % (kind.encode(), len(data)) + data).hexdigest()


def blob_sha(content):
    return object_sha("blob", content.encode() if isinstance(content, str) else content)


@dataclass
class Commit:
    sha: str
    tree: str
    parents: list
    message: str
    author: str
    date: str
    order: int


class Store:
    """The objects of a repository and its forks. A listing maps each path to (mode, sha)."""

    def __init__(self, clock):
        self.clock = clock
        self.blobs = {}
        self.trees = {}
        self.commits = {}
        self.tags = {}

    def add_blob(self, content):
        data = content.encode() if isinstance(content, str) else content
        self.blobs[sha := blob_sha(data)] = data
        return sha

    def add_tree(self, listing):
        entries, folders = {}, defaultdict(dict)
        for path, entry in listing.items():
            name, _, rest = path.partition("/")
            if rest:
                folders[name][rest] = entry
            else:
                entries[name] = entry
        entries |= {name: (TREE, self.add_tree(inside)) for name, inside in folders.items()}
        ordered = sorted(entries.items(), key=lambda item: item[0] + "/" * (item[1][0] == TREE))
        data = b"".join(f"{m.lstrip('0')} {name}\0".encode() + bytes.fromhex(s) for name, (m, s) in ordered)
        self.trees[sha := object_sha("tree", data)] = dict(ordered)
        return sha

    def add_commit(self, tree, parents, message, author):
        order = len(self.commits)
        sha = object_sha("commit", repr((tree, parents, message, author, order)).encode())
        self.commits[sha] = Commit(sha, tree, list(parents), message, author, self.clock.stamp(), order)
        return sha

    def add_tag(self, name, target, message):
        sha = object_sha("tag", repr((name, target, message)).encode())
        self.tags[sha] = {"tag": name, "target": target, "message": message, "date": self.clock.stamp()}
        return sha

    def walk(self, tree, prefix=""):
        for name, (mode, sha) in self.trees[tree].items():
            yield prefix + name, (mode, sha)
            if mode == TREE:
                yield from self.walk(sha, f"{prefix}{name}/")

    def listing(self, sha):
        """The files of a commit or a tree; none for None."""
        tree = self.commits[sha].tree if sha in self.commits else sha
        return {path: entry for path, entry in self.walk(tree) if entry[0] != TREE} if sha else {}

    def entry(self, commit, path):
        entry = TREE, self.commits[commit].tree
        for name in filter(None, path.split("/")):
            if entry[0] != TREE or (entry := self.trees[entry[1]].get(name)) is None:
                return None
        return entry

    def ancestors(self, sha):
        seen, waiting = set(), [sha]
        while waiting:
            if (sha := waiting.pop()) not in seen:
                seen.add(sha)
                waiting += self.commits[sha].parents
        return seen

    def between(self, base, head):
        """What `git log --reverse base..head` lists."""
        shas = self.ancestors(head) - (self.ancestors(base) if base else set())
        return sorted((self.commits[sha] for sha in shas), key=lambda commit: commit.order)

    def merge_base(self, one, other):
        common = self.ancestors(one) & self.ancestors(other)
        return max(common, key=lambda sha: self.commits[sha].order, default=None)

    def merged_tree(self, ours, theirs):
        base, left, right = map(self.listing, (self.merge_base(ours, theirs), ours, theirs))
        merged = {p: self._merge_entry(p, base.get(p), left.get(p), right.get(p)) for p in left | right}
        return self.add_tree({path: entry for path, entry in merged.items() if entry})

    def _merge_entry(self, path, base, ours, theirs):
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        if not (base and ours and theirs):
            raise MergeConflict(path)
        with tempfile.TemporaryDirectory() as folder:
            for name, (_, sha) in {"ours": ours, "base": base, "theirs": theirs}.items():
                Path(folder, name).write_bytes(self.blobs[sha])
            command = ["git", "merge-file", "--stdout", "ours", "base", "theirs"]
            result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if result.returncode:
            raise MergeConflict(path)
        return (theirs if ours[0] == base[0] else ours)[0], self.add_blob(result.stdout)
