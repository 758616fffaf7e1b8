"""The rules on the files beside a manifest."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from shipledger.formats.research import rules
from shipledger.formats.research.folder import Folder
from shipledger.formats.research.items import ID, Item
from shipledger.formats.research.manifest import Manifest
from shipledger.model import Finding
from shipledger.phrases import quote, suggestion
from shipledger.rules import DUPLICATE_ID
from shipledger.source import inside

_ADR_STATUSES = ("proposed", "accepted", "superseded")
_FILE = re.compile(r"\]\(<?([^)#>]{1,300})|^\W{0,3}([\w./-]{1,300}\.md)")


def lint(folder: Folder) -> Iterator[Finding]:
    yield from _adrs(folder)
    for path, lines in folder.artifacts.items():
        places = {
            name: place for place, line in reversed(list(enumerate(lines))) for name in ID.findall(line)
        }
        for name in sorted(places.keys() - folder.items.keys()):
            message = f"{name} is cited here, but this research does not define it."
            yield rules.UNKNOWN_ITEM.at(
                path, places[name] + 1, "", message, "Add it to the summary, or correct it."
            )
    if folder.manifest.is_ultra:
        yield from _index(folder)


def _adrs(folder: Folder) -> Iterator[Finding]:
    replaced = {
        name: adr.item.id for adr in folder.adrs if adr.status != "proposed" for name in adr.supersedes
    }
    numbered: dict[int, Item] = {}
    for item, status, _ in folder.adrs:
        if (first := numbered.setdefault(int(item.id[4:]), item)) is not item:
            message = f"{item.id} is also the number of `{posixpath.basename(first.path)}`."
            yield DUPLICATE_ID.at(item.path, 1, item.id, message, "Give one of them the next free number.")
        if status not in _ADR_STATUSES:
            message = f"{item.id} has {f'the status {quote(status)}' if status else 'no `Status:` line'}."
            yield rules.ADR_STATUS.at(item.path, 1, item.id, message, suggestion(status, _ADR_STATUSES))
        elif item.id in replaced and status != "superseded":
            message = f"{replaced[item.id]} supersedes {item.id}, which is still {status}."
            yield rules.ADR_STATUS.at(item.path, 1, item.id, message, "Set `Status: superseded`.")


def _rows(manifest: Manifest) -> Iterator[tuple[int, str, list[str]]]:
    """The Artifact Index is known by its English heading, or else as the table above the summary."""
    is_index = False
    for place, line in enumerate(manifest.shown):
        if line.startswith("## "):
            is_index = "artifact index" in line.lower()
        elif line.startswith("|") and (is_index or (manifest.summary and place < manifest.summary.start)):
            first, *others = (
                cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip()[1:].removesuffix("|"))
            )
            if found := _FILE.search(first):
                yield place + 1, unquote(found[1] or found[2]), others


def _index(folder: Folder) -> Iterator[Finding]:
    manifest = folder.manifest
    present = {manifest.path, folder.log_path, *folder.artifacts}
    listed = set()
    for line, link, cells in _rows(manifest):
        listed.add(path := inside(link, folder.path))
        if not path or "://" in link or not (folder.path == "." or path.startswith(f"{folder.path}/")):
            problem, fix = "is outside this folder", "Link a file beside the manifest."
        elif (
            path not in present
            and link.endswith(".md")
            and posixpath.dirname(path) == posixpath.dirname(manifest.path)
        ):
            problem, fix = "does not exist", "Correct the link, or remove the row."
        elif not cells or not cells[-1].strip("—-"):
            problem, fix = "has no reason", "Say why the research needs it."
        else:
            continue
        yield rules.ARTIFACTS.at(manifest.path, line, "", f"The artifact {quote(link)} {problem}.", fix)
    for path in folder.artifacts:
        if path not in listed:
            yield rules.ARTIFACTS.at(
                path, 1, "", "The Artifact Index does not list this file.", "Add a row for it."
            )
