"""`shipledger action` as a process, against the tests' fake GitHub on loopback, and its install step."""

import json
import os
import sys
from pathlib import Path

from benchmarks.formats import GENERATORS
from benchmarks.measure import SHIPLEDGER, process, table
from benchmarks.unforget import unforget
from tests.fake_github import FakeGitHub

ROOT = Path(__file__).parents[1]


class Runner:
    def __init__(self, github: FakeGitHub, scratch: Path) -> None:
        self.github, self.scratch = github, scratch

    def environment(self, repo, event: str, payload: dict) -> dict[str, str]:
        (self.scratch / "event.json").write_text(json.dumps(payload))
        own = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        place = {"GITHUB_REF": "refs/heads/main", "GITHUB_SHA": repo.sha(), "GITHUB_EVENT_NAME": event}
        return (
            own
            | place
            | self.github.environment(repo)
            | {"GITHUB_EVENT_PATH": str(self.scratch / "event.json")}
        )

    def step(self, repo, event: str, payload: dict) -> str:
        self.github.reset_requests()
        cost = process([SHIPLEDGER, "action"], self.scratch, self.environment(repo, event, payload))
        return f"{cost} ({len(self.github.requests)}, {len(self.github.writes)})"

    def life(self, files: dict[str, str], unrelated: int = 0, edits: bool = False) -> list[str]:
        repo = self.github.repository(f"acme/r{self.github.next_id()}", files=files)
        for _ in range(unrelated):
            repo.open_issue(author="outsider")
        costs = [self.step(repo, "push", repo.push_event())]
        repo.commit({"till.py": "1"})
        costs.append(self.step(repo, "push", repo.push_event()))
        pull = repo.open_pull_request({"till.py": "2"})
        costs += [self.step(repo, "pull_request", pull.event()) for _ in range(2)]
        costs.append(self.step(repo, "release", repo.event()))
        command = pull.comment("writer", "/ledger close P1")
        return [*costs, self.step(repo, "issue_comment", command.event()) if edits else ""]


def flows(scratch: Path, seed: int) -> None:
    github = FakeGitHub()
    with github.serve():
        runner = Runner(github, scratch)

        def rows():
            for size, unrelated in ((60, 0), (60, 5000), (10_000, 0)):
                label = f"unforget, {size:,}" + f", {unrelated:,} other issues" * bool(unrelated)
                yield label, *runner.life(unforget(size, seed), unrelated, edits=True)
            for name, generate in GENERATORS.items():
                for size in (60, 1000):
                    yield f"{name}, {size:,}", *runner.life(generate(size))

        header = ("Ledger", "First sync", "Idle sync", "First check", "Same check", "Gate", "`/ledger close`")
        table("The Action: ms (requests, writes). An unforget ledger has 10 blockers", header, rows())
        table("The Action's start: ms", ("Cache", "Install", "Whole check"), _starts(runner))


def _starts(runner: Runner):
    """Needs a package index, for the cold install."""
    repo = runner.github.repository("acme/start", files=unforget(60))
    pull, output = repo.open_pull_request({"till.py": "1"}), runner.scratch / "output"
    folders = dict.fromkeys(("RUNNER_TEMP", "RUNNER_TOOL_CACHE"), str(runner.scratch))
    environment = (
        runner.environment(repo, "pull_request", pull.event()) | folders | {"GITHUB_OUTPUT": str(output)}
    )
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    environment["PATH"] = os.pathsep.join([str(Path(sys.base_prefix, "bin")), environment["PATH"]])
    for cache in ("cold", "warm"):
        install = process(["bash", str(ROOT / "action/install.sh")], runner.scratch, environment, codes=[0])
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        start = [outputs["python"], "-I", "-S", str(ROOT / "action/start.py"), outputs["packages"]]
        yield cache, install, process(start, runner.scratch, environment)
