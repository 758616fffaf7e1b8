"""The search for stale rows."""

import sys
from collections import Counter
from datetime import date
from pathlib import Path

import click

from shipledger.cli.looking_up import open_ledgers
from shipledger.cli.output import PATH, echo, echo_json, format_option
from shipledger.flows.scanning import scan
from shipledger.render import annotations, data, terminal


@click.command("scan")
@click.argument("path", required=False, type=PATH)
@format_option()
def scan_command(path: Path | None, output_format: str) -> None:
    """Find rows that look fixed, have lost their files, or have grown old. Runs no recipe."""
    place, snapshot = open_ledgers(path)
    found = scan(place.root, snapshot, date.today())
    if output_format == "json":
        entries = data.entries([one.entry for one in found.evidence], snapshot)
        results = [
            keys | {"outcome": one.outcome, "message": one.text, "age_days": found.ages.get(one.entry)}
            for keys, one in zip(entries, found.evidence, strict=True)
        ]
        echo_json(results=results, caveat=found.caveat or None, findings=data.findings(snapshot.unreadable))
    else:
        for entry, outcome, text in (one for one in found.evidence if one.outcome != "holds"):
            said = f"{entry.name} {outcome}: {text}"
            if output_format == "github":
                echo([annotations.command("notice", said, file=entry.path, line=entry.line)])
            else:
                echo([terminal.safe(f"{entry.path}:{entry.line}: {said}")])
        tally = Counter(one.outcome for one in found.evidence)
        totals = ", ".join(f"{outcome}: {number}" for outcome, number in tally.items())
        echo([click.style(totals or "Nothing is stale.", bold=True)])
        echo([*filter(None, [found.caveat]), *terminal.findings(snapshot.unreadable, snapshot)], err=True)
    sys.exit(2 if snapshot.unreadable else 0)
