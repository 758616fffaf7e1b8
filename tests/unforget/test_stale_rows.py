"""Recipes are evaluated, never run, and rows grow old."""

from datetime import date, timedelta

import pytest

from tests.ledgers import DONE, LATER, NEXT, OWED, commit, ledger, row, shipledger, write

FILES = {
    "till/print.py": "def send():\n    retry()\n    retry(); retry()\n    Cost = a|b\n",
    "till/scale.js": "retry()\n" + "a" * 5000 + "!\n",
    "till/.cache/x.py": "retry()\n",
}


def with_recipe(recipe, **cells):
    return ledger(row("A1", **cells), A1=f"Seen once.\n  **Verify-still-open:** {recipe}")


def outcomes(root):
    return [
        (one["id"], one["outcome"]) for one in shipledger("scan", root, "--format", "json").json["results"]
    ]


@pytest.mark.parametrize(
    ("recipe", "outcome"),
    [
        ('`grep -n "retry()" till/print.py` — expect: two hits', "holds"),
        ("`grep -n resend till/print.py` — expect: a hit", "looks fixed"),
        ("`grep -n resend till/print.py` — expect: no match", "holds"),
        ("`grep -c retry till/print.py` → expect 2 [open]", "holds"),
        ("`grep -c retry till/print.py till/scale.js` -> expect 3", "holds"),
        ("`grep -c retry till/print.py` => expect >= 3", "drifted"),
        ("`grep -c resend till/print.py` → expect 0 [closed]", "looks fixed"),
        ("`grep -c retry till/print.py` → expect 0 [closed]", "holds"),
        ("`grep -c retry till/gone.py` → expect 0 [closed]", "decayed"),
        ("`grep -r retry till | wc -l` → expect 4", "holds"),
        ("`grep -rl retry . --include='*.py'` → expect 2", "holds"),
        ("`grep -r retry t*` → expect 4", "holds"),
        ("`grep retry till/print.py` — expect: no guard around the call", "not checked"),
        ("`grep resend till/print.py` — expect: returns nothing", "holds"),
        ("`rg retry` → expect 3", "holds"),
        ("`grep retry till/*.js` → expect 1", "holds"),
        ('`grep "a|b" till/print.py` → expect 1', "holds"),
        ('`grep "send\\|Cost" till/print.py` → expect 2', "holds"),
        ("`grep -Ei 'SEND|^ +cost' till/print.py` → expect 2", "holds"),
        ("`grep -w try till/print.py` → expect 0", "holds"),
        ("`grep -F '(); r' till/print.py` → expect 1", "holds"),
        ("`grep -E '^(a+)+$' till/scale.js` → expect 0", "holds"),
        ("`ls till/print.py` — expect: it exists", "holds"),
        ("`ls till/gone.py` — expect: it exists", "decayed"),
        ("`ls till/new.py` — expect: no such file", "holds"),
        *(
            (f"`{command}` → expect 0 [closed]", "not checked")
            for command in (
                *(
                    "touch ran",
                    "grep x till/print.py; touch ran",
                    "grep x $(touch ran)",
                    "grep x till/print.py > ran",
                ),
                *("grep -v x till/print.py", "grep x ../outside", "grep x /etc/hostname", "grep x till"),
                "grep '\\(a\\)\\1' till/print.py",
            )
        ),
    ],
)
def test_recipes(tmp_path, monkeypatch, recipe, outcome):
    monkeypatch.chdir(write(tmp_path, FILES | {"UNFORGET.md": with_recipe(recipe)}))
    assert outcomes(tmp_path) == [("A1", outcome)]
    assert not (tmp_path / "ran").exists()


def test_cited_files_must_exist(tmp_path):
    text = ledger(row("A1"), row("A2"), A1="In `print.py:3` and till/scale.js.", A2="In till/drawer.py.")
    assert outcomes(write(tmp_path, FILES | {"UNFORGET.md": text})) == [("A2", "decayed")]


GREP = "`grep -n retry till/print.py` — expect: hits"


@pytest.mark.parametrize(
    ("text", "change", "remarks"),
    [
        (with_recipe(GREP), {"till/print.py": "pass\n"}, ["A1 looks fixed by this change"]),
        (with_recipe(GREP), {"till/print.py": None}, ["A1's recipe no longer finds its file"]),
        (with_recipe(GREP), {"till/print.py": "retry()\n"}, []),
        (with_recipe(GREP), {"till/scale.js": None}, []),
        (with_recipe(GREP, status=OWED), {"till/print.py": "pass\n"}, []),
        (with_recipe("`grep -r retry till` — expect: hits"), {"till/print.py": "pass\n"}, []),
        (
            ledger(row("A1"), A1="In scale.js."),
            {"till/scale.js": None},
            ["A1 cites `scale.js`, which this change deletes or moves"],
        ),
    ],
)
def test_a_change_hears_of_what_it_flips(tmp_path, text, change, remarks):
    commit(tmp_path, FILES | {"UNFORGET.md": text})
    said = shipledger("check", write(tmp_path, change), "--base", "main", "--format", "json").json["remarks"]
    assert [remark[: len(start)] for remark, start in zip(said, remarks, strict=True)] == remarks


def test_ages_come_from_git_and_limits_from_the_target(tmp_path):
    old = [row("A1"), row("A2", NEXT), row("A3", LATER), row("A4", status=DONE)]
    commit(tmp_path, ledger(*old), date=date.today() - timedelta(100))
    commit(
        tmp_path, ledger(*old, row("A5")).replace(" | Small", "   | Small"), date=date.today() - timedelta(10)
    )
    assert outcomes(tmp_path) == [("A1", "stale"), ("A2", "stale")]
    table = "| key | value |\n|---|---|\n| stale_days_next | 120 |\n| stale_days_this | 5 |\n"
    write(
        tmp_path, {"README.md": f"<!-- unforget-registry:begin -->\n{table}<!-- unforget-registry:end -->\n"}
    )
    assert outcomes(tmp_path) == [("A1", "stale"), ("A5", "stale")]
