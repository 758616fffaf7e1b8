"""The rules on a manifest's frame: markers, header, IDs and sessions."""

import re
from collections.abc import Iterator

from shipledger.formats.research import rules
from shipledger.formats.research.folder import Folder
from shipledger.formats.research.items import HOMES, ID
from shipledger.formats.research.manifest import SESSIONS, SUMMARY, Manifest, field
from shipledger.model import Finding
from shipledger.phrases import listed, quote, suggestion
from shipledger.rules import DUPLICATE_ID

_CHOICES = {
    "Status": ("completed", "in-progress", "needs-follow-up"),
    "Lifecycle": ("active", "paused", "superseded"),
}
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d")


def lint(folder: Folder) -> Iterator[Finding]:
    manifest = folder.manifest
    yield from _markers(manifest)
    yield from _header(manifest)
    yield from _session(manifest)
    if not any("](#" in line for line in manifest.shown):
        fix = "List links to its sections under the header."
        yield rules.CONTENTS.at(manifest.path, 1, "", "This manifest has no table of contents.", fix)
    if manifest.summary is not None:
        yield from _items(folder)


def _markers(manifest: Manifest) -> Iterator[Finding]:
    summary, sessions = manifest.summary, manifest.sessions
    for name, places in ((SUMMARY, summary), (SESSIONS, sessions)):
        markers = manifest.markers[name]
        line = markers[-1][0] + 1 if markers else 1
        if places is None:
            sides = [side for _, side in markers]
            wrong = [side for side in ("start", "end") if sides.count(side) != 1]
            problems = [f"the {side} is {'repeated' if side in sides else 'missing'}" for side in wrong]
            message = f"The {name} markers are broken: {listed(problems) or 'the end comes first'}."
            fix = f"Put one `<!-- unikit:{name}:start -->` line above it, and one `:end` line below."
            yield rules.MARKERS.at(manifest.path, line, "", message, fix)
        elif not any(text.strip() for text in manifest.text(places)):
            message = f"There is nothing between the {name} markers."
            yield rules.MARKERS.at(manifest.path, line, "", message, "Move its text between them.")
    if summary and sessions and max(summary.start, sessions.start) <= min(summary.stop, sessions.stop):
        message = "The summary and the sessions overlap."
        yield rules.MARKERS.at(manifest.path, sessions.start, "", message, "End one before the other starts.")


def _header(manifest: Manifest) -> Iterator[Finding]:
    path = manifest.path
    if lacking := [f"`{key}:`" for key in ("Created", "Updated", "Status") if not manifest.value(key)]:
        yield rules.HEADER.at(
            path, 1, "", f"The header has no {listed(lacking, 'or')}.", "Add it under the title."
        )
    for key, (line, value) in manifest.header.items():
        if key in _CHOICES and value and value.strip("`").lower() not in _CHOICES[key]:
            yield rules.HEADER.at(
                path, line, "", f"{quote(value)} is not a {key}.", suggestion(value, _CHOICES[key])
            )
        elif key in ("Created", "Updated") and value and not _TIMESTAMP.fullmatch(value):
            yield rules.HEADER.at(
                path, line, "", f"{key} is {quote(value)}.", "Write it as YYYY-MM-DD HH:MM."
            )


def _session(manifest: Manifest) -> Iterator[Finding]:
    """Only the latest: the earlier ones may not be rewritten, so a warning there could never be settled."""
    fields: dict[str, tuple[int, str]] = {}
    for place in manifest.sessions or ():
        line = manifest.shown[place]
        if line.startswith("### "):
            fields = {}
        elif found := field(line):
            wrapped = manifest.shown[place + 1]
            fields[found[0]] = (
                place + 1,
                f"{found[1]} {wrapped if wrapped[:1].isspace() else ''}".strip("`* "),
            )
    if "Gate" not in fields:
        return  # Its labels may be translated.
    (line_number, gate), path = fields["Gate"], manifest.path
    if not re.match(r"(?i)passed|stopped at budget.*OQ-\d", gate):
        fix = "Write `passed (N passes)`, or `stopped at budget:` and the open questions' IDs."
        yield rules.SESSION.at(path, line_number, "", f"The latest session's Gate is {quote(gate)}.", fix)
    line_number, readback = fields.get("Readback", (line_number, ""))
    if not readback:
        fix = "Count what was read back, or write `not needed`."
        yield rules.SESSION.at(path, line_number, "", "The latest session has no Readback.", fix)


def _items(folder: Folder) -> Iterator[Finding]:
    first = {item.id: item for item in (*folder.summarised, *folder.foreign)}
    for item in folder.redefined:
        message = f"{item.id} is also defined on line {first[item.id].line}."
        yield DUPLICATE_ID.at(
            item.path, item.line, item.id, message, "Give one of them the next free number."
        )
    for item in folder.foreign:
        message = f"{item.id} has a prefix that the format does not have, so it is not an entry."
        yield rules.PREFIX.at(item.path, item.line, "", message, f"Use {listed(list(HOMES), 'or')}.")
    texts = (folder.manifest.reasoning, *folder.artifacts.values())
    supported = {*(adr.item.id for adr in folder.adrs), *ID.findall("\n".join(map("\n".join, texts)))}
    # A requirement that quotes the log has its evidence there.
    if bare := [
        item for item in folder.summarised if item.id not in supported and "SOURCE.md" not in item.text
    ]:
        message = f"No finding or artifact mentions {listed([item.id for item in bare])}."
        yield rules.UNSUPPORTED.at(
            bare[0].path, bare[0].line, "", message, "Give the evidence there, under the ID."
        )
