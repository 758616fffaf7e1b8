"""What init and doctor need to know of the local repository, beyond its files."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from shipledger.errors import CouldNotTell
from shipledger.formats import IGNORED_FILES
from shipledger.load import discover
from shipledger.phrases import count
from shipledger.policy.diagnosis import Diagnosis, Outcome
from shipledger.source import Source, Texts
from shipledger.sources.git import git, records


def is_repository(root: Path) -> bool:
    return (root / ".git").exists()


def default_branch(root: Path) -> str:
    """As well as it can be told without asking GitHub."""
    if not is_repository(root):
        return "main"
    with suppress(CouldNotTell):
        return (
            git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
            .decode()
            .strip()
            .partition("/")[2]
        )
    usual = git(root, "branch", "--list", "--format=%(refname:lstrip=2)", "main", "master").decode().split()
    current = git(root, "branch", "--show-current").decode().strip()
    return next((name for name in ("main", "master") if name in usual), current or "main")


def _ignored(root: Path, patterns: Iterable[str]) -> list[str]:
    return records(
        git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *patterns)
    )


def buried_ledgers(root: Path, source: Source) -> list[str]:
    """Ledgers inside an ignored folder, where not even a local command looks."""
    ignored = _ignored(root, IGNORED_FILES) if is_repository(root) else []
    unseen = Texts({path: "" for path in ignored if path not in source.paths})
    return [ledger.path for ledger in discover(unseen)]


def tracking(root: Path, paths: Sequence[str]) -> Iterator[Diagnosis]:
    """GitHub sees only what is committed."""
    if not is_repository(root):
        fix = "Run `git init` here, and commit the files."
        yield Diagnosis(Outcome.MISS, "tracked", "This is not the root of a git repository.", fix)
        return
    if not paths:
        return
    patterns = [f":(literal){path}" for path in paths]
    yield from (ignored(root, path) for path in _ignored(root, patterns))
    if new := records(git(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *patterns)):
        fix = f"Commit and push the new files: git add {shlex.join(new)}"
        yield Diagnosis(Outcome.MISS, "tracked", f"Git does not track {count(len(new), 'file')} yet.", fix)


def ignored(root: Path, path: str) -> Diagnosis:
    file, line, pattern, _ = records(
        git(root, "check-ignore", "-z", "-v", "--stdin", stdin=path.encode() + b"\0")
    )
    text = f"{path} is git-ignored (`{pattern}` in {file}, line {line}), so GitHub never sees it."
    return Diagnosis(Outcome.MISS, "ignored", text, f"Commit it all the same: git add -f {shlex.quote(path)}")
