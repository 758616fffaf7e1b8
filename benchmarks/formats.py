"""Times the memory, plan and research formats: `python -m benchmarks.formats [PLAN.yaml]`.

The generators return texts by path, at any size, with no findings. Each is the same on every run.
"""

import gc
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from shipledger.formats.memory import index
from shipledger.formats.memory.document import Document
from shipledger.load import load
from shipledger.source import Texts

RESEARCHES = ".unikit/code/researches"

_PROSE = (
    "The export holds the lock while it formats each receipt, so a long day's file stalls the till.\n"
    "Formatting moves out of the lock, and only the list of rows is copied under it.\n"
)


def memory(entries: int) -> dict[str, str]:
    """One todo file. Every fourth entry is done."""

    def section(status: str, numbers: list[int]) -> str:
        return f"\n## {status.title()}\n" + "".join(
            f"\n### T-{n:03} — Speed up export {n}\n\n> _2026-03-02 · ci · {status}_\n\n{_PROSE}"
            for n in numbers
        )

    numbers = range(1, entries + 1)
    text = "# Todo\n" + section("open", [n for n in numbers if n % 4])
    text += section("done", [n for n in numbers if not n % 4])
    path = ".github/memory/todo.md"
    return {path: index.refreshed(Document(path, text))}


def citing_code(files: int, entries: int) -> dict[str, str]:
    """Source files of about 4 KB. One in ten cites an entry of `memory(entries)`."""
    body = "".join(f"export const rate{n} = (net: number) => Math.round(net * 1.{n});\n" for n in range(64))
    return {
        f"packages/p{n // 500}/src/m{n // 25}/file{n}.ts": (
            body if n % 10 else f"{body}// Rounded once, at the end (@@T-{n % entries + 1:03}).\n{body[:62]}"
        )
        for n in range(files)
    }


def plan(tasks: int) -> dict[str, str]:
    """One file, in which each task waits for two earlier ones and the first third are completed."""
    description = "".join(f"        {line}\n" for line in _PROSE.splitlines() * 4)
    return {
        "docs/plans/export.yaml": "plan:\n  metadata:\n    feature_name: Export\n  tasks:\n"
        + "".join(
            f"    - task_number: {n}\n      name: Speed up export {n}\n"
            f"      status: {'completed' if n * 3 <= tasks else 'pending'}\n"
            f"      files: [src/export{n}.py, tests/test_export{n}.py]\n"
            f"      depends_on: {sorted({n // 2, max(n - 3, 0)} - {0})}\n"
            f"      success_criteria: [The lock is held for under 5 ms]\n"
            f"      description: |\n{description}"
            for n in range(1, tasks + 1)
        )
    }


def research(items: int, each: int = 20) -> dict[str, str]:
    """Folders of `each` items, half of them quoted requirements and half open questions, and their index."""
    files, rows = {}, []
    for start in range(0, items, each):
        slug, numbers = f"export-{start // each:05}", range(1, min(each, items - start) + 1)
        summary = "".join(
            f'- REQ-{n} — "export {n} must not stall the till" (`SOURCE.md:{n}-{n}`): no long lock\n'
            if n % 2
            else f"- OQ-{n} — How long may export {n} take?\n"
            for n in numbers
        )
        findings = "".join(f"\n### OQ-{n}\n\n{_PROSE}" for n in numbers if not n % 2)
        files[f"{RESEARCHES}/{slug}/RESEARCH.md"] = (
            f"# {slug}\n\nCreated: 2026-03-02 10:00\nUpdated: 2026-03-02 10:00\nStatus: in-progress\n\n"
            "- [Findings](#findings)\n\n## Active Summary\n"
            f"<!-- unikit:active-summary:start -->\nTopic: Exports.\n{summary}"
            "<!-- unikit:active-summary:end -->\n"
            f"\n## Findings\n{findings}\n## Sessions\n"
            "<!-- unikit:sessions:start -->\n### 2026-03-02 10:00 — First look\n"
            "<!-- unikit:sessions:end -->\n"
        )
        files[f"{RESEARCHES}/{slug}/SOURCE.md"] = "".join(
            f"> Export {n} must not stall the till.\n" for n in numbers
        )
        rows.append(
            f"| [{slug}]({slug}/RESEARCH.md) | 2026-03-02 10:00 | in-progress | active | Exports. | — |\n"
        )
    header = "| Research | Updated | Status | Lifecycle | Summary | Target |\n|---|---|---|---|---|---|\n"
    files[f"{RESEARCHES}/INDEX.md"] = (
        f"# Researches\n\n<!-- unikit:research-index:2 -->\n\n{header}{''.join(rows)}"
    )
    return files


GENERATORS: Mapping[str, Callable[[int], dict[str, str]]] = {
    "memory": memory,
    "plan": plan,
    "research": research,
}


def write(root: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def report(label: str, work: Callable[[], object], runs: int) -> None:
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    print(f"{label:<58} median {statistics.median(times):7.1f} ms, best {min(times):7.1f} ms")


def read_and_lint(label: str, files: Mapping[str, str], runs: int) -> None:
    report(f"read and lint {label}", lambda: load(Texts(files)).findings, runs)


def main(plans: list[str]) -> None:
    gc.disable()  # As the command line does.
    for path in map(Path, plans):
        files = {"docs/plans/given.yaml": path.read_text("utf-8")}
        read_and_lint(f"the given plan of {path.stat().st_size // 1000} KB", files, 30)
    for name, generate in GENERATORS.items():
        for size in (100, 1000, 10_000):
            read_and_lint(f"{name}, {size:,} entries", generate(size), 5)
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), memory(1000) | citing_code(20_000, 1000))
        for command in (["init", "-q"], ["add", "."]):
            subprocess.run(["git", "-C", folder, *command], check=True)
        lint = [sys.executable, "-m", "shipledger", "lint", folder]
        label = "shipledger lint, citations in 20,000 files, whole process"
        report(label, lambda: subprocess.run(lint, check=True, capture_output=True), 5)


if __name__ == "__main__":
    main(sys.argv[1:])
