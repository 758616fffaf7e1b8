"""Makes docs/images/ from the product's own output on the example ledger. Needs Chromium."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from cmarkgfm import Options, github_flavored_markdown_to_html
from playwright.sync_api import Browser, sync_playwright

from shipledger.flows.local_check import check
from shipledger.render.comment import comment
from shipledger.render.links import Links

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/change"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Days ago, and what was done to the example's ledger on that day.
HISTORY = [
    (24, ["add", "The last ferry is missing on Sundays", "--target", "THIS", "--urgency", "critical"]),
    (22, ["add", "Child fares round up to a whole coin", "--target", "THIS", "--urgency", "medium"]),
    (19, ["add", "A refund leaves the seat reserved", "--target", "THIS", "--urgency", "high"]),
    (17, ["add", "The coin slot jams after a cancelled sale", "--target", "THIS", "--urgency", "high"]),
    (13, ["close", "S3", "--verified", "device", "--note", "checked at pier 2"]),
    (10, ["demote", "S5", "--reason", "this release takes cards only"]),
    (6, ["close", "S4", "--note", "seats are freed with the refund"]),
    (3, ["close", "A2", "--verified", "device", "--note", "checked at pier 2"]),
]

FRAME = """<!doctype html><meta charset="utf-8"><style>
body {{ margin: 0; font: 14px/1.5 Inter, system-ui, sans-serif; color: #1f2328; }}
article {{ border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }}
header {{ padding: 8px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0; }}
main {{ margin: 16px; }} h3 {{ font-size: 17px; }} ul {{ padding-left: 28px; }} li + li {{ margin-top: 4px; }}
a {{ color: #0969da; text-decoration: none; }}
code {{ padding: 2px 5px; border-radius: 6px; background: #eff1f3; font-size: 12px; }}
blockquote {{ margin: 4px 0; padding-left: 12px; border-left: 3px solid #d1d9e0; color: #59636e; }}
blockquote p {{ margin: 0; }}
</style><article><header><b>github-actions</b> commented</header><main>{}</main></article>"""


def comment_page(head: Path, base: Path) -> str:
    judgement, plan = check(head, str(base), False, "")
    text = comment(judgement, plan, Links("https://github.com/your-org/kiosk", "main"))
    return FRAME.format(github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE))


def board_page(folder: Path) -> Path:
    kiosk, page = shutil.copytree(EXAMPLE / "after", folder / "kiosk"), folder / "board.html"

    def run(*command: str, days_ago: int = 0) -> None:
        time = (datetime.now(UTC) - timedelta(days_ago)).isoformat()
        subprocess.run(command, cwd=kiosk, env=os.environ | {"GIT_COMMITTER_DATE": time}, check=True)

    run("git", "init", "-q")
    for days_ago, edit in [(28, []), *HISTORY]:
        if edit:
            run(sys.executable, "-m", "shipledger", *edit)
        run("git", "add", ".")
        identity = ("-c", "user.name=Example", "-c", "user.email=example@example.invalid")
        run("git", *identity, "commit", "-qm", "Edit the ledger", days_ago=days_ago)
    run(sys.executable, "-m", "shipledger", "report", "--output", str(page))
    return page


def shoot(browser: Browser, file: Path, width: int, picture: Path) -> None:
    page = browser.new_page(viewport={"width": width, "height": 100}, device_scale_factor=1.25, offline=True)
    page.goto(file.as_uri())
    page.screenshot(path=picture, full_page=True)


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("Chromium is not on the PATH.")
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = (
            Path(name),
            playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS),
        )
        (folder / "comment.html").write_text(comment_page(EXAMPLE / "after", EXAMPLE / "before"), "utf-8")
        shoot(browser, folder / "comment.html", 760, ROOT / "docs/images/comment.png")
        shoot(browser, board_page(folder), 1000, ROOT / "docs/images/board.png")


if __name__ == "__main__":
    main()
