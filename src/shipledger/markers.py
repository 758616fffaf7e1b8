"""The hidden, versioned markers by which the bot knows its own issues and comments."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from shipledger.errors import CouldNotTell

VERSION = 1
END = "<!-- shipledger:end -->"

# Only at the start of a line: a quoted marker is someone else's text.
_MARKER = re.compile(
    r"^<!-- shipledger:(?P<kind>[a-z]+) v(?P<version>\d{1,9})(?: (?P<data>\{.*\}))? -->", re.M
)
_FENCE = re.compile(r"^ {0,3}(?:`{3,}+(?![^\n]*`)|~~~)", re.M)


class Marker(NamedTuple):
    """What a mirrored issue records of its entry at the last sync."""

    ledger: str
    id: str
    blocking: bool = False
    resolved: bool = False
    target: str = ""
    title: str = ""  # A digest of the entry's title, to follow it to another ledger.
    content: str = ""  # A digest of all that the issue shows.
    heading: str = ""  # A digest of the title as the bot wrote it, to notice a person's edit.
    labels: tuple[str, ...] = ()  # The labels and the milestone that are the bot's to change.
    milestone: str = ""
    told: bool = False  # The bot has said that closing the issue does not open the gate.
    duplicate: bool = False


def write(kind: str, data: Mapping[str, Any] | None = None) -> str:
    payload = json.dumps(data, separators=(",", ":")) if data else ""
    for unsafe in ("--", "<", ">", "@"):
        payload = payload.replace(unsafe, "".join(f"\\u{ord(character):04x}" for character in unsafe))
    return " ".join(filter(None, (f"<!-- shipledger:{kind} v{VERSION}", payload, "-->")))


def _find(kind: str, text: str) -> re.Match[str] | None:
    for marker in _MARKER.finditer(text):
        # A marker in a code sample is no marker, but a fence that is never closed must not hide ours.
        is_fenced = len(_FENCE.findall(text, 0, marker.start())) % 2 and _FENCE.search(text, marker.end())
        if marker["kind"] == kind and not is_fenced:
            return marker
    return None


def has(kind: str, text: str) -> bool:
    return _find(kind, text) is not None


def read(kind: str, text: str) -> dict[str, Any] | None:
    marker = _find(kind, text)
    if not marker:
        return None
    if int(marker["version"]) > VERSION:
        raise CouldNotTell("A newer shipledger has written to this repository's issues. Upgrade this one.")
    try:
        return dict(json.loads(marker["data"] or "{}"))
    except (ValueError, RecursionError):
        return None


def read_marker(text: str) -> Marker | None:
    data = read("issue", text) or {}
    data["labels"] = tuple(map(str, data["labels"])) if isinstance(data.get("labels"), list) else ()
    blank = Marker("", "")._asdict()
    known = {key: data[key] for key, default in blank.items() if type(data.get(key)) is type(default)}
    return Marker(**known) if "ledger" in known and "id" in known else None


def with_marker(kind: str, text: str, line: str) -> str:
    marker = _find(kind, text)
    return text[: marker.start()] + line + text[marker.end() :] if marker else text


def with_region(kind: str, text: str, region: str) -> str:
    """Replace the bot's region of a text, and nothing else."""
    marker = _find(kind, text)
    if not marker:
        return f"{region}\n\n{text}" if text else region
    end = text.find(f"\n{END}", marker.end())
    # With the end marker gone, there is no telling whose the text is, so all of it stays.
    return text[: marker.start()] + region + text[marker.end() if end < 0 else end + len(END) + 1 :]


def digest(*texts: object) -> str:
    from hashlib import sha256

    return sha256(json.dumps(texts).encode()).hexdigest()[:12]
