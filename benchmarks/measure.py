"""Timing a whole process, and printing a table."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

SHIPLEDGER = str(Path(sys.executable).with_name("shipledger"))
# A child's peak memory starts at its parent's, so a small process does the starting.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f}"


def process(
    command: Sequence[str], folder: Path, environment: dict[str, str] | None = None, codes=(0, 1)
) -> Cost:
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    report = subprocess.run(launcher, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True).stdout
    code, seconds, kilobytes = map(float, report.split())
    if code not in codes:
        raise SystemExit(f"{' '.join(command)} exited {code:.0f} in {folder}")
    return Cost(seconds, kilobytes / 1024)


def in_process(work: Callable[[], object]) -> Cost:
    start = time.perf_counter()
    work()
    return Cost(time.perf_counter() - start)


def best(measure: Callable[[], Cost], runs: int) -> Cost:
    """The least of several runs: whatever else the machine does only ever adds."""
    return min(measure() for _ in range(runs))


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
