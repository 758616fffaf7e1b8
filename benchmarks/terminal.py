"""Every command of the CLI, in every format, and the ratios that are our targets."""

import gc
import sys
from functools import cache
from pathlib import Path

import mistune

from benchmarks.formats import GENERATORS
from benchmarks.measure import SHIPLEDGER, Cost, best, in_process, process, table
from benchmarks.unforget import unforget
from shipledger.load import load
from shipledger.source import Texts
from tests.ledgers import commit, git, write

SIZES = (60, 1000, 10_000)
READING = ("lint", "list", "gate", "check --base HEAD", "show {id}", "report --output ../board.html")
EDITS = {
    "unforget": (
        "scan",
        "doctor",
        "add Jams",
        "close {id}",
        "demote {id} --reason rare",
        "fix",
        "archive --yes",
        "convert --preset compact",
    ),
    "memory": ("refs", "add Jams --kind todo --area ci", "close {id}", "fix"),
    "plan": (),
    "research": ("fix",),
}
_CACHED = type(cache(len))


def checkout(root: Path, files: dict[str, str]) -> str:
    """A repository with a little history and one entry reworded since. Returns that entry's ID."""
    entry = next(entry for entry in load(Texts(files)).entries if entry.unresolved)
    word = entry.title.split()[-1]
    lines = files[entry.path].split("\n")
    at = next(place for place in range(entry.line - 1, len(lines)) if word in lines[place])

    def reworded(by: str) -> dict[str, str]:
        return {
            entry.path: "\n".join([*lines[:at], lines[at].replace(word, f"{word} {by}", 1), *lines[at + 1 :]])
        }

    commit(root, files | reworded("once"), date="2026-10-01")
    commit(root, reworded("twice"), date="2026-11-01")
    write(root, files)
    git(root, "add", "-A")
    return f"{entry.ledger}:{entry.id}"


def commands(scratch: Path, seed: int) -> None:
    for name, generate in {"unforget": lambda size: unforget(size, seed), **GENERATORS}.items():
        ids = {size: checkout(scratch / f"{name}-{size}", generate(size)) for size in SIZES}

        def cost(command: str, size: int, name: str = name, ids: dict[int, str] = ids):
            root = scratch / f"{name}-{size}"
            measured = process([SHIPLEDGER, *command.format(id=ids[size]).split()], root)
            git(root, "checkout", "--", ".")
            git(root, "clean", "-qf")
            return measured

        def rows(name: str = name, cost=cost):
            lint = None
            for command in (*READING, *EDITS[name]):
                costs = [best(lambda: cost(command, size), 3) for size in SIZES]  # noqa: B023
                lint = lint or costs[-1]
                ratios = (costs[-1].seconds / other.seconds for other in (lint, costs[-2]))
                yield (
                    command.split()[0],
                    *costs,
                    *(f"{ratio:.1f}" for ratio in ratios),
                    f"{costs[-1].megabytes:.0f}",
                )

        header = ("Command", *(f"{size:,}" for size in SIZES), "× lint", "× 1,000", "MB")
        table(f"CLI, {name}: ms by number of entries, and the rest at 10,000", header, rows())


def read_and_lint(text: str) -> Cost:
    for cached in gc.get_objects():  # As a new process would find them.
        if isinstance(cached, _CACHED) and cached.__module__.startswith("shipledger"):
            cached.cache_clear()
    return in_process(lambda: load(Texts({"UNFORGET.md": text})).findings)


def ratios(scratch: Path, ledgers: dict[str, str]) -> None:
    stock = mistune.create_markdown(renderer=None, plugins=["table"])

    def rows():
        for label, text in ledgers.items():
            root = scratch / "ratio"
            commit(root, text)
            parse = best(lambda: in_process(lambda: stock(text)), 3)  # noqa: B023
            gc.disable()  # As the command line does.
            read = best(lambda: read_and_lint(text), 5)  # noqa: B023
            gc.enable()
            pairs = [
                (
                    process([SHIPLEDGER, "lint"], root),
                    process([sys.executable, "-c", "import mistune, click"], root),
                )
                for _ in range(15)
            ]
            lint, imports = map(min, zip(*pairs, strict=True))
            shares = (f"1/{parse.seconds / one.seconds:.1f}" for one in (read, lint))
            yield (
                label,
                parse,
                read,
                lint,
                *shares,
                f"{lint.seconds / imports.seconds:.2f}",
                f"{lint.megabytes:.0f}",
            )

    header = (
        "Ledger",
        "Stock parse",
        "Read and lint",
        "`lint`",
        "Read ÷ parse",
        "`lint` ÷ parse",
        "`lint` ÷ imports",
        "MB",
    )
    table("Against mistune's stock parser, and against importing mistune and click: ms", header, rows())
