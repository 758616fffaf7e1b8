# Answers /ledger comments, and proposes a ledger edit when someone closes a blocker's issue.
# No concurrency group: it would cancel a command that is still waiting.
name: shipledger commands
on:
  # Nothing is checked out or executed, and the comment never reaches a shell.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  issues:
    types: [closed]
permissions: {}
jobs:
  command:
    # This only saves starting a runner. shipledger itself looks up who may do what.
    if: >-
      (github.event_name == 'issue_comment' && contains(github.event.comment.body, '/ledger')
      && github.event.comment.user.type != 'Bot')
      || (github.event_name == 'issues' && contains(github.event.issue.labels.*.name, 'shipledger'))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # Commits the edit to a branch, never to the default one.
      pull-requests: write # Opens the pull request that holds the edit.
      issues: write # Replies.
      actions: write # Runs a check again after an override.
      checks: write # Posts the check that a commit made with this token does not start.
    steps:
      - uses: your-org/shipledger@v1
