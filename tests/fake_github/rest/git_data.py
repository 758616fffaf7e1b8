"""Refs, tags, commits, trees, blobs and file contents."""

import base64
from urllib.parse import quote

from ..access import require_push
from ..objects import FILE, LINK, SUBMODULE, TREE
from ..protocol import ApiError, Response, found
from .commits import git_commit_json, require_commits
from .routing import route

INLINE_LIMIT = 1024 * 1024


def object_json(repo, sha):
    kind = "tag" if sha in repo.store.tags else "commit"
    return {"type": kind, "sha": sha, "url": f"{repo.url}/git/{kind}s/{sha}"}


def ref_json(repo, name, sha):
    return {
        "ref": f"refs/{name}",
        "url": f"{repo.url}/git/refs/{quote(name)}",
        "object": object_json(repo, sha),
    }


@route("GET", "/git/refs?/(.+)", "contents")
def get_ref(request, name):
    repo = request.repo
    require_commits(repo)
    merges = (pull.merge_commit_sha for pull in repo.pulls if name == f"pull/{pull.number}/merge")
    return ref_json(repo, name, found(repo.refs.get(name) or next(merges, None)))


def target(request):
    sha, store = request.required("sha"), request.repo.store
    if sha not in store.commits and sha not in store.tags:
        raise ApiError(422, "Object does not exist")
    return sha


def writable_ref(request, name):
    require_push(request)
    if name not in request.repo.refs:
        raise ApiError(422, "Reference does not exist")
    branch = name.removeprefix("heads/")
    if branch in request.repo.protections or branch in request.repo.rulesets:
        raise ApiError(422, f"Protected branch update failed for refs/{name}.")
    return request.repo.refs[name]


@route("POST", "/git/refs", "contents")
def create_ref(request):
    require_push(request)
    repo, ref = request.repo, request.required("ref")
    if not ref.startswith("refs/") or ref.count("/") < 2:
        raise ApiError(422, "Reference name must start with 'refs/' and contain at least two slashes")
    if (name := ref.removeprefix("refs/")) in repo.refs:
        raise ApiError(422, "Reference already exists")
    return Response(201, ref_json(repo, name, repo.set_ref(name, target(request))))


@route("PATCH", "/git/refs/(.+)", "contents")
def update_ref(request, name):
    repo, old, new = request.repo, writable_ref(request, name), target(request)
    if not request.json.get("force") and repo.sha(old) not in repo.store.ancestors(repo.sha(new)):
        raise ApiError(422, "Update is not a fast forward")
    return ref_json(repo, name, repo.set_ref(name, new))


@route("DELETE", "/git/refs/(.+)", "contents")
def delete_ref(request, name):
    writable_ref(request, name)
    request.repo.set_ref(name, None)
    return Response(204)


@route("GET", r"/git/tags/(\w+)", "contents")
def get_tag(request, sha):
    repo, tag = request.repo, found(request.repo.store.tags.get(sha))
    return {
        "sha": sha,
        "url": f"{repo.url}/git/tags/{sha}",
        "tag": tag["tag"],
        "message": tag["message"],
        "tagger": {"name": "maintainer", "email": "maintainer@example.com", "date": tag["date"]},
        "object": object_json(repo, tag["target"]),
    }


@route("GET", r"/git/commits/([^/]+)", "contents")
def get_commit(request, sha):
    return git_commit_json(request.repo, found(request.repo.store.commits.get(sha)))


@route("POST", "/git/commits", "contents")
def create_commit(request):
    require_push(request)
    store, tree, parents = request.repo.store, request.required("tree"), request.json.get("parents", [])
    if tree not in store.trees:
        raise ApiError(422, "Tree SHA does not exist")
    if any(parent not in store.commits for parent in parents):
        raise ApiError(422, "Parent SHA does not exist or is not a commit object")
    sha = store.add_commit(tree, parents, request.required("message"), request.login)
    return Response(201, git_commit_json(request.repo, store.commits[sha]))


def find_tree(repo, name):
    if name in repo.store.trees:
        return name
    ref, _, path = name.partition(":")
    entry = (sha := repo.sha(ref)) and repo.store.entry(sha, path)
    return entry[1] if entry and entry[0] == TREE else None


