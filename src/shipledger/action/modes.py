"""One function a mode. Each calls a flow and hands its result to the runner."""

from collections.abc import Mapping
from functools import cached_property

from shipledger import commands
from shipledger.action.event import Event, mode_of, read_event
from shipledger.action.runner import Runner
from shipledger.errors import CouldNotTell, Denied, GitHubError
from shipledger.flows import check_run, closed_issue, comment_commands, overrides, recheck, sync
from shipledger.flows.connect import connect
from shipledger.flows.pull_request import Checked, Conversation, check_merge_group
from shipledger.flows.release import gate_commit
from shipledger.flows.shared_commit import for_commit
from shipledger.github import pulls
from shipledger.github.repository import Repository
from shipledger.model import Verdict
from shipledger.policy.gate import lint
from shipledger.policy.mirror import Plan, Step
from shipledger.render import annotations, data, inert, terminal_verdict, wording
from shipledger.snapshot import Snapshot


def run(environment: Mapping[str, str], runner: Runner) -> Verdict:
    event = read_event(environment)
    step = _Step(environment, event, runner)
    asked = step.input("mode").lower() or "auto"
    mode = mode_of(event, asked, bool(step.input("pull-request")), bool(step.input("ref")))
    verdict: Verdict = getattr(step, mode)()
    return verdict


