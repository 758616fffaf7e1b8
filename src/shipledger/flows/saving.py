"""Writes a proposal's files on this machine, each whole or not at all."""

import os
import shutil
from pathlib import Path

from shipledger.errors import Refused
from shipledger.flows.editing import Proposal


def original_texts(proposal: Proposal) -> dict[str, str]:
    """Each file as it was when the edit was worked out. A new file is empty."""
    before = proposal.before
    read = {path: text for ledger in before.ledgers.values() for path, text in ledger.files.items()}
    return {
        path: read[path] if path in read else before.source.text(path) if before.source.exists(path) else ""
        for path in proposal.files
    }


def save(root: Path, proposal: Proposal, originals: dict[str, str]) -> None:
    source = proposal.before.source
    for path, text in originals.items():
        # A question may have been waiting for its answer a long while.
        if (source.text(path) if source.exists(path) else "") != text:
            raise Refused(f"{path} has changed since it was read, so nothing was written. Run this again.")
        if not (root / path).parent.resolve().is_relative_to(root.resolve()):
            raise Refused(f"{path} is outside the repository, so nothing was written.")
    for path, text in proposal.files.items():
        _replace(root / path, text.encode())


def _replace(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
