"""GitHub's limits and oddities, and input that cannot be used."""

import pytest

from shipledger.errors import GitHubError, RateLimited, Unavailable
from shipledger.flows.connect import api_url, connect, server_url
from shipledger.github import issues
from shipledger.github.files import GitHubCommit
from tests.action_runs import READ_ONLY, action, check, propose, push, run_step, states, sync
from tests.fake_github import Symlink, blob_sha
from tests.ledgers import CONFIG, DONE, ledger, row

ONE = ledger(row("A1"))
RESOLVED = ledger(row("A1", status=DONE))


@pytest.fixture
def repository(github, repo):
    return connect(github.environment(repo), repo.full_name)


@pytest.mark.parametrize("fault", [{}, {"drop": True}])
def test_a_read_is_retried_and_a_creation_never(github, repo, repository, fault):
    github.fail("GET", times=2, **fault)
    assert repository.default_branch == "main"
    github.fail("POST", stored=True, **fault)
    with pytest.raises(Unavailable):
        issues.create(repository, title="Once")
    assert len(repo.issues) == 1


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(("header", "waited"), [(True, 20), (False, 60)])
def test_a_secondary_limit_is_waited_out(github, repo, repository, status, header, waited):
    github.limits.secondary(20, status=status, header=header)
    issues.create(repository, title="Once")
    assert (github.clock.sleeps, len(repo.issues)) == ([waited], 1)


def test_a_limit_that_outlasts_a_minute_is_not_hammered(github, repository):
    github.limits.secondary(600, header=False)
    with pytest.raises(RateLimited):
        repository.get("")
    assert github.limits.refused == 2


@pytest.mark.parametrize(("reset_in", "code"), [(30, 1), (3000, 2)])
def test_the_hourly_limit_is_waited_for_only_if_it_ends_soon(github, repo, reset_in, code):
    repo.commit({"UNFORGET.md": ONE})
    github.limits.primary(remaining=1, reset_in=reset_in)
    step = check(propose(repo))
    assert (step.code, "rate limit" in step.log) == (code, code == 2)


def test_a_cached_list_notices_a_new_page(github, repo, repository):
    for count in 100, 0, 1:
        for _ in range(count):
            repo.open_issue()
        assert len(list(issues.listed(repository))) == len(repo.issues)
    assert 304 in [request.status for request in github.requests]


def test_a_refusal_names_the_field(repository):
    with pytest.raises(GitHubError, match="title is too long"):
        issues.create(repository, title="x" * 300)


def test_a_comment_is_read_by_its_id(repo, repository):
    comment = repo.open_issue().comment("writer", "Hello")
    assert issues.comment(repository, comment.id).body == "Hello"
    comment.delete()
    assert issues.comment(repository, comment.id) is None


def test_a_ledger_over_a_megabyte(repo):
    notes = "A line of history.\n\n" * 60_000
    assert (push(repo, f"{ONE}\n## Notes\n\n{notes}").code, states(repo)) == (0, ["A1 open"])


def test_a_ledger_over_the_limit_is_refused_unread(github, repo):
    data = b"x" * 21 * 2**20
    step = push(repo, data)
    assert (step.code, "20 MB" in step.log) == (2, True)
    assert not [request for request in github.requests if blob_sha(data) in request.path]


def test_a_truncated_tree_hides_no_ledger(repo):
    repo.tree_limit = 20
    files = {f"{folder}/{number}.txt": "" for folder in "abc" for number in range(15)}
    push(repo, files | {"z/deep/UNFORGET.md": ONE})
    assert states(repo) == ["A1 open"]


def test_a_blocker_removed_beyond_the_300th_file(repo):
    repo.commit({"z/UNFORGET.md": ONE})
    files = {f"a/{number}.txt": str(number) for number in range(320)} | {"z/UNFORGET.md": ledger()}
    assert "blocker-removed" in check(propose(repo, files, body="Ledger: A1")).log


def test_many_files_come_in_one_archive_without_the_token(github, repo, repository):
    files = {f"src/{number}.py": str(number) for number in range(30)}
    source = GitHubCommit(repository, repo.commit(files))
    assert {path: data.decode() for path, data in source.scan(files)} == files
    assert (len(github.requests), "authorization" in github.requests[-1].headers) == (3, False)


def test_a_renamed_repository_is_read_and_written(repo):
    push(repo, ONE)
    repo.commit({"UNFORGET.md": ledger(row("A1", status=DONE), row("A2"))})
    repo.rename("acme/renamed")
    assert sync(repo, "--repo", "acme/demo").code == 0
    assert states(repo) == ["A1 completed", "A2 open"]


def test_odd_branch_and_folder_names(github):
    repo = github.repository("acme/odd", {"büro #1/UNFORGET.md": ONE}, default_branch="trunk/a#b%c")
    assert (sync(repo).code, states(repo), check(propose(repo)).code) == (0, ["A1 open"], 1)


