import subprocess
import sys

import pytest

from benchmarks.formats import GENERATORS
from tests.ledgers import ledger, shipledger, snapshot, write

SAVED = {
    "byte-order mark": lambda text: f"\ufeff{text}",
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}


def seen(files):
    read = snapshot(files)
    return [(one.line, one.id, one.title, one.status, one.target) for one in read.entries], read.findings


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize("way", SAVED)
def test_how_a_file_is_saved_changes_nothing(name, way):
    files = GENERATORS[name](30)
    entries, findings = seen(files)
    assert (len(entries), findings) == (30, [])
    assert seen({path: SAVED[way](text) for path, text in files.items()}) == (entries, [])


@pytest.mark.parametrize("name", GENERATORS)
def test_utf_16_is_refused_and_not_overlooked(tmp_path, name):
    write(tmp_path, {path: text.encode("utf-16") for path, text in GENERATORS[name](3).items()})
    ran = shipledger("lint", tmp_path)
    assert ran.code == 2
    assert "save it as UTF-8" in ran.out


@pytest.mark.parametrize("name", GENERATORS)
def test_an_unfinished_merge_is_unreadable(name):
    files = {
        path: f"{text}<<<<<<< ours\n=======\n>>>>>>> theirs\n" for path, text in GENERATORS[name](3).items()
    }
    assert {finding.rule for finding in snapshot(files).unreadable} == {"conflict-marker"}


@pytest.mark.parametrize("name", GENERATORS)
def test_a_link_out_of_the_repository_is_not_followed(tmp_path, name):
    for path in (files := GENERATORS[name](3)):
        link = tmp_path / "repository" / path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(write(tmp_path / "outside", files) / path)
    ran = shipledger("list", tmp_path / "repository", "--format", "json")
    assert (ran.code, ran.json["entries"]) == (2, [])


def test_a_repository_without_these_formats_imports_none_of_their_readers(tmp_path):
    write(tmp_path, {"UNFORGET.md": ledger(), "compose.yaml": "a: 1"})
    command = [sys.executable, "-v", "-m", "shipledger", "lint", tmp_path]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "import 'shipledger.formats.unforget.reader'" in imported
    for module in ("yaml", *(f"shipledger.formats.{name}.reader" for name in GENERATORS)):
        assert f"import '{module}'" not in imported
