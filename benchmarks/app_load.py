"""Loads `shipledger serve` against the tests' fake GitHub, all on loopback. Linux only.

    python -m benchmarks.app_load [--postgresql]

Exits 1 if a check is wrong or an issue is missing or doubled. Timings are only printed.
"""

import argparse
import gc
import math
import multiprocessing
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tests.app.processes import Server, ask, postgresql, until
from tests.app.service import verdict
from tests.fake_github import FakeGitHub
from tests.ledgers import DONE, NEXT, OPEN, ledger, row

REPOSITORIES, DELIVERIES = 50, 1000
# Brings a payload to the size of GitHub's for a pull request.
PADDING = {"padding": "x" * 22_000}
BACKLOG = [row(f"B{number}", NEXT) for number in range(1, 51)]


def percentiles(seconds, *shares):
    ordered = sorted(seconds)
    return ", ".join(f"p{n} {ordered[math.ceil(len(ordered) * n / 100) - 1] * 1000:.0f} ms" for n in shares)


class Project:
    """A repository, and what its checks and issues should come to, worked out without shipledger."""

    def __init__(self, github, name):
        self.repo = github.repository(name, {"UNFORGET.md": ledger(*BACKLOG)})
        self.is_open = {}

    def change(self, chance):
        """Does one thing, and returns its event."""
        repo, roll = self.repo, chance.random()
        if roll < 0.3:
            blockers = [name for name, is_open in self.is_open.items() if is_open]
            if blockers and chance.random() < 0.6:
                self.is_open[chance.choice(blockers)] = False
            else:
                self.is_open[f"A{len(self.is_open) + 1}"] = True
            rows = (row(name, status=OPEN if is_open else DONE) for name, is_open in self.is_open.items())
            repo.commit({"UNFORGET.md": ledger(*rows, *BACKLOG)})
            return "push", repo.push_event()
        if roll < 0.5 or not repo.pulls:
            return "pull_request", repo.open_pull_request({"a.py": str(roll)}).event()
        pull = chance.choice(repo.pulls)
        if roll < 0.8:
            pull.push({"a.py": str(roll)})
            return "pull_request", pull.event("synchronize")
        pull.edit(body=f"Ledger: {chance.choice([*self.is_open, 'none'])}")
        return "pull_request", pull.event("edited")

    def faults(self):
        blockers = {name for name, is_open in self.is_open.items() if is_open}
        for pull in self.repo.pulls:
            passes = not blockers or (pull.body or "").removeprefix("Ledger: ") in blockers
            if verdict(self.repo, pull.head_sha) != ("success" if passes else "failure"):
                yield "wrong check"
            if len(pull.comments) > 1:
                yield "doubled comment"
        named = [(re.match(r"\w+", issue.title)[0], issue.state) for issue in self.repo.issues]
        if len(dict(named)) < len(named):
            yield "doubled issue"
        if {name for name, state in named if state == "open"} != blockers:
            yield "wrong open issues"


def projects(github, owner, number):
    made = [Project(github, f"{owner}/r{place}") for place in range(number)]
    github.app.install(*(project.repo for project in made))
    return made


def settle(server, github):
    """Until nothing waits, and GitHub has heard nothing for longer than any pause inside a job."""
    while True:
        heard = len(github.requests)
        time.sleep(3)
        queued = re.findall(
            r"^shipledger_jobs_(?:waiting|delayed) (\S+)", server.ask("GET", "/metrics")[1], re.M
        )
        if heard == len(github.requests) and queued == ["0.0", "0.0"]:
            return


