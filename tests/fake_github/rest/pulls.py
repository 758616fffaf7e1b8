"""Pull requests."""

from ..protocol import Response, found, invalid
from ..pull import PullRequest
from .commits import changed_files, resolve
from .issues import check_text, ordered, require_editor, set_state
from .routing import route


def find_pull(request, number):
    pull = request.repo.numbered.get(int(number))
    return found(pull if pull and pull.is_pull else None)


def listed_json(pull):
    return pull.pull_json(full=False)


@route("GET", "/pulls", "pull_requests")
def list_pulls(request):
    base, head = request.query.get("base"), request.query.get("head", "")
    pulls = [
        pull
        for pull in request.github.listed(request).values()
        if pull.is_pull
        and base in (None, pull.base)
        # GitHub ignores a head filter that lacks the owner.
        and (":" not in head or head == f"{pull.head_repo.owner}:{pull.branch}")
    ]
    return request.page(ordered(request, pulls), listed_json)


@route("GET", r"/pulls/(\d+)", "pull_requests")
def get_pull(request, number):
    return find_pull(request, number).pull_json()


@route("GET", r"/pulls/(\d+)/files", "pull_requests")
def list_files(request, number):
    pull, store = find_pull(request, number), request.repo.store
    merge_base = store.merge_base(pull.base_sha, pull.head_sha)
    return request.page(changed_files(store, merge_base, pull.head_sha, limit=3000), dict)


@route("POST", "/pulls", "pull_requests")
def create_pull(request):
    repo, data, base = request.repo, request.json, request.required("base")
    title = request.required("title")
    check_text(request)
    owner, _, branch = request.required("head").rpartition(":")
    source = request.github.names.get(f"{owner or repo.owner}/{repo.name}".lower())
    if f"heads/{base}" not in repo.refs:
        raise invalid("PullRequest", "base")
    if not source or f"heads/{branch}" not in source.refs:
        raise invalid("PullRequest", "head")
    if any((p.state, p.head_repo, p.branch, p.base) == ("open", source, branch, base) for p in repo.pulls):
        message = f"A pull request already exists for {source.owner}:{branch}."
        raise invalid("PullRequest", "head", "custom", message)
    if not repo.store.between(repo.refs[f"heads/{base}"], source.refs[f"heads/{branch}"]):
        raise invalid("PullRequest", "head", "custom", f"No commits between {base} and {branch}")
    draft = data.get("draft", False)
    pull = PullRequest(repo, source, branch, base, request.login, data.get("body"), (), title, draft)
    return Response(201, pull.pull_json())


@route("PATCH", r"/pulls/(\d+)", "pull_requests")
def update_pull(request, number):
    pull, data = find_pull(request, number), request.json
    require_editor(request, pull)
    check_text(request)
    if "base" in data and f"heads/{data['base']}" not in request.repo.refs:
        raise invalid("PullRequest", "base")
    set_state(request, pull)
    pull.edit(request.login, **{name: data[name] for name in ("title", "body", "base") if name in data})
    return pull.pull_json()


@route("GET", "/commits/(.+)/pulls", "pull_requests")
def list_pulls_for_commit(request, ref):
    """The merged pull request that brought the commit in, and open ones that hold it."""
    repo, sha = request.repo, resolve(request.repo, ref)

    def holds(pull):
        if pull.merged and sha == pull.merge_commit_sha:
            return True
        if pull.state == "closed" and not pull.merged:
            return False
        base = pull.base_sha if pull.merged else pull.base_tip
        return any(commit.sha == sha for commit in repo.store.between(base, pull.head_sha))

    return request.page(filter(holds, repo.pulls), listed_json)
