# A pull request that GITHUB_TOKEN opens starts no checks, so the workflow that opens it checks it.
# release-please stands for any tool that gives the pull request's number.
name: release pull request
on:
  push:
    branches: [main] # Your default branch.
permissions: {}
concurrency: release-pull-request
jobs:
  propose:
    runs-on: ubuntu-latest
    permissions:
      contents: write # Pushes the release branch and the tag.
      issues: write # Labels the pull request.
      pull-requests: write # Opens it.
    outputs:
      pr: ${{ steps.release.outputs.pr }}
    steps:
      - id: release
        uses: googleapis/release-please-action@16a9c90856f42705d54a6fda1823352bdc62cf38 # v4.4.0
        with:
          release-type: simple

  check:
    needs: propose
    if: needs.propose.outputs.pr
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read # Links blockers to their issues.
      checks: write # Posts the `shipledger` check on the pull request.
      pull-requests: write # Keeps one comment.
    steps:
      - id: ledger
        uses: your-org/shipledger@v1
        with:
          pull-request: ${{ fromJSON(needs.propose.outputs.pr).number }}
        continue-on-error: true # Blockers fail the pull request, and not this push.
      - if: steps.ledger.outputs.verdict == 'unknown'
        run: exit 2
