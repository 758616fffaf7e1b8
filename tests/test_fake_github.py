"""The fake behaves as GitHub does where other tests lean on it."""

import io
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from github import Auth, Github, GithubException, GithubIntegration, InputGitTreeElement

from tests.fake_github import MergeConflict, Symlink


def client(github, token=None):
    return Github(base_url=github.url, auth=Auth.Token(token or github.token()), retry=None)


@pytest.fixture
def remote(github, repo):
    return client(github).get_repo(repo.full_name)


@pytest.fixture
def call(github, repo):
    def send(method, path, token=None, headers=None, **body):
        headers = {"Authorization": f"token {token or github.token()}", **(headers or {})}
        url = f"{github.url}/repos/acme/demo{path}"
        return requests.request(method, url, json=body or None, headers=headers, allow_redirects=False)

    return send


def test_issues_page_and_change(repo, remote):
    for _ in range(40):
        repo.open_issue()
    issue = remote.create_issue("A1", labels=["blocker"])
    issue.create_comment("Seen").create_reaction("eyes")
    issue.edit(state="closed", state_reason="not_planned")
    issue.edit(state="closed", state_reason="completed")
    assert (issue.state_reason, issue.closed_by.type) == ("not_planned", "Bot")
    assert [event.event for event in issue.get_events()] == ["labeled", "closed"]
    assert [each.number for each in remote.get_issues()] == list(range(40, 0, -1))
    assert [each.title for each in remote.get_issues(state="all", labels=["Blocker"])] == ["A1"]


def test_refusals(github, repo, call):
    assert call("GET", "", token="unknown").status_code == 401
    assert call("POST", "/issues", github.token(permissions={"issues": "read"}), title="x").status_code == 403
    assert call("POST", "/issues", title="x" * 257).status_code == 422
    assert call("POST", "/issues", github.token("outsider"), title="x", labels=["a"]).json()["labels"] == []
    assert call("GET", "", headers={"If-None-Match": call("GET", "").headers["ETag"]}).status_code == 304
    repo.issues[0].transfer(github.repository("acme/other"))
    repo.open_issue().delete()
    assert [call("GET", f"/issues/{number}").status_code for number in (1, 2, 3)] == [301, 410, 404]
    repo.rename("acme/renamed")
    assert call("POST", "/issues", title="x").status_code == 307
    assert client(github).get_repo("acme/demo").name == "renamed"
    with pytest.raises(requests.ConnectionError, match="refused by Responses"):
        requests.get("http://127.0.0.1:10/")


def test_git_data(repo, remote):
    first = repo.commit({"docs/a.md": "hello\n", "link": Symlink("docs/a.md")})
    assert remote.get_contents("docs/a.md").sha == "ce013625030ba8dba906f756967f9e9ca394464a"
    move = [
        InputGitTreeElement("docs/a.md", "100644", "blob", sha=None),
        InputGitTreeElement("b.md", "100644", "blob", content="hello\n"),
    ]
    tree = remote.create_git_tree(move, remote.get_git_tree("main"))
    ref = remote.get_git_ref("heads/main")
    ref.edit(remote.create_git_commit("Move", tree, [remote.get_git_commit(first)]).sha)
    assert [(f.filename, f.previous_filename) for f in remote.compare(first, "main").files] == [
        ("b.md", "docs/a.md")
    ]
    assert [commit.sha for commit in remote.get_commits(path="docs/a.md")] == [repo.sha(), first]
    assert remote.get_git_tag(repo.tag("v1", annotated=True)).object.sha == remote.get_commit("v1").sha
    with tarfile.open(
        fileobj=io.BytesIO(requests.get(remote.get_archive_link("tarball")).content)
    ) as archive:
        assert [member.linkname for member in archive if member.issym()] == ["docs/a.md"]
    with pytest.raises(GithubException, match="not a fast forward"):
        ref.edit(first)