@pytest.mark.parametrize(
    ("given", "server", "api"),
    [
        ({}, "https://github.com", "https://api.github.com"),
        (
            {"GITHUB_API_URL": "https://git.example/api/v3"},
            "https://git.example",
            "https://git.example/api/v3",
        ),
        ({"GITHUB_SERVER_URL": "https://git.example/"}, "https://git.example", "https://git.example/api/v3"),
        ({"GITHUB_SERVER_URL": "https://acme.ghe.com"}, "https://acme.ghe.com", "https://api.acme.ghe.com"),
    ],
)
def test_either_address_gives_the_other(given, server, api):
    assert (server_url(given), api_url(given)) == (server, api)


def assert_could_not_tell(step, cause):
    assert (step.code, step.outputs["verdict"]) == (2, "unknown")
    [error] = step.commands("error")
    assert cause in error
    assert step.summary


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"UNFORGET.md": None}, "git-ignores"),
        ({"UNFORGET.md": b"\x89PNG\r\n\x1a\n\xff"}, "not UTF-8"),
        ({"UNFORGET.md": Symlink("/etc/hostname")}, "symbolic link"),
        ({"UNFORGET.md": RESOLVED, CONFIG: "gaet: {}\n"}, "Did you mean gate?"),
        ({"UNFORGET.md": RESOLVED, CONFIG: "gate: [\n"}, CONFIG),
    ],
)
def test_files_that_cannot_be_used(repo, files, cause):
    push(repo, ONE)
    repo.commit(files)
    for step in push(repo), check(propose(repo)), action(repo, "push", mode="gate"):
        assert_could_not_tell(step, cause)
    ran = sync(repo)
    assert (ran.code, ran.err.count("error:"), cause in ran.err) == (2, 1, True)
    assert states(repo) == ["A1 open"]


@pytest.mark.parametrize(
    ("token", "cause"),
    [("ghs_expired", "rejects the token"), (" ", "GITHUB_TOKEN is not set"), ("two\nlines", "not a token")],
)
def test_tokens_that_cannot_be_used(repo, token, cause):
    repo.commit({"UNFORGET.md": RESOLVED})
    for step in push(repo, token=token), check(propose(repo), token):
        assert_could_not_tell(step, cause)
        assert token.isspace() or token not in step.log


@pytest.mark.parametrize(
    ("changed", "event", "needed"),
    [
        ({"contents": "none"}, "push", "contents: read"),
        ({"issues": "none"}, "push", "issues: read"),
        ({}, "push", "issues: write"),
        ({"pull_requests": "none"}, "pull_request", "pull-requests: read"),
        ({"contents": "none"}, "pull_request", "contents: read"),
    ],
)
def test_a_missing_permission_is_named(github, changed, event, needed):
    repo = github.repository("actions/pulls", {"UNFORGET.md": ONE})
    payload = repo.push_event() if event == "push" else propose(repo).event()
    assert_could_not_tell(action(repo, event, payload, github.token(permissions=READ_ONLY | changed)), needed)


def test_a_refusal_that_no_permission_would_mend_suggests_none(github, repo):
    github.fail("POST", status=403, message="Repository was archived so is read-only.")
    step = push(repo, ONE)
    assert_could_not_tell(step, "archived")
    assert "permission" not in step.log


@pytest.mark.parametrize(
    ("event", "inputs", "cause"),
    [
        ("push", {"mode": "gaet"}, "Did you mean gate?"),
        ("push", {"mode": "check"}, "pull_request.number"),
        ("push", {"pull_request": "seven"}, "number"),
        ("push", {"pull_request": "7"}, "does not exist"),
        ("push", {"pull_request": "7", "mode": "gate"}, "goes with the mode check"),
        ("push", {"ref": "v9"}, "v9"),
        ("push", {"ref": "v9", "mode": "sync"}, "goes with the mode gate"),
        ("fork", {}, "Set the input `mode`"),
    ],
)
def test_inputs_that_cannot_be_used(repo, event, inputs, cause):
    repo.commit({"UNFORGET.md": RESOLVED})
    assert_could_not_tell(action(repo, event, **inputs), cause)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"GITHUB_REPOSITORY": ""}, "GITHUB_REPOSITORY is not set"),
        ({"GITHUB_REPOSITORY": "acme/gone"}, "may not see it"),
        ({"GITHUB_REPOSITORY": "../demo"}, "OWNER/NAME"),
        ({"GITHUB_EVENT_PATH": __file__}, "not a readable JSON object"),
        ({"GITHUB_API_URL": "127.0.0.1"}, "GITHUB_API_URL"),
        ({"GITHUB_API_URL": "http://127.0.0.1:99999"}, "GITHUB_API_URL"),
    ],
)
def test_variables_that_cannot_be_used(github, repo, variables, cause):
    assert_could_not_tell(run_step(github.environment(repo) | variables, "schedule", {}), cause)


def test_an_empty_repository(github):
    assert_could_not_tell(action(github.repository("acme/new", {}), "schedule"), "empty")


def test_an_outage_is_never_a_pass(github, repo):
    repo.commit({"UNFORGET.md": RESOLVED})
    github.fail(times=None, drop=True)
    assert_could_not_tell(check(propose(repo)), "cannot be reached")
