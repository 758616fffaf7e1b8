"""Commits made through the API. A branch only ever moves forward, so nobody's work is overwritten."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from shipledger.errors import GitHubError, Refused
from shipledger.github.files import Blob, GitHubCommit
from shipledger.github.repository import Repository


class Moved(GitHubError):
    """The branch is no longer where the commit was built on."""


class Made(NamedTuple):
    sha: str
    message: str
    date: str


def commit(
    repository: Repository,
    onto: GitHubCommit,
    parents: Sequence[str],
    files: Mapping[str, str | Blob | None],
    message: str,
) -> str:
    """The files of `onto`, changed by new texts, existing blobs and deletions."""
    entries: list[dict[str, Any]] = []
    for path, content in files.items():
        known = content if isinstance(content, Blob) else onto.tree.get(path, Blob(""))
        entry = {"path": path, "mode": known.mode, "type": "commit" if known.mode == "160000" else "blob"}
        entries.append(
            entry | ({"content": content} if isinstance(content, str) else {"sha": content and known.sha})
        )
    # Without base_tree, the commit would delete every other file.
    base_tree = repository.get(f"/git/commits/{onto.commit}")["tree"]["sha"]
    tree = repository.write("POST", "/git/trees", {"base_tree": base_tree, "tree": entries}, repeatable=True)
    fields = {"message": message, "tree": tree["sha"], "parents": list(parents)}
    return str(repository.write("POST", "/git/commits", fields, repeatable=True)["sha"])


def advance(repository: Repository, branch: str, sha: str, is_new: bool) -> None:
    try:
        if is_new:
            repository.write(
                "POST", "/git/refs", {"ref": f"refs/heads/{branch}", "sha": sha}, repeatable=True
            )
        else:
            fields = {"sha": sha, "force": False}
            repository.write("PATCH", f"/git/refs/heads/{quote(branch)}", fields, repeatable=True)
    except GitHubError as error:
        if error.status not in (409, 422):
            raise
        if any(words in str(error).lower() for words in ("protected branch", "rule violation")):
            raise Refused(f"The branch `{branch}` is protected. {error}") from None
        raise Moved(str(error), error.status) from None


def history(repository: Repository, head: str, **filters: str) -> Iterator[Made]:
    """Newest first."""
    for raw in repository.client.items(f"{repository.path}/commits", sha=head, **filters):
        yield Made(raw["sha"], raw["commit"]["message"], raw["commit"]["committer"]["date"])


def last_closed_pull(repository: Repository, branch: str) -> int | None:
    owner = repository.name.partition("/")[0]
    found = repository.get("/pulls", state="closed", head=f"{owner}:{branch}", per_page=100)
    return max((pull["number"] for pull in found if pull["head"]["ref"] == branch), default=None)
