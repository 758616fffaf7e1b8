"""Builders for small memory files, plans and research folders."""

from shipledger.formats.memory import index
from shipledger.formats.memory.document import Document
from shipledger.formats.memory.files import KINDS, kind_name, package_of
from tests.ledgers import CONFIG, shipledger, snapshot, write

TODO, DECISION, FAQ = (f".github/memory/{kind}.md" for kind in ("todo", "decision", "faq"))
PLAN = "docs/plans/export.yaml"
RESEARCHES = ".unikit/code/researches"
MANIFEST, LOG, INDEX = (
    f"{RESEARCHES}/{name}" for name in ("saves/RESEARCH.md", "saves/SOURCE.md", "INDEX.md")
)
SESSION = "### 2026-03-02 10:00 — First look\n- **Key notes**: slots are cheap"


def entry(name, status="open", body="", area="ci", title=None):
    text = f"### {name} — {title or f'Cache table {name}'}\n\n> _2026-03-02 · {area} · {status}_\n"
    return f"{text}\n{body}\n" if body else text


def memory(path=TODO, **sections):
    """A file with a true index, as in `memory(Open=entry("T-001"))`."""
    title = " — ".join(filter(None, (KINDS[kind_name(path)].title, package_of(path))))
    text = f"# {title}\n" + "".join(
        f"\n## {name}\n" + (body and f"\n{body}") for name, body in sections.items()
    )
    return {path: index.refreshed(Document(path, text))}


def task(number, *needs, **fields):
    fields = {"name": f"Step {number}", "files": f"[step{number}.py]"} | fields
    fields.setdefault("depends_on", f"[{', '.join(map(str, needs))}]")
    return f"    - task_number: {number}\n" + "".join(
        f"      {key}: {value}\n" for key, value in fields.items()
    )


def plan(*tasks, path=PLAN, top=""):
    return {path: f"{top}plan:\n  tasks:\n{''.join(tasks)}"}


def research(summary, sessions=SESSION, header="", findings="", path=MANIFEST, updated="2026-03-02 10:00"):
    return {
        path: f"# Сохранения\n\nCreated: 2026-03-02 10:00\nUpdated: {updated}\nStatus: in-progress\n"
        f"{header}\n"
        "- [Итоги](#итоги)\n\n## Итоги\n"
        f"<!-- unikit:active-summary:start -->\nTopic: Where saves go.\n{summary}\n"
        "<!-- unikit:active-summary:end -->\n"
        f"\n## Выводы\n\n{findings}\n\n## Сессии\n"
        f"<!-- unikit:sessions:start -->\n{sessions}\n<!-- unikit:sessions:end -->\n"
    }


def opted_in(glob, gate="true", mirror="true"):
    return {CONFIG: f'ledgers: [{{path: "{glob}", gate: {gate}, mirror: {mirror}}}]\n'}


def found(files):
    return [finding.rule for finding in snapshot(files).findings]


def errors(files):
    return [finding.rule for finding in snapshot(files).findings if finding.is_error]


def checked(folder, base, change):
    """The rules of the errors that a change brings. None deletes a file."""
    head = write(write(folder / "head", base), change)
    result = shipledger("check", head, "--base", write(folder / "base", base), "--format", "json").json
    assert "error" not in result
    return [finding["rule"] for finding in result["findings"] if finding["severity"] == "error"]