class _Step:
    def __init__(self, environment: Mapping[str, str], event: Event, runner: Runner) -> None:
        self._environment, self._event, self._runner = environment, event, runner

    def input(self, name: str) -> str:
        return self._environment.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()

    @cached_property
    def _repository(self) -> Repository:
        branch = self._event.text("repository", "default_branch")
        return connect(self._environment, self._environment["GITHUB_REPOSITORY"], branch)

    def check(self) -> Verdict:
        event, repository, asked = self._event, self._repository, self.input("pull-request")
        if asked and not asked.isdecimal():
            raise CouldNotTell("The input `pull-request` takes a pull request's number.")
        if event.name == "merge_group" and not asked:
            group = (event.require(str, "merge_group", key) for key in ("head_ref", "base_sha", "head_sha"))
            return self._runner.report(check_merge_group(repository, *group))
        pull = pulls.get(repository, int(asked or event.require(int, "pull_request", "number")))
        if asked:
            conversation = Conversation(repository, pull)
            self._comment(conversation, checked := recheck.judged(conversation))
            checked = for_commit(conversation, checked)
            # This job belongs to another commit, so the pull request needs a check of its own.
            check_run.publish(repository, pull.head, check_run.check_run(checked))
            return self._runner.report(checked)
        # This job's result stands on the event's commit, whether the API is behind it or ahead.
        head = event.text("pull_request", "head", "sha") or pull.head
        conversation = Conversation(repository, pull._replace(head=head))
        checked = conversation.check()
        if pull.head in (head, event.text("before")):  # Otherwise a later push's job has the say.
            self._comment(conversation, checked)
        return self._runner.report(for_commit(conversation, checked))

    def _comment(self, conversation: Conversation, checked: Checked) -> None:
        try:
            conversation.publish(checked)
        except GitHubError as error:
            # Forks and Dependabot get a read-only token. The verdict never depends on the comment.
            is_expected = conversation.pull.is_fork or conversation.pull.author.is_bot
            if isinstance(error, Denied) and is_expected:
                self._runner.log("The token is read-only, so the result is in the summary, with no comment.")
            elif isinstance(error, Denied):
                self._runner.warn(
                    "The comment was not posted: it needs the permission `pull-requests: write`."
                )
            else:
                self._runner.warn(f"The comment was not posted. {error}")

    @cached_property
    def _committer(self) -> Repository | None:
        token, repository = self.input("app-token"), self._repository
        return (
            connect(self._environment, repository.name, repository.default_branch, token) if token else None
        )

    def command(self) -> Verdict:
        event, body = self._event, self._event.text("comment", "body")
        if event.field("action") != "created":
            return self._comment_changed(body, event.text("changes", "body", "from"))
        if not commands.parse(body):
            return self._nothing("This is no new command")
        number, comment = event.require(int, "issue", "number"), event.require(int, "comment", "id")
        answered = comment_commands.answer(self._repository, number, comment, self._committer)
        self._runner.log("The command is answered." if answered.text else "The command needs no answer.")
        if answered.recheck:
            recheck.refresh(Conversation(self._repository, number))
        return self._runner.finish(Verdict.PASS)

    def _comment_changed(self, *texts: str) -> Verdict:
        if not self._event.field("issue", "pull_request") or not any(map(overrides.is_in, texts)):
            return self._nothing("This is no new command")
        conversation = Conversation(self._repository, self._event.require(int, "issue", "number"))
        if not conversation.pull.is_open or not recheck.refresh(conversation):
            return self._nothing("The verdict is unchanged")
        self._runner.log("An override was undone, so the check runs again.")
        return self._runner.finish(Verdict.PASS)

    def closed(self) -> Verdict:
        if self._event.field("action") != "closed":
            return self._nothing("No issue was closed")
        if not closed_issue.propose(
            self._repository, self._event.require(int, "issue", "number"), self._committer
        ):
            return self._nothing("This close calls for no edit")
        self._runner.log("The close is answered on its issue.")
        return self._runner.finish(Verdict.PASS)

    def _commit(self) -> str:
        event, repository = self._event, self._repository
        if asked := self.input("ref"):
            return repository.resolve(asked)
        if event.name == "release" and not event.commit:
            return repository.commit_of(f"tags/{event.require(str, 'release', 'tag_name')}")
        if not event.commit:
            raise CouldNotTell("GITHUB_SHA is not set, so there is no commit to judge.")
        return event.commit

    def gate(self) -> Verdict:
        # Where the gate was asked for, a job that needs it would take this for a pass.
        is_asked_for = self.input("ref") or self.input("mode").lower() == "gate"
        if self._event.field("deleted") and not is_asked_for:
            return self._nothing("The tag was deleted")
        return self._runner.report(gate_commit(self._repository, self._commit()))

    def lint(self) -> Verdict:
        return self._runner.report(gate_commit(self._repository, self._commit(), lint))

    def _nothing(self, why: str) -> Verdict:
        self._runner.log(f"{why}, so there is nothing to do.")
        return self._runner.finish(Verdict.PASS)

    def push(self) -> Verdict:
        branch = self._event.branch
        if self._event.field("deleted"):
            return self._nothing("The branch was deleted")
        if branch == self._repository.default_branch:
            return self.sync()
        try:
            checked = gate_commit(self._repository, self._commit(), lint)
        except CouldNotTell:
            self._recheck(branch, None)
            raise
        self._recheck(branch, checked.judgement.snapshot)
        return self._runner.report(checked)

    def sync(self) -> Verdict:
        runner, repository = self._runner, self._repository

        def progress(step: Step, number: int, total: int) -> None:
            runner.log(terminal_verdict.progress(step, number, total))

        def planned(snapshot: Snapshot, plan: Plan) -> None:
            # First, since a long mirror run may use up the rate limit.
            self._recheck(repository.default_branch, snapshot, certain=bool(plan.steps))

        try:
            synced = sync.sync(repository, progress=progress, planned=planned)
        except CouldNotTell:
            # An unreadable ledger or a failed mirror must not leave green checks standing.
            self._recheck(repository.default_branch, None)
            raise
        outcome = wording.sync_outcome(len(synced.done), synced.remaining)
        for doubt in synced.plan.doubts:
            runner.warn(doubt)
        if synced.failure:
            runner.log(annotations.command("error", str(synced.failure), title="shipledger"))
        runner.log(outcome)
        items = [wording.step_phrase(step, inert.inline(step.marker.id)) for step in synced.done]
        items += map(inert.inline, [*synced.plan.doubts, *([str(synced.failure)] if synced.failure else [])])
        runner.summarise("\n- ".join([f"### {wording.SIGNS[synced.verdict]} Mirror: {outcome}\n", *items]))
        result = data.sync(synced.snapshot, synced.plan, synced.done, synced.remaining, synced.failure)
        return runner.finish(synced.verdict, result["blockers"], result=result)

    def _recheck(self, branch: str, snapshot: Snapshot | None, certain: bool = False) -> None:
        # A timed run also makes up for a push whose own run was cancelled by a newer one.
        before = self._event.text("before") if self._event.name == "push" else ""
        try:
            if (
                before
                and snapshot
                and not certain
                and not recheck.touches_ledgers(snapshot, self._repository, before)
            ):
                return
            for number in recheck.recheck(self._repository, branch):
                self._runner.log(f"The verdict of #{number} has changed, so its check runs again.")
        except CouldNotTell as error:
            if snapshot:  # Otherwise the run is about to fail with the real cause.
                self._runner.warn(f"Not every open pull request was checked again. {error}")
