"""A stateful fake GitHub, shared by every test.

The `github` and `repo` fixtures answer `requests` (and so PyGithub) in process; any other URL fails.

    def test_example(github, repo):                       # repo is acme/demo
        repo.commit({"UNFORGET.md": text, "old.md": None})
        pull = repo.open_pull_request({"a.py": "pass"}, author="outsider", fork=True)
        run_the_product(github.url, github.token(permissions={"contents": "read"}))
        assert github.writes == []
        assert pull.comments == []

For another process, serve the same state over loopback:

    with github.serve():
        subprocess.run(command, env=os.environ | github.environment(repo))

Python calls arrange state as a person would: they skip permissions, faults and the request log.
Every repository knows `maintainer`, `writer` and `reader`; anyone else is an outsider.

    github.fail("POST", r"/issues$", stored=True)         # done, then 502
    github.fail_nth(3, drop=True)                         # the third request loses its connection
    github.limits.secondary(retry_after=60, skip=10)      # limits are off until asked for
    github.lag()                                          # lists are stale until github.catch_up()
    github.before("PATCH", "/git/refs/", push_first)      # win a race against the product
    github.clock.advance(60)

No webhook is sent by itself. Build a payload with `repo.push_event()`, `pull.event("opened")` or
`comment.event()`, and sign it with `github.app.delivery("push", payload)`.

An endpoint that is not modelled answers 501, so that it cannot pass for a missing resource. Add it to
the module in `rest/` for its resource.
"""

from .core import FakeGitHub
from .objects import MergeConflict, Symlink, blob_sha
from .protocol import ConnectionDropped

__all__ = ["ConnectionDropped", "FakeGitHub", "MergeConflict", "Symlink", "blob_sha"]
