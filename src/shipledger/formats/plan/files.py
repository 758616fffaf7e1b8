"""Which YAML files are plans, and which share their task numbers.

Names choose the candidates, so that the other YAML files of a repository are never fetched.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from shipledger.errors import Unreadable
from shipledger.source import Oversized, Source

_YAML = (".yaml", ".yml")
_CANDIDATE = r"(?i)(?:^|/)plans/|(?:^|/)(?:plan-[^/]*|(?:[^/]*[-_.])?plan\.ya?ml)$"
_TOP_KEY = (
    rb"""(?mi)^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:plan|tasks|conductor|[{ \t]*+["']plan["']) *:"""
    rb"|\A(?:\s|#[^\n]*+|---)*+plan *:"
)
_TASK_KEY = rb"""(?m)^[^#\n]{0,200}?\btask_number["']? *:|^conductor *:"""


def is_yaml(path: str) -> bool:
    return path.lower().endswith(_YAML)


def find(source: Source, paths: Sequence[str]) -> list[str]:
    return recognise(
        source, (path for path in paths if "plan" in path.lower() and re.search(_CANDIDATE, path))
    )


def recognise(source: Source, paths: Iterable[str]) -> list[str]:
    candidates = [path for path in paths if is_yaml(path) and ".github/workflows/" not in path]
    if not candidates:
        return []
    are_plans = {path: _is_plan(data) for path, data in source.scan(candidates)}
    found = (
        path
        for path in candidates
        if are_plans.get(path) or (path not in are_plans and _gets_benefit_of_doubt(source, path))
    )
    return list(dict.fromkeys(_folder_of(path) if _is_part(path) else path for path in found))


def _is_plan(data: bytes) -> bool:
    # A file saved as UTF-16 is still recognised, so that it is refused and not overlooked.
    data = data.replace(b"\0", b"").replace(b"\r", b"\n")
    is_likely = b"task_number" in data or b"conductor" in data
    return bool(is_likely and re.search(_TOP_KEY, data) and re.search(_TASK_KEY, data))


def _gets_benefit_of_doubt(source: Source, path: str) -> bool:
    """A file that cannot be read is refused, not overlooked, if it may well be a plan."""
    try:
        source.read(path)
    except Unreadable as error:
        return isinstance(error, Oversized) or "/docs/plans/" in f"/{path}"
    return False


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def _is_part(path: str) -> bool:
    """In the root and in `plans` itself, unrelated plans lie side by side, so only numbered ones join."""
    folder, _, name = path.lower().rpartition("/")
    if not name.startswith("plan-") or not name.endswith((*_YAML, ".md", ".markdown")):
        return False
    return folder.rpartition("/")[2] not in ("", "plans", "docs") or bool(re.match(r"plan-\d{1,3}\D", name))


def _beside(source: Source, folder: str) -> list[str]:
    return source.folder("" if folder == "." else folder)


def _parts(source: Source, folder: str) -> list[str]:
    """A part in Markdown is usually a copy of the YAML one, and then adds nothing."""
    parts = [path for path in _beside(source, folder) if _is_part(path)]
    stems = {path.rpartition(".")[0] for path in parts if is_yaml(path)}
    return [path for path in parts if stems and (is_yaml(path) or path.rpartition(".")[0] not in stems)]


def claim(source: Source, path: str) -> str | None:
    if not is_yaml(path):
        return path if not path.lower().endswith(".md") and _parts(source, path) else None
    is_member = _is_part(path) or path.rpartition("/")[2].lower() in ("index.yaml", "index.yml")
    folder = _folder_of(path)
    return folder if is_member and source.exists(path) and _parts(source, folder) else path


def gather(source: Source, ledger: str) -> dict[str, str]:
    paths = [ledger] if is_yaml(ledger) else _parts(source, ledger) or [ledger]
    return {path: source.text(path) for path in paths}


def strays(source: Source, ledger: str) -> Iterator[str]:
    for path in () if is_yaml(ledger) else _beside(source, ledger):
        if is_yaml(path) and re.match(r"\d{1,3}[-_]", path.rpartition("/")[2]):
            yield path
