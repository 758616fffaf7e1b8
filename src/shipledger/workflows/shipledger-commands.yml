# Answers /ledger comments, and proposes a ledger edit when someone closes a blocker's issue.
# No concurrency group: it would cancel a command that is still waiting.
name: shipledger commands
on:
  # Nothing is checked out or executed, and the comment never reaches a shell.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created, edited, deleted] # Editing or deleting an override undoes it.
  issues:
    types: [closed]
permissions: {}
jobs:
  command:
    # This only saves starting a runner. shipledger itself looks up who may do what.
    if: >-
      (github.event.action == 'created' && contains(github.event.comment.body, '/ledger')
      && github.event.comment.user.type != 'Bot')
      || (github.event.action != 'created' && github.event.issue.pull_request
      && (contains(github.event.comment.body, 'override') || contains(github.event.changes.body.from, 'override')))
      || (github.event_name == 'issues' && contains(github.event.issue.labels.*.name, 'shipledger'))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # Commits the edit to a branch, never to the default one.
      pull-requests: write # Opens the pull request that holds the edit.
      issues: write # Replies.
      actions: write # Runs a check again after an override.
      checks: write # Does the same for a pull request that started no workflow.
    steps:
      - uses: your-org/shipledger@v1
