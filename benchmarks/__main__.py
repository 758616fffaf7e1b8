"""Times every feature through every door. Linux only, and nothing but the package index is off loopback.

python -m benchmarks [ratios] [cli] [formats] [action] [app] [--seed N] [--ledger FILE]...
"""

import argparse
import compileall
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import action, terminal
from benchmarks.unforget import unforget

PARTS = ("ratios", "cli", "formats", "action", "app")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--seed", type=int, default=1, help="for other ledgers than were tuned to")
    parser.add_argument(
        "--ledger", type=Path, action="append", default=[], help="one of your own, for ratios"
    )
    options = parser.parse_args()
    parts = options.parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    compileall.compile_dir(action.ROOT / "src", quiet=1)  # As an installed package is.
    print(
        f"Python {platform.python_version()}, {platform.machine()}, "
        f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    with tempfile.TemporaryDirectory() as folder:
        if "ratios" in parts:
            ledgers = {
                f"{size:,} rows": unforget(size, options.seed)["UNFORGET.md"] for size in terminal.SIZES
            }
            terminal.ratios(
                Path(folder), ledgers | {path.name: path.read_text("utf-8") for path in options.ledger}
            )
        if "cli" in parts:
            terminal.commands(Path(folder), options.seed)
        if "action" in parts:
            action.flows(Path(folder), options.seed)
    for part, module in (("formats", "formats"), ("app", "app_load")):
        if part in parts:
            print(flush=True)
            subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)


main()
