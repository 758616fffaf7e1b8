"""Plans that record the hash of the summary that they were made from."""

import re
from collections.abc import Iterator
from hashlib import sha256

from shipledger.formats.base import Workspace
from shipledger.formats.lines import lines_of
from shipledger.formats.research import rules
from shipledger.formats.research.manifest import Manifest
from shipledger.model import Finding

_HASH = re.compile(r"Summary SHA256\W{1,9}([0-9a-fA-F]{64})")


def summary_hash(manifest: Manifest) -> str:
    text = "\n".join(line.rstrip() for line in manifest.text(manifest.summary))
    return sha256(f"{text.rstrip()}\n".encode()).hexdigest()


def lint(workspace: Workspace) -> Iterator[Finding]:
    if not workspace.whole:
        return
    folders = (ledger.document for ledger in workspace.ledgers if ledger.document)
    manifests = {folder.slug: folder.manifest for folder in folders if folder.manifest.summary}
    plans = [
        path for path in workspace.source.paths if ".unikit/code/plans/" in path and path.endswith(".md")
    ]
    for path, data in workspace.source.scan(sorted(plans)):
        slug = ""  # The research that the plan named last.
        for number, line in enumerate(lines_of(data.decode(errors="replace")), 1):
            named = [word for word in re.findall(r"[\w-]+", line) if word in manifests]
            slug = named[-1] if named else "" if line.startswith("#") else slug
            if slug and (found := _HASH.search(line)):
                if found[1].lower() != summary_hash(manifests[slug]):
                    message = f"The summary of `{slug}` has changed since this plan was made from it."
                    yield rules.STALE_PLAN.at(
                        path, number, "", message, "Check the plan against it, and renew the hash."
                    )
                slug = ""
