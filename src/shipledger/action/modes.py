"""One function a mode. Each calls a flow and hands its result to the runner."""

from collections.abc import Mapping
from functools import cached_property

from shipledger import commands
from shipledger.action.event import Event, mode_of, read_event
from shipledger.action.runner import Runner
from shipledger.errors import CouldNotTell, Denied, GitHubError
from shipledger.flows import check_run, closed_issue, comment_commands, recheck, sync
from shipledger.flows.connect import connect
from shipledger.flows.pull_request import Conversation, check_merge_group
from shipledger.flows.release import gate_commit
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
        branch = self._event.field("repository", "default_branch") or ""
        return connect(self._environment, self._environment["GITHUB_REPOSITORY"], branch)

    def check(self) -> Verdict:
        event, repository, asked = self._event, self._repository, self.input("pull-request")
        if asked and not asked.isdecimal():
            raise CouldNotTell("The input `pull-request` takes a pull request's number.")
        if event.name == "merge_group" and not asked:
            group = (event.require("merge_group", key) for key in ("head_ref", "base_sha", "head_sha"))
            return self._runner.report(check_merge_group(repository, *group))
        pull = pulls.get(repository, int(asked or event.require("pull_request", "number")))
        if not asked and event.field("before") == pull.head:
            # The API has yet to see the push, and this job's result will stand on the pushed commit.
            pull = pull._replace(head=event.require("pull_request", "head", "sha"))
        conversation = Conversation(repository, pull)
        checked = recheck.judged(conversation) if asked else conversation.check()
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
        if asked:
            # This job belongs to another commit, so the pull request needs a check of its own.
            check_run.publish(repository, conversation.pull.head, check_run.check_run(checked))
        return self._runner.report(checked)

    @cached_property
    def _committer(self) -> Repository | None:
        token, repository = self.input("app-token"), self._repository
        return (
            connect(self._environment, repository.name, repository.default_branch, token) if token else None
        )

    def command(self) -> Verdict:
        event = self._event
        if event.field("action") != "created" or not commands.parse(event.field("comment", "body") or ""):
            return self._nothing("This is no new command")
        number, comment = event.require("issue", "number"), event.require("comment", "id")
        answered = comment_commands.answer(self._repository, number, comment, self._committer)
        self._runner.log("The command is answered." if answered.text else "The command needs no answer.")
        if answered.recheck:
            recheck.refresh(Conversation(self._repository, number))
        return self._runner.finish(Verdict.PASS)

    def closed(self) -> Verdict:
        if self._event.field("action") != "closed":
            return self._nothing("No issue was closed")
        if not closed_issue.propose(
            self._repository, self._event.require("issue", "number"), self._committer
        ):
            return self._nothing("This close calls for no edit")
        self._runner.log("The close is answered on its issue.")
        return self._runner.finish(Verdict.PASS)

    def _commit(self) -> str:
        event, repository = self._event, self._repository
        if asked := self.input("ref"):
            return repository.resolve(asked)
        if tag := event.name == "release" and not event.commit and event.require("release", "tag_name"):
            return repository.commit_of(f"tags/{tag}")
        if not event.commit:
            raise CouldNotTell("GITHUB_SHA is not set, so there is no commit to judge.")
        return event.commit

    def gate(self) -> Verdict:
        if self._event.field("deleted") and not self.input("ref"):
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
        checked = gate_commit(self._repository, self._commit(), lint)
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
        before = self._event.field("before") if self._event.name == "push" else None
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
