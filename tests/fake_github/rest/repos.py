"""Repositories, people, branch rules and archives."""

import io
import re
import tarfile

from ..access import require_push
from ..objects import LINK, SUBMODULE
from ..protocol import ApiError, Response, found
from .commits import commit_json
from .routing import route


@route("GET", "", "metadata")
def get_repository(request):
    return request.repo.json()


@route("GET", r"/collaborators/([^/]+)/permission", "metadata")
def get_permission(request, login):
    authenticated(request)
    require_push(request)
    repo = request.repo
    permission = (
        "none" if login.endswith("[bot]") and login not in repo.collaborators else repo.permission(login)
    )
    role = repo.collaborators.get(login, "" if permission == "none" else permission)
    return {"permission": permission, "role_name": role, "user": request.github.user_json(login)}


def authenticated(request):
    if not request.token:
        raise ApiError(401, "Requires authentication")
    return request.token


@route("GET", "/user")
def get_user(request):
    if authenticated(request).is_bot:
        raise ApiError(403, "Resource not accessible by integration")
    return request.github.user_json(request.login)


@route("POST", "(?:/api)?/graphql")
def graphql(request):
    login = authenticated(request).login
    if re.fullmatch(r"(query\w*)?\{viewer\{login\}\}", re.sub(r"\s", "", request.required("query"))):
        return {"data": {"viewer": {"login": login}}}
    return {"errors": [{"message": "The fake GitHub answers only { viewer { login } }"}]}


@route("GET", "/rules/branches/(.+)", "metadata")
def get_rules(request, branch):
    checks = [{"context": name} for name in request.repo.rulesets.get(branch, ())]
    rule = {
        "type": "required_status_checks",
        "parameters": {"required_status_checks": checks, "strict_required_status_checks_policy": False},
        "ruleset_source_type": "Repository",
        "ruleset_source": request.repo.full_name,
        "ruleset_id": 1,
    }
    return request.page([rule] if checks else [], dict)


def required_checks(repo, branch):
    names = repo.protections.get(branch, [])
    return {"contexts": names, "checks": [{"context": name, "app_id": None} for name in names]}


def branch_sha(repo, branch):
    if f"heads/{branch}" not in repo.refs:
        raise ApiError(404, "Branch not found")
    return repo.refs[f"heads/{branch}"]


@route("GET", "/branches/(.+)/protection", "administration")
def get_protection(request, branch):
    repo = request.repo
    branch_sha(repo, branch)
    if branch not in repo.protections:
        raise ApiError(404, "Branch not protected")
    checks = required_checks(repo, branch) | {"strict": False}
    return {"url": f"{repo.url}/branches/{branch}/protection", "required_status_checks": checks}


@route("GET", "/branches/(.+)", "contents")
def get_branch(request, branch):
    repo = request.repo
    enabled = branch in repo.protections
    checks = required_checks(repo, branch) | {"enforcement_level": "non_admins" if enabled else "off"}
    return {
        "name": branch,
        "commit": commit_json(repo, branch_sha(repo, branch)),
        "protected": enabled or branch in repo.rulesets,
        "protection": {"enabled": enabled, "required_status_checks": checks},
        "protection_url": f"{repo.url}/branches/{branch}/protection",
    }


@route("GET", "/tarball(?:/(.+))?", "contents")
def get_tarball(request, ref):
    location = f"{request.origin}/_codeload/{request.repo.id}/legacy.tar.gz/{found(request.repo.sha(ref))}"
    return Response(302, None, {"Location": location})


@route("GET", r"/_codeload/(\d+)/legacy\.tar\.gz/(\w+)")
def download_tarball(request, repo_id, ref):
    repo = found(request.github.repositories.get(int(repo_id)))
    sha, buffer = found(repo.sha(ref)), io.BytesIO()
    root = f"{repo.owner}-{repo.name}-{sha[:7]}"
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1, pax_headers={"comment": sha}) as archive:
        folder = tarfile.TarInfo(root)
        folder.type, folder.mode = tarfile.DIRTYPE, 0o775
        archive.addfile(folder)
        for path, (mode, blob) in repo.store.walk(repo.store.commits[sha].tree):
            member, data = tarfile.TarInfo(f"{root}/{path}"), repo.store.blobs.get(blob)
            if mode == LINK:
                member.type, member.linkname = tarfile.SYMTYPE, data.decode()
            elif data is None or mode == SUBMODULE:
                member.type, member.mode = tarfile.DIRTYPE, 0o775
            else:
                member.size = len(data)
            archive.addfile(member, io.BytesIO(data) if member.size else None)
    return Response(200, buffer.getvalue(), {"Content-Type": "application/x-gzip"})
