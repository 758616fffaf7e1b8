name: shipledger mirror
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions: {}
concurrency: shipledger-mirror
jobs:
  mirror:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      issues: write # Opens, updates and closes the issues.
      actions: write # Runs a pull request's check again.
      checks: write # Renews the check of a pull request that started no workflow,
      pull-requests: write # and its comment.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] actionlint rejects the newer $/.
