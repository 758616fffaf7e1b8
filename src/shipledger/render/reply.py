"""The bot's short answers to commands."""

from collections.abc import Sequence

from shipledger.model import Description, Entry
from shipledger.phrases import shorten
from shipledger.render import inert

HELP = """\
| Command | Does |
|---|---|
| `/ledger close [ID] [note]` | Marks it fixed. It still owes a check |
| `/ledger verify [ID] device\\|user\\|code [note]` | Resolves it. `code` needs the note |
| `/ledger demote [ID] [NEXT\\|LATER\\|SOMEDAY] reason` | Puts it off |
| `/ledger withdraw [ID] reason` | Resolves it as not to be done |
| `/ledger reopen [ID] [note]` | Opens it again |
| `/ledger add [THIS\\|NEXT\\|LATER] text` | Adds a row |
| `/ledger track [THIS\\|NEXT\\|LATER]` | Makes a row from this issue |
| `/ledger fix` | Makes the repairs that need no judgement |
| `/ledger show [ID]` | Shows a row |
| `/ledger override ID… reason` | Lets this pull request past those blockers. For maintainers |

On a mirrored issue, the ID may be left out. Edits need write access."""

START_CHECKS = (
    "A commit made with `GITHUB_TOKEN` starts no checks by itself. To start them, approve the waiting runs, "
    "or close and reopen #{pull}. With the Action's `app-token` input they start on their own."
)


def refused(why: str) -> str:
    return f"Nothing was changed. {inert.inline(why.replace(', so nothing was changed', ''))}"


def proposed(summaries: Sequence[str], pull: int, is_here: bool, starts_checks: bool) -> str:
    done = " ".join(f"{inert.inline(summary.rstrip('.'))}." for summary in summaries[:20])
    if not pull:
        return done
    where = (
        "Committed to this branch." if is_here else f"Proposed in #{pull}, and it counts once that merges."
    )
    return "\n\n".join([f"{done} {where}", *([] if starts_checks else [START_CHECKS.format(pull=pull)])])


def shown(entry: Entry, description: Description, blocks: bool) -> str:
    facts = description.facts[:20] or (("Status", entry.status),)
    parts = (
        f"**{inert.inline(entry.name)}** · {inert.inline(entry.title)}"
        + " · **blocks the release**" * blocks,
        " · ".join(f"{inert.inline(name, 40)}: {inert.inline(value, 200)}" for name, value in facts),
        inert.quoted(shorten(entry.detail, 1500)) if entry.detail else "",
    )
    return "\n\n".join(filter(None, parts))
