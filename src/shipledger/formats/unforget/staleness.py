"""Whether a row still applies: are the files that it cites there, and does its recipe still hold?"""

import re
from collections.abc import Collection, Iterator

from shipledger.formats.base import Workspace
from shipledger.formats.unforget.columns import STATUS
from shipledger.formats.unforget.details import cited_files, prose
from shipledger.formats.unforget.recipes import Recipe, Search, recipe_of
from shipledger.formats.unforget.searching import CannotCheck, Files, Gone
from shipledger.model import Entry, Evidence, Ledger, Place, Remark, State
from shipledger.phrases import count, listed

HOLDS, FIXED, DRIFTED, DECAYED, UNCHECKED = "holds", "looks fixed", "drifted", "decayed", "not checked"


def _files(workspace: Workspace) -> Files:
    own = {path for ledger in workspace.ledgers for path in ledger.files if path not in ledger.foreign}
    return Files(workspace.source, own)


def _unresolved(workspace: Workspace) -> Iterator[Entry]:
    return (entry for ledger in workspace.ledgers for entry in ledger.entries if entry.unresolved)


def _cited(entry: Entry) -> list[str]:
    """Without the recipe, which may well name a file that should not exist."""
    return list(dict.fromkeys(cited_files(f"{entry.title} {prose(entry.detail)}")))


def evidence(workspace: Workspace) -> Iterator[Evidence]:
    files = _files(workspace)
    for entry in _unresolved(workspace):
        if recipe := recipe_of(entry):
            yield _evaluate(entry, recipe, files)
        if absent := [f"`{path}`" for path in _cited(entry) if not files.has(path)]:
            yield Evidence(entry, DECAYED, f"it cites {listed(absent)}, which the repository does not have")


def _evaluate(entry: Entry, recipe: Recipe, files: Files) -> Evidence:
    search = recipe.search
    if not search:
        return Evidence(entry, UNCHECKED, "its recipe is not a plain grep, rg or ls with a count to expect")
    try:
        found = files.count(search, files.reached(search))
    except CannotCheck as why:
        return Evidence(entry, UNCHECKED, str(why))
    except Gone as path:
        if search.program != "ls" or len(search.paths) > 1 or not recipe.is_met(0):
            return Evidence(entry, DECAYED, f"its recipe no longer finds `{path}`")
        found = 0  # Its absence is the very thing that this recipe looks for.
    if recipe.describes_open:
        is_opposite = found == 0 or (recipe.number == 0 and recipe.operator == "=")
        outcome = HOLDS if recipe.is_met(found) else FIXED if is_opposite else DRIFTED
    elif entry.state is State.OPEN:
        outcome = FIXED if recipe.is_met(found) else HOLDS
    else:
        outcome = HOLDS if recipe.is_met(found) else DRIFTED
    return Evidence(
        entry, outcome, f"its recipe finds {count(found, 'file' if search.program == 'ls' else 'line')}"
    )


def remarks(before: Workspace, after: Workspace, changed: Collection[str]) -> Iterator[Remark]:
    """Only what this change flips. Files that it leaves alone are read only if a count has moved."""
    old, new = _files(before), _files(after)
    touched = set(changed) - {ledger.path for ledger in (*before.ledgers, *after.ledgers)}
    if not touched:
        return
    deleted = {path.rpartition("/")[2] for path in touched if not after.source.exists(path)}
    names = re.compile("|".join(map(re.escape, deleted))) if deleted else None
    moved: dict[Search, bool] = {}
    for entry in _unresolved(after):
        place = (Place(entry.path, entry.line),)
        recipe = (
            recipe_of(entry) if "erify-still" in entry.detail or "erify-still" in entry.cell(STATUS) else None
        )
        if recipe and (search := recipe.search):
            if search not in moved:
                moved[search] = _count_moves(search, old, new, touched)
            if moved[search] and (text := _flip(entry, recipe, old, new)):
                yield Remark(text, place)
                continue
        is_named = names and (names.search(entry.title) or names.search(entry.detail))
        if is_named and (
            lost := [f"`{path}`" for path in _cited(entry) if old.has(path) and not new.has(path)]
        ):
            yield Remark(f"{entry.name} cites {listed(lost)}, which this change deletes or moves.", place)


def _count_moves(search: Search, old: Files, new: Files, touched: set[str]) -> bool:
    counts: list[int | None] = []
    for files in (old, new):
        try:
            reached = files.reached(search)
            counts.append(
                files.count(
                    search, reached if search.program == "ls" else sorted(touched.intersection(reached))
                )
            )
        except Gone:
            counts.append(None)
        except CannotCheck:
            return False
    return counts[0] != counts[1]


def _flip(entry: Entry, recipe: Recipe, old: Files, new: Files) -> str:
    was, now = _evaluate(entry, recipe, old), _evaluate(entry, recipe, new)
    if now.outcome == was.outcome:
        return ""
    if now.outcome == FIXED and entry.state is State.OPEN:
        return f"{entry.name} looks fixed by this change: {now.text}. If it is, close the row here."
    if now.outcome == DECAYED:
        return f"{entry.name}'s recipe no longer finds its file. Point the recipe at where the code went."
    return f"{entry.name}'s recipe has drifted: {now.text}." if now.outcome == DRIFTED else ""


def stale_after(ledger: Ledger, entry: Entry) -> int | None:
    """Work that is due or under way has the shortest limit. Other rows have their Target's."""
    if entry.state is not State.OPEN:
        return None
    is_put_off = entry.target in ("NEXT", "LATER", "SOMEDAY") and entry.status != "in-progress"
    days: int = ledger.document.registry.number(
        f"stale_days_{entry.target.lower() if is_put_off else 'this'}"
    )
    return days
