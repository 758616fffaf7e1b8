"""History and comparisons."""

from collections import Counter

from ..protocol import ApiError, Response, found
from .routing import route

FILE_LIMIT, COMMIT_LIMIT = 300, 250


def require_commits(repo):
    if not repo.refs:
        raise ApiError(409, "Git Repository is empty.")


def resolve(repo, ref):
    require_commits(repo)
    if not (sha := repo.sha(ref)):
        raise ApiError(422, f"No commit found for SHA: {ref}")
    return sha


def git_commit_json(repo, commit):
    signature = {"name": commit.author, "email": f"{commit.author}@example.com", "date": commit.date}
    return {
        "sha": commit.sha,
        "url": f"{repo.url}/git/commits/{commit.sha}",
        "html_url": f"{repo.html_url}/commit/{commit.sha}",
        "message": commit.message,
        "author": signature,
        "committer": signature,
        "tree": {"sha": commit.tree, "url": f"{repo.url}/git/trees/{commit.tree}"},
        "parents": [{"sha": sha, "url": f"{repo.url}/git/commits/{sha}"} for sha in commit.parents],
    }


def commit_json(repo, sha):
    commit = repo.store.commits[sha]
    inner, user = git_commit_json(repo, commit), repo.github.user_json(commit.author)
    outer = {name: inner.pop(name) for name in ("sha", "html_url", "parents")}
    return outer | {"url": f"{repo.url}/commits/{sha}", "commit": inner, "author": user, "committer": user}


def lines(store, entry):
    return Counter(store.blobs.get(entry[1], b"").splitlines(keepends=True) if entry else ())


def renames(store, removed, added):
    """New path to old: the same blob first, then at least half the lines in common, much as git does."""
    by_blob = {entry[1]: path for path, entry in removed.items()}
    pairs = {path: by_blob.pop(entry[1]) for path, entry in added.items() if entry[1] in by_blob}
    left = {path: lines(store, removed[path]) for path in by_blob.values()}
    if len(left) * len(added) > 10_000:
        return pairs
    for path in sorted(added.keys() - pairs.keys()) if left else ():
        new = lines(store, added[path])
        scores = {p: (old & new).total() / max(old.total(), new.total(), 1) for p, old in left.items()}
        if scores and scores[best := max(scores, key=scores.get)] >= 0.5:
            pairs[path] = best
            del left[best]
    return pairs


def changed_files(store, base, head, limit=FILE_LIMIT):
    old, new = store.listing(base), store.listing(head)
    removed = {path: entry for path, entry in old.items() if path not in new}
    moved = renames(store, removed, {path: entry for path, entry in new.items() if path not in old})
    paths = {path for path in old | new if old.get(path) != new.get(path)} - set(moved.values())
    files = []
    for path in sorted(paths)[:limit]:
        before, after = old.get(moved.get(path, path)), new.get(path)
        was, now = lines(store, before), lines(store, after)
        additions, deletions = (now - was).total(), (was - now).total()
        files.append(
            {
                "filename": path,
                "sha": (after or before)[1],
                "status": "modified" if before and after else "added" if after else "removed",
                "additions": additions,
                "deletions": deletions,
                "changes": additions + deletions,
            }
        )
        if path in moved:
            files[-1] |= {"status": "renamed", "previous_filename": moved[path]}
    return files


def history(store, head, path):
    """Commits that changed `path`, newest first. As in git, a merge follows a parent that it matches."""
    seen, waiting, changed = set(), [head], []
    while waiting:
        if (sha := waiting.pop()) in seen:
            continue
        seen.add(sha)
        commit, entry = store.commits[sha], store.entry(sha, path)
        same = [parent for parent in commit.parents if store.entry(parent, path) == entry]
        waiting += same[:1] or commit.parents
        if not same and (commit.parents or entry):
            changed.append(commit)
    return sorted(changed, key=lambda commit: -commit.order)


@route("GET", "/commits", "contents")
def list_commits(request):
    repo, path, since = request.repo, request.query.get("path"), request.since()
    require_commits(repo)
    head = found(repo.sha(request.query.get("sha")))
    commits = history(repo.store, head, path) if path else repo.store.between(None, head)[::-1]
    shas = (c.sha for c in commits if since <= c.date <= request.query.get("until", c.date))
    return request.page(shas, lambda sha: commit_json(repo, sha))


# A ref may hold slashes, so the sub-resources of a commit are ruled out by name.
@route("GET", "/commits/(?!.+/(?:pulls|check-runs|check-suites|status|statuses)$)(.+)", "contents")
def get_commit(request, ref):
    repo, sha = request.repo, resolve(request.repo, ref)
    if request.headers.get("accept", "").endswith(".sha"):
        return Response(200, sha.encode(), {"Content-Type": "application/vnd.github.sha; charset=utf-8"})
    parent = next(iter(repo.store.commits[sha].parents), None)
    return commit_json(repo, sha) | {"files": changed_files(repo.store, parent, sha)}


def compared(repo, name):
    owner, _, ref = name.rpartition(":")
    if owner:
        repo = found(repo.github.names.get(f"{owner.partition(':')[0]}/{repo.name}".lower()))
    return found(repo.sha(ref))


@route("GET", r"/compare/(.+)\.\.\.(.+)", "contents")
def compare(request, base_name, head_name):
    repo, store = request.repo, request.repo.store
    base, head = compared(repo, base_name), compared(repo, head_name)
    if not (merge_base := store.merge_base(base, head)):
        raise ApiError(404, f"No common ancestor between {base_name} and {head_name}.")
    ahead, behind = store.between(base, head), store.between(head, base)
    if {"page", "per_page"} & request.query.keys():
        response = request.page(ahead, lambda commit: commit_json(repo, commit.sha))
    else:
        response = Response(200, [commit_json(repo, commit.sha) for commit in ahead[-COMMIT_LIMIT:]])
    response.data = {
        "url": request.url.partition("?")[0],
        "html_url": f"{repo.html_url}/compare/{base_name}...{head_name}",
        "base_commit": commit_json(repo, base),
        "merge_base_commit": commit_json(repo, merge_base),
        "status": "diverged"
        if ahead and behind
        else "ahead"
        if ahead
        else "behind"
        if behind
        else "identical",
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": response.data,
        "files": changed_files(store, merge_base, head) if request.number("page", 1) == 1 else [],
    }
    return response
