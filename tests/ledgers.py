"""Builders for small ledgers, and a way to run the command line on them."""

import json
import subprocess
from typing import NamedTuple

from click.testing import CliRunner

from shipledger.cli import cli
from shipledger.load import load
from shipledger.source import Texts

THIS, NEXT, LATER = "🔴 THIS", "🔵 NEXT", "🟡 LATER"
OPEN = "`@status:open`"
OWED = "`@status:done-unverified`"
DONE = "`@status:done-verified` `@verified:device` checked on the kiosk"
WITHDRAWN = "`@status:withdrawn`"
CONFIG = ".github/shipledger.yml"

TITLE = """<!-- unforget-format: v2 -->
# UNFORGET

**Last promoted:** 2026-09-14 (2.0)
**Currently shipping toward:** 2.1

"""
HEADER = "| # | Target | Finding | Urgency | Effort | Status |\n|---|---|---|---|---|---|\n"


def row(row_id, target=THIS, status=OPEN, title=None):
    return (
        f"| {row_id} | {target} | {title or f'Receipt {row_id} prints twice'} | 🟡 HIGH | Small | {status} |"
    )


def ledger(*rows, **details):
    """A Lean ledger with one section. Its first row is on line 11."""
    text = f"{TITLE}## 3. Audit findings\n\n{HEADER}" + "".join(f"{one}\n" for one in rows)
    if details:
        text += "\n### Detail - Audit findings\n\n"
        text += "".join(f"- **{row_id}** - {body}\n" for row_id, body in details.items())
    return text


def archive(*rows):
    return f"# UNFORGET archive\n\n## Archived 2026-10-02 (archive)\n\n{HEADER}" + "\n".join(rows) + "\n"


def files_of(given):
    return {"UNFORGET.md": given} if isinstance(given, str | bytes) else given


def snapshot(given):
    """From a ledger's text, or from texts by path."""
    return load(Texts(files_of(given)))


def ids(entries):
    return [entry.id for entry in entries]


def rules_of(findings, severity=None):
    return sorted({finding.rule for finding in findings if severity in (None, finding.severity)})


def write(root, given):
    """Put files in a directory. None deletes one."""
    root.mkdir(parents=True, exist_ok=True)
    for path, text in files_of(given).items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            file.unlink()
        else:
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def git(root, *arguments, env=None):
    identity = [
        "-c",
        "user.name=Tests",
        "-c",
        "user.email=tests@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    command = ["git", *identity, "-C", str(root), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout.strip()


def commit(root, given, date=None):
    """Write files and commit them, starting a repository on `main` if there is none."""
    write(root, given)
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(
        root, "commit", "-q", "--allow-empty", "-m", "Change", *([f"--date={date}T12:00:00Z"] if date else [])
    )
    return git(root, "rev-parse", "HEAD")


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def shipledger(*arguments, env=None, typed=None):
    result = CliRunner().invoke(cli, list(map(str, arguments)), env=env, input=typed, catch_exceptions=False)
    assert "Internal error" not in result.output, result.output
    return Run(result.exit_code, result.stdout, result.stderr)