def test_pull_requests_follow_pushes_and_merge_by_line(repo, remote):
    repo.commit({"a": "1\n2\n3\n4\n5\n"})
    issue = repo.open_issue()
    pull = repo.open_pull_request({"b": "new"}, author="outsider", fork=True, body=f"Fixes #{issue.number}")
    rival = repo.open_pull_request({"a": "uno\n2\n3\n4\n5\n"})
    head = pull.push({"a": "one\n2\n3\n4\n5\n"})
    repo.commit({"a": "1\n2\n3\n4\nfive\n"})
    seen = remote.get_pull(pull.number)
    assert (seen.head.sha, seen.head.repo.full_name) == (head, "outsider/demo")
    assert [each.number for each in remote.get_commit(pull.merge()).get_pulls()] == [pull.number]
    assert (repo.read("a"), issue.state) == ("one\n2\n3\n4\nfive\n", "closed")
    with pytest.raises(MergeConflict):
        rival.merge()


def test_checks_and_reruns(repo, remote, call):
    note = {"path": "a", "start_line": 1, "end_line": 1, "annotation_level": "failure", "message": "m"}
    output = {"title": "t", "summary": "s", "annotations": [note] * 50}
    check = remote.create_check_run("shipledger", repo.sha(), output=output)
    check.edit(conclusion="failure", output=output)
    assert (check.status, len(list(check.get_annotations()))) == ("completed", 100)
    assert [each.id for each in remote.get_commit("main").get_check_runs()] == [check.id]
    job = repo.workflow_job(repo.sha(), "shipledger", "failure")
    assert call("POST", f"/actions/jobs/{job.id}/rerun").status_code == 201
    assert call("POST", f"/actions/runs/{job.run.id}/rerun").status_code == 403
    assert [each.status for each in remote.get_workflow_runs(head_sha=repo.sha())[0].jobs()] == [
        "in_progress"
    ]


def test_app_tokens_and_deliveries(github, repo):
    installation = github.app.install(repo, permissions={"issues": "write"})
    app = GithubIntegration(auth=Auth.AppAuth(github.app.id, github.app.private_key), base_url=github.url)
    token = app.get_access_token(installation.id).token
    assert client(github, token).get_repo("acme/demo").create_issue("A1").user.login == "shipledger[bot]"
    with pytest.raises(GithubException, match="not granted"):
        app.get_access_token(installation.id, {"contents": "read"})
    failed = github.app.delivery("push", repo.push_event(), status_code=500)
    github.app.delivery("issues", repo.issues[0].event())
    headers, _ = app.requester.requestJsonAndCheck("GET", "/app/hook/deliveries?per_page=1")
    _, [older] = app.requester.requestJsonAndCheck("GET", headers["link"][1:].partition(">")[0])
    app.requester.requestJsonAndCheck("POST", f"/app/hook/deliveries/{older['id']}/attempts")
    assert [delivery.guid for delivery in github.app.redeliveries] == [failed.guid]


def test_faults_and_lag(github, repo, call):
    github.lag(requests=1)
    github.fail("POST", "/issues$", stored=True)
    assert call("POST", "/issues", title="x").status_code == 502
    assert call("GET", "/issues/1").ok
    assert [len(call("GET", "/issues").json()) for _ in range(2)] == [0, 1]
    github.fail_nth(1, drop=True)
    with pytest.raises(requests.ConnectionError):
        call("POST", "/issues", title="x")
    assert (len(repo.issues), len(github.writes)) == (1, 2)


@pytest.mark.parametrize(
    ("limit", "options"),
    [
        ("content", {"per_minute": 2}),
        ("secondary", {"skip": 2}),
        ("primary", {"remaining": 2, "reset_in": 60}),
    ],
)
def test_limits_lift_with_the_clock(github, call, limit, options):
    getattr(github.limits, limit)(**options)
    assert [call("POST", "/issues", title="x").status_code for _ in range(3)] == [201, 201, 403]
    time.sleep(60)
    assert call("POST", "/issues", title="x").status_code == 201


def test_server_takes_concurrent_clients(github, repo, call):
    with github.serve(), ThreadPoolExecutor(8) as pool:
        numbers = pool.map(lambda _: call("POST", "/issues", title="x").json()["number"], range(40))
        assert sorted(numbers) == list(range(1, 41))
        assert len(list(client(github).get_repo("acme/demo").get_issues())) == 40
        github.fail(drop=True)
        with pytest.raises(requests.ConnectionError):
            call("GET", "")
