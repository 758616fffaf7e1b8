name: shipledger
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
permissions: {}
concurrency: shipledger-${{ github.event.pull_request.number || github.ref }}
jobs:
  shipledger: # The check to make required.
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read # Links blockers to their issues.
      pull-requests: write # Keeps one comment.
    steps:
      - uses: your-org/shipledger@v1
