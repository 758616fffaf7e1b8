"""INDEX.md: where it differs from the folders, and how it should read."""

import posixpath
from collections.abc import Iterator, Sequence

from shipledger.errors import Refused
from shipledger.formats.base import Workspace
from shipledger.formats.lines import Splice, lines_of, spliced
from shipledger.formats.research import rules
from shipledger.formats.research.files import INDEX, MANIFEST, is_archived, is_named, named
from shipledger.formats.research.index_forms import CARD, Cards, Record, Table, form_of
from shipledger.formats.research.manifest import Manifest
from shipledger.model import Edited, Finding, Ledger
from shipledger.phrases import listed

_NEW = "# Researches Index\n\n> Generated from the folders beside this file.\n"


def _records(workspace: Workspace, root: str) -> list[Record] | None:
    """From every folder, even those that the configuration leaves out. None if one cannot be read."""
    known = {one.document.manifest.path: one.document.manifest for one in workspace.ledgers if one.document}
    paths = sorted(
        path for path in workspace.source.paths if path.rsplit("/", 2)[0] == root and is_named(path, MANIFEST)
    )
    for path, data in workspace.source.scan([path for path in paths if path not in known]):
        known[path] = Manifest(path, data.decode(errors="replace"))
    broken = (one for one in workspace.ledgers if one.unreadable and posixpath.dirname(one.path) == root)
    if any(broken) or any(path not in known for path in paths):
        return None
    return sorted((_record(known[path]) for path in paths), key=_age, reverse=True)


def _age(record: Record) -> tuple[str, str, str]:
    return record["Archived"], record["Updated"], record["Created"]


def _record(manifest: Manifest) -> Record:
    slug = manifest.path.split("/")[-2]
    return {key: manifest.value(key) for key in CARD} | {
        "Title": manifest.title or slug,
        "Lifecycle": manifest.lifecycle,
        "Mode": "ultra" if manifest.is_ultra else "standard",
        "Archived": manifest.value("Archived") if is_archived(manifest.path) else "",
        "Summary": manifest.topic,
        "Path": slug,
    }


def _drift(form: Cards | Table, records: Sequence[Record]) -> str:
    stated = {record.get("Path", ""): record for record in form.records}
    wanted = {record["Path"]: record for record in records}
    groups = {
        "lacks": [slug for slug in wanted if slug not in stated],
        "has no folder for": [slug for slug in stated if slug not in wanted],
        "is out of date for": [
            slug for slug in wanted if slug in stated and not form.agrees(stated[slug], wanted[slug])
        ],
    }
    problems = [
        f"{verb} {listed([f'`{slug}`' for slug in slugs])}" for verb, slugs in groups.items() if slugs
    ]
    if problems:
        return ", and ".join(problems)
    # Any order will do among researches of the same age.
    is_ordered = [_age(wanted[record["Path"]]) for record in form.records] == list(map(_age, records))
    return "" if is_ordered else "does not list each research once, newest first"


def lint(workspace: Workspace) -> Iterator[Finding]:
    for ledger in workspace.ledgers:
        if not is_named(ledger.path, INDEX):
            continue
        records = _records(workspace, posixpath.dirname(ledger.path))
        if records is not None and (
            drift := _drift(form_of(ledger.path, ledger.files[ledger.path]), records)
        ):
            yield rules.INDEX.at(ledger.path, 1, "", f"The index {drift}.", "Run `shipledger fix`.")
    roots = {posixpath.dirname(one.path): one for one in reversed(workspace.ledgers) if one.document}
    for root, ledger in roots.items() if workspace.whole else ():
        if not named(workspace.source.folder(root), INDEX):
            message = f"There is no {INDEX} beside the research folders."
            yield rules.INDEX.at(ledger.document.manifest.path, 1, "", message, "Run `shipledger fix`.")


def fix(ledger: Ledger, workspace: Workspace) -> Edited:
    root, source = posixpath.dirname(ledger.path), workspace.source
    path = named(source.folder(root), INDEX) or f"{root}/{INDEX}"
    has_own_turn = path != ledger.path and any(one.path == path for one in workspace.ledgers)
    if has_own_turn or not root.endswith("/researches"):
        return Edited({}, "Nothing to fix")
    if (records := _records(workspace, root)) is None:
        raise Refused(f"A research in {root} cannot be read, so its index would be incomplete.")
    text = source.text(path) if source.exists(path) else _NEW
    form = form_of(path, text)
    if not _drift(form, records):
        return Edited({}, "Nothing to fix")
    end = len(lines_of(text.rstrip()))
    first, *others = form.spans or [range(end, end)]
    rendered = Splice(first.start, first.stop, list(form.render(records)))
    dropped = (Splice(span.start, span.stop) for span in others)
    return Edited({path: spliced(text, rendered, *dropped)}, f"Render {path} again")