def tree_json(repo, sha, recursive=False):
    entries, url = list(repo.store.walk(sha) if recursive else repo.store.trees[sha].items()), repo.url
    items = []
    for path, (mode, child) in entries[: repo.tree_limit] if recursive else entries:
        kind = {TREE: "tree", SUBMODULE: "commit"}.get(mode, "blob")
        items.append(
            {"path": path, "mode": mode, "type": kind, "sha": child, "url": f"{url}/git/{kind}s/{child}"}
        )
        if kind == "blob":
            items[-1]["size"] = len(repo.store.blobs[child])
    return {
        "sha": sha,
        "url": f"{url}/git/trees/{sha}",
        "tree": items,
        "truncated": len(items) < len(entries),
    }


@route("GET", "/git/trees/(.+)", "contents")
def get_tree(request, name):
    require_commits(request.repo)
    # Any value turns recursion on, "0" and "false" too.
    return tree_json(request.repo, found(find_tree(request.repo, name)), "recursive" in request.query)


@route("POST", "/git/trees", "contents")
def create_tree(request):
    require_push(request)
    repo, store, base = request.repo, request.repo.store, request.json.get("base_tree")
    if base and not (base := find_tree(repo, base)):
        raise ApiError(422, "base_tree is not a valid tree oid")
    listing = store.listing(base)
    for item in request.required("tree"):
        path, mode = item.get("path", ""), item.get("mode")
        if {"", ".", "..", ".git"} & set(path.split("/")):
            raise ApiError(422, "tree.path contains a malformed path component")
        if mode not in (FILE, "100755", LINK, TREE, SUBMODULE):
            raise ApiError(422, "Must supply a valid tree.mode")
        if ("content" in item) == ("sha" in item):
            raise ApiError(422, "Must supply either tree.sha or tree.content. Request will not be processed.")
        sha = store.add_blob(item["content"]) if "content" in item else item["sha"]
        replaced = [known for known in listing if known == path or known.startswith(path + "/")]
        for known in replaced:
            del listing[known]
        if sha is None:
            if not replaced:
                raise ApiError(422, "GitRPC::BadObjectState")
        elif mode == TREE and sha in store.trees:
            listing |= {f"{path}/{name}": entry for name, entry in store.listing(sha).items()}
        elif mode == SUBMODULE or (mode != TREE and sha in store.blobs):
            listing[path] = mode, sha
        else:
            raise ApiError(422, f"tree.sha {sha} is not a valid blob")
    return Response(201, tree_json(repo, store.add_tree(listing)))


def raw(data):
    return Response(200, data, {"Content-Type": "application/vnd.github.raw; charset=utf-8"})


def encoded(data):
    return {"size": len(data), "encoding": "base64", "content": base64.encodebytes(data).decode()}


@route("GET", r"/git/blobs/(\w+)", "contents")
def get_blob(request, sha):
    data = found(request.repo.store.blobs.get(sha))
    if request.wants_raw:
        return raw(data)
    return {"sha": sha, "url": f"{request.repo.url}/git/blobs/{sha}", **encoded(data)}


@route("POST", "/git/blobs", "contents")
def create_blob(request):
    require_push(request)
    content = request.required("content")
    is_encoded = request.json.get("encoding") == "base64"
    sha = request.repo.store.add_blob(base64.b64decode(content) if is_encoded else content)
    return Response(201, {"sha": sha, "url": f"{request.repo.url}/git/blobs/{sha}"})


def content_json(repo, commit, path, mode, sha):
    return {
        "type": {TREE: "dir", LINK: "symlink", SUBMODULE: "submodule"}.get(mode, "file"),
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": sha,
        "size": len(repo.store.blobs.get(sha, b"")),
        "url": f"{repo.url}/contents/{quote(path)}?ref={commit}",
        "html_url": f"{repo.html_url}/blob/{commit}/{quote(path)}",
    }


@route("GET", "/contents/?(.*?)/?", "contents")
def get_contents(request, path):
    repo, ref = request.repo, request.query.get("ref")
    if not (commit := repo.sha(ref)):
        raise ApiError(404, f"No commit found for the ref {ref}" if ref else "This repository is empty.")
    mode, sha = found(repo.store.entry(commit, path))
    if mode == TREE:
        entries = list(repo.store.trees[sha].items())[:1000]
        return [content_json(repo, commit, f"{path}/{name}".lstrip("/"), *entry) for name, entry in entries]
    described, data = content_json(repo, commit, path, mode, sha), repo.store.blobs.get(sha, b"")
    if request.wants_raw:
        return raw(data)
    if mode == LINK:
        return described | {"target": data.decode()}
    return described | (encoded(data) if len(data) <= INLINE_LIMIT else {"encoding": "none", "content": ""})
