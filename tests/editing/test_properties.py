"""Any sequence of edits, in any preset and style, leaves a valid ledger and loses nothing."""

import random
import re
from datetime import date

import pytest

from shipledger.errors import CouldNotTell, Refused
from shipledger.flows.editing import Proposal
from shipledger.formats.unforget.columns import PRESETS
from shipledger.line_merge import merge
from shipledger.model import Edit
from tests.ledgers import DONE, OPEN, OWED, TITLE, snapshot

TEXTS = [
    "plain words",
    "a | b",
    "`x|y`",
    "one\ntwo",
    "odd ` tick",
    "**bold** start",
    "ends \\",
    "a \\| b",
    "شاشة · é",
    "<b>x</b> *y*",
]
TARGETS = ["🔴 THIS", "🔵 NEXT", "🟡 LATER", "⚪ SOMEDAY"]
WINDOWS = ["🟢 NOW", "🟡 THIS WEEK", "🔵 THIS MONTH", "⚪ SOMEDAY"]
CELLS = {
    "Urgency": "🟡 HIGH",
    "ROI": "🟢 Good",
    "Blast Radius": "⚪ 1 file",
    "Fix Effort": "Small",
    "Owner": "web",
}


def unique(rng):
    return "".join(rng.choices("bcdfghjklm", k=9))


def generated(rng, preset):
    columns = [*PRESETS[preset], *["Owner"] * rng.randrange(2)]
    style, dash, text = rng.choice(["spaced", "tight", "aligned"]), rng.choice("-—"), TITLE
    for prefix, name in rng.sample([("S", "Session spillover"), ("A", "Audit findings")], rng.randint(1, 2)):
        rows, details = [columns], []
        for number in range(1, rng.randint(1, 5)):
            target = rng.choice(WINDOWS if preset == "Continuous" else TARGETS)
            title = " ".join(rng.choice(TEXTS).split()).replace("|", "\\|") + f" {unique(rng)}"
            cells = CELLS | {"#": f"{prefix}{number}", "Target": target, "Window": target}
            cells["Finding"] = f"**{target} · {title}**" if preset == "Compact" else title
            cells["Status"] = f"{rng.choice([OPEN, OWED, DONE, 'Open'])} {unique(rng)}"
            rows.append([cells.get(column, "⚪ Low") for column in columns])
            more = rng.choice(
                [
                    "",
                    f"\n  {unique(rng)}",
                    f"\n\n  ```\n  {unique(rng)}\n  ```",
                    "\n  **Verify-still-open:** `ls a`",
                ]
            )
            details += [f"- **{prefix}{number}** {dash} {unique(rng)}{more}\n"] * rng.randrange(2)
        widths = [max(map(len, column)) * (style == "aligned") for column in zip(*rows, strict=True)]
        gap = "" if style == "tight" else " "
        lines = [
            "|".join(gap + cell.ljust(width) + gap for cell, width in zip(one, widths, strict=True))
            for one in rows
        ]
        lines.insert(1, "|".join("-" * (width + 2) if width else "---" for width in widths))
        text += (
            f"## {name}\n\n"
            + "".join(f"|{line}|\n" for line in lines)
            + rng.choice(["\n", f"\n{unique(rng)}\n\n"])
        )
        text += f"### Detail {dash} {name}\n\n{''.join(details)}\n" * bool(details) + rng.choice(
            ["", "---\n\n"]
        )
    return text.rstrip("\n").replace("\n", rng.choice(["\n", "\r\n"]))


def any_edit(rng, entries):
    text = f"{rng.choice(TEXTS)} {unique(rng)}" + " and more" * rng.choice([0, 0, 0, 60])
    entry_id = rng.choice(entries).id if entries else "A1"
    return rng.choice(
        [
            Edit("add", "", text, {"section": rng.choice(["paused", "spillover", "audit", "observed"])}),
            Edit("close", entry_id, text),
            Edit("close", entry_id, text, {"verified": rng.choice(["code", "device", "user"])}),
            Edit("withdraw", entry_id, text),
            Edit("reopen", entry_id, text),
            Edit("demote", entry_id, text),
            Edit("edit", entry_id, "", {"title": text, "urgency": "low"}),
            Edit("edit", entry_id, text, {"status": "blocked"}),
            Edit("archive"),
            Edit("fix"),
            Edit("promote", values={"release": str(rng.random())}),
            Edit("convert", values={"preset": rng.choice(["standard", "compact"])}),
        ]
    )


def applied(read, edit):
    return Proposal.of(read).then(edit, "UNFORGET.md", date(2026, 11, 2)).after


def text_of(read):
    return read.source.text("UNFORGET.md")


@pytest.mark.parametrize("preset", PRESETS)
def test_any_sequence_of_edits(preset):
    made = 0
    for seed in range(60):
        rng = random.Random(seed)
        read = snapshot(generated(rng, preset))
        for _ in range(10):
            edit = any_edit(rng, read.entries)
            try:
                after = applied(read, edit)
            except (Refused, CouldNotTell) as refusal:
                # The last line of defence must not be what keeps ordinary edits safe.
                assert "That would" not in str(refusal), (seed, edit, text_of(read))
                continue
            old, new = ("".join(one.ledgers["UNFORGET.md"].files.values()) for one in (read, after))
            assert not [finding for finding in after.findings if finding.is_error], (seed, edit)
            assert set(re.findall("[b-m]{9}", old + edit.text + edit.values.get("title", ""))) <= set(
                re.findall("[b-m]{9}", new)
            )
            assert ("\r" in old) == ("\r" in new) == (not re.search("[^\r]\n", new))
            if edit.id or edit.action == "add":
                others = [
                    line
                    for line in text_of(read).splitlines()
                    if (line[:1] == "|" and edit.id not in line[:6]) or not edit.id
                ]
                assert set(others) <= set(text_of(after).splitlines()), (seed, edit)
                untouched = {(one.id, one.cells, one.detail) for one in read.entries if one.id != edit.id}
                assert untouched <= {(one.id, one.cells, one.detail) for one in after.entries}, (seed, edit)
            read, made = after, made + 1
    assert made > 300


@pytest.mark.parametrize(("preset", "other"), [("Standard", "compact"), ("Compact", "standard")])
def test_converting_there_and_back_changes_no_byte(preset, other):
    for seed in range(150):
        read = snapshot(generated(random.Random(seed), preset))
        there = applied(read, Edit("convert", values={"preset": other}))
        assert [(one.target, one.title) for one in there.entries] == [
            (one.target, one.title) for one in read.entries
        ]
        assert text_of(there) != text_of(read)
        assert text_of(applied(there, Edit("convert", values={"preset": preset}))) == text_of(read), seed


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("preset", PRESETS)
def test_text_stays_in_its_cell(preset, text):
    after = applied(
        snapshot(generated(random.Random(1), preset)), Edit("add", "", text, {"section": "observed"})
    )
    assert [one.title for one in after.entries if one.id == "U1"] == [" ".join(text.split())]


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("a B c", "a b C", "a B C"),
        ("a b c x", "a b c y", "a b c y x"),
        ("a B c", "a B c", "a B c"),
        ("a B c", "a X c", None),
        ("a c", "a X c", None),
    ],
)
def test_edits_to_neighbouring_rows_merge(ours, theirs, merged):
    texts = (text.replace(" ", "\n") for text in ("a b c", ours, theirs))
    assert merge(*texts) == (merged and merged.replace(" ", "\n"))
