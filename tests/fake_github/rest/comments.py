"""Issue comments and reactions to them."""

from ..access import require_push
from ..protocol import Response, check_length, found, invalid
from .issues import BODY_LIMIT, EITHER, find_issue, require_editor, require_scope
from .routing import route

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def find_comment(request, comment_id):
    comment = request.repo.comments.get(int(comment_id))
    require_scope(request, found(comment if comment and comment.issue.exists else None).issue)
    return comment


def comment_body(request):
    check_length("IssueComment", "body", body := request.required("body"), BODY_LIMIT)
    if not body.strip():
        raise invalid("IssueComment", "body", "unprocessable", "Body cannot be blank")
    return body


@route("GET", r"/issues/(\d+)/comments", EITHER)
def list_comments(request, number):
    listed, since = request.github.listed(request).get(find_issue(request, number).number), request.since()
    return request.page(c for c in (listed.comments if listed else ()) if c.updated_at >= since)


@route("GET", "/issues/comments", EITHER)
def list_repository_comments(request):
    issues, since = request.github.listed(request).values(), request.since()
    comments = [c for issue in issues if issue.exists for c in issue.comments if c.updated_at >= since]
    sort = request.query.get("sort")
    comments.sort(
        key=lambda comment: (comment.updated_at if sort == "updated" else "", comment.id),
        reverse=bool(sort) and request.query.get("direction") == "desc",
    )
    return request.page(comments)


@route("POST", r"/issues/(\d+)/comments", EITHER)
def create_comment(request, number):
    issue = find_issue(request, number)
    if issue.locked:
        require_push(request)
    return Response(201, issue.comment(request.login, comment_body(request)).json())


@route("GET", r"/issues/comments/(\d+)", EITHER)
def get_comment(request, comment_id):
    return find_comment(request, comment_id).json()


@route("PATCH", r"/issues/comments/(\d+)", EITHER)
def update_comment(request, comment_id):
    require_editor(request, comment := find_comment(request, comment_id))
    comment.edit(comment_body(request))
    return comment.json()


@route("DELETE", r"/issues/comments/(\d+)", EITHER)
def delete_comment(request, comment_id):
    require_editor(request, comment := find_comment(request, comment_id))
    comment.delete()
    return Response(204)


def reaction_json(request, comment, reaction):
    return {
        "id": comment.id * 1000 + comment.reactions.index(reaction),
        "user": request.github.user_json(reaction[0]),
        "content": reaction[1],
        "created_at": comment.created_at,
    }


@route("GET", r"/issues/comments/(\d+)/reactions", EITHER)
def list_reactions(request, comment_id):
    comment = find_comment(request, comment_id)
    reactions = [r for r in comment.reactions if request.query.get("content") in (None, r[1])]
    return request.page(reactions, lambda reaction: reaction_json(request, comment, reaction))


@route("POST", r"/issues/comments/(\d+)/reactions", EITHER)
def create_reaction(request, comment_id):
    comment, reaction = find_comment(request, comment_id), (request.login, request.required("content"))
    if reaction[1] not in REACTIONS:
        raise invalid("Reaction", "content")
    if is_new := reaction not in comment.reactions:
        comment.reactions.append(reaction)
    return Response(201 if is_new else 200, reaction_json(request, comment, reaction))
