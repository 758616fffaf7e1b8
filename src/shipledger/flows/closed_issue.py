"""When a person closes a mirrored issue, proposes to record that in the ledger."""

from datetime import date

from shipledger.errors import Refused
from shipledger.flows import proposing
from shipledger.flows.comment_commands import starts_checks
from shipledger.flows.editing import Proposal
from shipledger.flows.mirrored import MirroredIssues
from shipledger.flows.replies import close_of, is_close_answered, post_reply
from shipledger.flows.sync import default_branch
from shipledger.formats import FORMATS
from shipledger.github import issues
from shipledger.github.issues import Posted
from shipledger.github.repository import Repository
from shipledger.load import load
from shipledger.model import Edit, Entry, State
from shipledger.policy.matching import match
from shipledger.policy.mirror import has_label
from shipledger.render import inert, reply
from shipledger.snapshot import Snapshot


def propose(repository: Repository, number: int, committer: Repository | None = None) -> str:
    """Returns the reply, or "" if the close calls for none. Safe to repeat."""
    posted = issues.get(repository, number)
    closer = posted and not posted.is_open and posted.closed_by
    if not posted or not closer or closer.is_bot or posted.state_reason == "duplicate":
        return ""
    if not has_label(posted.labels) and "<!-- shipledger:" not in posted.body:
        return ""
    snapshot = load(default_branch(repository))
    entry = _mirrored_blocker(repository, snapshot, posted)
    if not entry or not repository.can_write(closer.login):
        return ""
    is_dropped = posted.state_reason == "not_planned"
    # With nothing to propose, it is for the mirror to say that the entry still blocks.
    if ("withdraw" if is_dropped else "close") not in FORMATS[snapshot.ledgers[entry.ledger].format].edits:
        return ""
    if (entry.state is State.OWED and not is_dropped) or is_close_answered(repository, posted):
        return ""
    request = close_of(posted)
    if is_dropped:
        text = f"{inert.inline(entry.id)} still blocks. To drop it, comment `/ledger withdraw <reason>`."
    else:
        text = _mark_fixed(repository, committer or repository, entry, request, closer.login, number)
    if text:
        post_reply(repository, number, request, text)
    return text


def _mirrored_blocker(repository: Repository, snapshot: Snapshot, posted: Posted) -> Entry | None:
    """The bot closes only duplicates and issues whose row has stopped blocking, so it never meets its own."""
    if snapshot.unreadable or not snapshot.config.mirror_enabled:
        return None
    found = MirroredIssues(repository, snapshot.config).labelled()
    found.remember(posted, search_comments=True)
    matching = match(snapshot, found, repository.name)
    if any(kept.number == posted.number and copy.is_open for copy, kept in matching.duplicates):
        return None
    for entry, issue in matching.issues.items():
        marker = issue.marker
        if issue.number == posted.number and marker and marker.blocking and entry in snapshot.blockers:
            return entry
    return None


def _mark_fixed(
    repository: Repository, committer: Repository, entry: Entry, request: str, closer: str, number: int
) -> str:
    def plan(proposal: Proposal) -> Proposal:
        # The rolling pull request may already say more of it than a close does.
        current = [one for one in proposal.after.blockers if (one.ledger, one.id) == (entry.ledger, entry.id)]
        if not current or current[0].state is not State.OPEN:
            return proposal
        edit = Edit("close", entry.id, f"issue {number} was closed", {"author": closer})
        return proposal.then(edit, entry.ledger, date.today())

    try:
        proposed = proposing.propose(repository, committer, None, request, plan)
    except Refused as error:
        return f"{inert.inline(entry.id)} still blocks. {reply.refused(str(error))}"
    if not proposed.pull:
        return ""
    text = reply.proposed(*proposed, is_here=False, starts_checks=starts_checks(committer))
    owes = (
        "\n\nIt blocks the release until someone has checked it: comment `/ledger verify device`, or `user`."
    )
    return text + owes if "done-unverified" in text else text