def megabytes(server):
    """Resident, with pages that processes share counted in each, and proportional, with them counted once."""
    pid = server.process.pid
    pids = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    text = "".join(Path(f"/proc/{one}/smaps_rollup").read_text() for one in pids)
    return [sum(map(int, re.findall(rf"^{kind}: +(\d+)", text, re.M))) // 1024 for kind in ("Rss", "Pss")]


def lone_deliveries(server, github):
    [project] = projects(github, "lone", 1)
    repo, seconds = project.repo, []
    repo.commit({"UNFORGET.md": ledger(row("A1"), *BACKLOG)})
    for number in range(60):
        pull = repo.open_pull_request({"a.py": str(number)})
        delivery = github.app.delivery("pull_request", pull.event(**PADDING))
        started = time.monotonic()
        server.post(delivery)
        until(lambda head=pull.head_sha: verdict(repo, head))
        seconds.append(time.monotonic() - started)
        time.sleep(random.uniform(0.1, 0.2))
        pull.close()
    print(f"Lone delivery to finished check: {percentiles(seconds, 50, 95, 100)}")


def send_steadily(port, deliveries):
    """Timed from when each was due, so that a slow answer cannot hide those behind it."""

    def send(due, body, headers):
        assert ask(port, "POST", "/webhook", body, headers)[0] == 202
        return time.monotonic() - due

    gc.disable()  # A pause of the sender's would count against the service.
    with ThreadPoolExecutor(32) as pool:
        # The sender's own first requests start its threads and import its codecs.
        list(pool.map(lambda _: ask(port, "GET", "/healthz"), range(32)))
        start, sent = time.monotonic(), []
        for place, delivery in enumerate(deliveries):
            time.sleep(max((due := start + place / 100) - time.monotonic(), 0))
            sent.append(pool.submit(send, due, *delivery))
        return [one.result() for one in sent]


def acknowledgements(server, github):
    chance, made = random.Random(1), projects(github, "steady", REPOSITORIES)
    events = (chance.choice(made).change(chance) for _ in range(DELIVERIES))
    deliveries = [github.app.delivery(event, payload | PADDING) for event, payload in events]
    # From another process, since the fake GitHub keeps this one busy.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender:
        seconds = sender.submit(send_steadily, server.port, [(one.body, one.headers) for one in deliveries])
        print(f"Acknowledgement at 100 a second, jobs running: {percentiles(seconds.result(), 50, 99, 100)}")
    settle(server, github)


def storm(server, github, seed):
    chance, made = random.Random(seed), projects(github, f"storm{seed}", REPOSITORIES)
    injected, started = github.fail_randomly(0.1, seed), time.monotonic()
    in_flight, memory = [], []
    for sent in range(DELIVERIES):
        while len(in_flight) < min(40, DELIVERIES - sent):
            event, payload = chance.choice(made).change(chance)
            is_repeated = chance.random() < 0.25 and len(in_flight) + 1 < DELIVERIES - sent
            in_flight += [github.app.delivery(event, payload | PADDING)] * (1 + is_repeated)
        assert server.post(in_flight.pop(chance.randrange(len(in_flight)))) == 202
        time.sleep(0.02)
        if sent % 250 == 0:
            memory.append(megabytes(server))
    settle(server, github)
    github.heal()
    resident, proportional = zip(*memory, megabytes(server), strict=True)
    faults = Counter(fault for project in made for fault in project.faults())
    pulls, issues = (sum(len(getattr(one.repo, name)) for one in made) for name in ("pulls", "issues"))
    print(
        f"{DELIVERIES} deliveries with {injected.fired} injected 5xx,",
        f"settled in {time.monotonic() - started:.0f} s:",
        f"{pulls} pull requests, {issues} issues, faults: {dict(faults) or 'none'}",
    )
    print(f"  Memory of all processes by quarter, MB: resident {resident}, proportional {proportional}")
    return faults


def restart(server, github):
    [project] = projects(github, "restart", 1)
    pull, reached, released = (
        project.repo.open_pull_request({"a.py": ""}),
        threading.Event(),
        threading.Event(),
    )
    github.before("GET", "/restart/.*/compare/", lambda: (reached.set(), released.wait()))
    github.fail("GET", "/app/installations$", times=None)  # Reconciling would also post the check.
    server.post(github.app.delivery("pull_request", pull.event()))
    reached.wait()
    server.kill()
    released.set()
    started = time.monotonic()
    server.start()
    until(lambda: verdict(project.repo, pull.head_sha))
    print(f"Restart after kill -9 to the interrupted check: {time.monotonic() - started:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="start one, in place of SQLite")
    parser.add_argument("--storms", type=int, default=1, help="more than one shows whether memory stays flat")
    options, github = parser.parse_args(), FakeGitHub()
    with ExitStack() as stack:
        stack.enter_context(github.serve())
        environment = github.app.environment()
        if options.postgresql:
            environment["SHIPLEDGER_DATABASE_URL"] = stack.enter_context(postgresql()).new_database()
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server(folder, environment)).start()
        until(lambda: server.logged(job="reconcile"))
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
        lone_deliveries(server, github)
        acknowledgements(server, github)
        faults = [storm(server, github, seed) for seed in range(options.storms)]
        restart(server, github)
    return any(faults)


if __name__ == "__main__":
    sys.exit(main())
