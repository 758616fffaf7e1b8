"""The rules that span a repository: IDs, areas and citations."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from shipledger.formats.base import Workspace
from shipledger.formats.memory import rules
from shipledger.formats.memory.files import FOLDER, RESERVED_AREAS, package_of
from shipledger.formats.memory.reader import is_past
from shipledger.formats.memory.sites import Site
from shipledger.formats.memory.targets import Targets
from shipledger.model import Entry, Finding, Ledger, Rule
from shipledger.phrases import listed, quote, suggestion
from shipledger.rules import DUPLICATE_ID
from shipledger.source import Source


def lint(workspace: Workspace) -> Iterator[Finding]:
    readable = [ledger for ledger in workspace.ledgers if not ledger.unreadable]
    yield from _areas(readable, workspace.source)
    if not workspace.whole:
        yield from _ids(readable)
        return
    targets, listed_paths = Targets(workspace), {ledger.path for ledger in workspace.ledgers}
    left_out = [
        one for path, one in targets.ledgers.items() if path not in listed_paths and not one.unreadable
    ]
    yield from (finding for finding in _ids([*left_out, *readable]) if finding.path in listed_paths)
    if targets.unreadable:
        return  # Its entries would all seem to be gone.
    for site in targets.sites:
        if fault := _page_fault(site, targets) if ":" in site.target else _entry_fault(site, targets):
            yield fault[0].at(site.path, site.line, "", *fault[1:])


def _ids(ledgers: Sequence[Ledger]) -> Iterator[Finding]:
    retired = {entry.id: entry for ledger in ledgers for entry in ledger.archived}
    holders: dict[str, Entry] = {}
    for entry in (entry for ledger in ledgers for entry in ledger.entries if entry.id):
        fix = "Give one of them the next free number, and correct its citations."
        if (first := holders.setdefault(entry.id, entry)) is not entry:
            where = "" if first.path == entry.path else f" of `{first.path}`"
            yield DUPLICATE_ID.on(entry, f"{entry.id} is already used on line {first.line}{where}.", fix)
        elif (other := retired.get(entry.id)) and other.path != entry.path:
            message = f"{entry.id} is live here, but retired in `{other.path}`."
            yield rules.RETIRED_ELSEWHERE.on(entry, message, "Check which of the two its citations mean.")


def folders(source: Source) -> Collection[str]:
    found: set[str] = set()
    for folder in source.paths:
        while (folder := folder.rpartition("/")[0]) and folder not in found:
            found.add(folder)
    return found


def _areas(ledgers: Sequence[Ledger], source: Source) -> Iterator[Finding]:
    known = cache(lambda: folders(source))
    for ledger in ledgers:
        package, stated = package_of(ledger.path), ledger.document.package
        # Areas count from the workspace's root, which the first heading gives away.
        root = package.removesuffix(stated) if stated and package.endswith(stated) else ""
        sees_root = FOLDER in ledger.path and len(package) >= len(stated)
        for entry in ledger.entries:
            area = entry.target
            if not area or area in (stated, package) or area.casefold() in RESERVED_AREAS or not sees_root:
                continue
            if root + area not in known():
                fix = f"Use {listed(RESERVED_AREAS, 'or')}, or a package's folder."
                yield rules.AREA.on(entry, f"{quote(area)} is not an area.", fix)
            elif not package:
                message = f"{entry.name} concerns {quote(area)}, but is in the root's file."
                yield rules.MISFILED.on(entry, message, f"Move it to `{area}/{ledger.path}`.")


def _entry_fault(site: Site, targets: Targets) -> tuple[Rule, str, str] | None:
    name, token = site.target, f"`{site.token}`"
    if not (entry := targets.entry(name)):
        return rules.DANGLING, f"{token} cites an entry that does not exist.", "Correct the ID, or remove it."
    if len(targets.live.get(name, ())) > 1:
        return rules.DANGLING, f"{token} cites an ID that two entries hold.", "Renumber one of them."
    if site.anchor:
        return rules.DANGLING, f"{token} has an anchor, and entries have none.", f"Write `@@{name}`."
    if not is_past(entry) or targets.is_history(site):
        return None
    heir = targets.heir(name)
    fix = (
        f"Run `shipledger fix` to cite {heir}."
        if heir
        else "Cite what holds the reasoning now, or remove it."
    )
    if entry.status == "retired":
        return rules.RETIRED_CITATION, f"{token} cites a retired entry: {quote(entry.note)}.", fix
    if heir:
        return rules.SUPERSEDED, f"{token} cites a decision that {heir} supersedes.", fix
    return rules.OUTDATED, f"{token} cites a superseded decision that has no current successor.", fix


def _page_fault(site: Site, targets: Targets) -> tuple[Rule, str, str] | None:
    sort, _, name = site.target.partition(":")
    if not (page := targets.pages.get(site.target)):
        wanted = f"`.github/skills/{name}/SKILL.md`" if sort == "skill" else f"`{name}.md` under `docs`"
        return rules.DANGLING, f"`{site.token}` leads nowhere: there is no {wanted}.", "Correct the name."
    if site.anchor and site.anchor not in page.anchors:
        fix = suggestion(site.anchor, sorted(page.anchors)) if page.anchors else "Remove the anchor."
        return rules.DANGLING, f"`{site.token}` cites a heading that does not exist.", fix
    return None
