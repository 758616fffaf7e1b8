name: shipledger
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
permissions: {}
concurrency: shipledger-${{ github.event.pull_request.number || github.ref }}
jobs:
  shipledger:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read # Links blockers to their issues.
      pull-requests: write # Keeps one comment.
    steps:
      # Only because this repository is the Action: each change is checked by its own code.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] actionlint rejects the newer $/.
