"""Fuzzes the readers, and all that is rendered from what they read. It is not part of CI.

pip install atheris && python -m scripts.fuzz -max_total_time=300 -timeout=5
"""

import re
import sys
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["shipledger"]):
    import importlib
    import pkgutil

    import shipledger.formats

    for module in pkgutil.walk_packages(shipledger.formats.__path__, "shipledger.formats."):
        importlib.import_module(module.name)
    from shipledger.errors import CouldNotTell, Refused
    from shipledger.flows.editing import Proposal
    from shipledger.flows.versions import load_versions
    from shipledger.model import Edit
    from shipledger.policy.comparison import compare
    from shipledger.policy.gate import Standing, judge
    from shipledger.policy.mirror import assumed_preview
    from shipledger.render import comment, terminal_verdict
    from shipledger.render.links import Links
    from shipledger.source import Texts, differences

ROOT = Path(__file__).parents[1]
EDITS = (
    ("fix", {}),
    ("archive", {}),
    ("convert", {"preset": "compact"}),
    ("add", {}),
    ("close", {}),
    ("demote", {}),
    ("reopen", {}),
)


def samples() -> list[tuple[dict[str, str], str]]:
    """Each example of the rules' manual, once for each of its files."""
    found = []
    for page in sorted((ROOT / "src/shipledger/explanations").glob("*.md")):
        for example in re.split(r"(?m)^(?:Base|Bad|Good):", page.read_text("utf-8")):
            blocks = re.findall(r"(?ms)^(`{3,})\w+ (\S+)\n(.*?)^\1$", example)
            found += [({path: text for _, path, text in blocks}, path) for _, path, _ in blocks]
    config = "ledgers: [{path: '*.md', gate: [THIS]}]\ngate: {pull_requests: off}\nrules: {tier: off}\n"
    return [*found[:255], (found[0][0] | {".github/shipledger.yml": config}, ".github/shipledger.yml")]


SAMPLES = samples()


def one_input(data: bytes) -> None:
    """The first byte picks a sample, and the rest is the new text of one of its files."""
    files, path = SAMPLES[data[0] % len(SAMPLES)] if data else SAMPLES[0]
    base, head = Texts(files), Texts(files | {path: data[1:].decode(errors="ignore")})
    try:
        change = compare(load_versions(base, base, head, differences(base, head), "here"))
    except CouldNotTell:
        return
    judgement, plan, merged = judge(change, Standing()), assumed_preview(change), change.merged
    comment.comment(judgement, plan, Links("https://example.test", "main"))
    list(terminal_verdict.judgement(judgement, plan))
    for format_ in merged.formats:
        list(format_.evidence(merged.workspace(format_)))
    action, values = EDITS[len(data) % len(EDITS)]
    for entry in merged.entries[:1]:
        with suppress(CouldNotTell, Refused):
            Proposal.of(merged).then(
                Edit(action, entry.id, "why not", values), entry.ledger, date(2026, 1, 1)
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for place, (files, path) in enumerate(SAMPLES):
            Path(corpus, str(place)).write_bytes(bytes([place]) + files[path].encode())
        atheris.Setup([*sys.argv, corpus], one_input)
        atheris.Fuzz()
