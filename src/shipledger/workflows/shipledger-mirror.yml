# Keeps one issue for each blocker, and checks open pull requests again when the blockers change.
name: shipledger mirror
on:
  push:
    branches: [main] # Your default branch.
  schedule:
    - cron: "23 5 * * *" # Finishes whatever a failed or capped run left.
  workflow_dispatch:
permissions: {}
# One writer at a time. Each run reads the whole ledger, so a pending run that is dropped loses nothing.
concurrency: shipledger-mirror
jobs:
  mirror:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      issues: write # Opens, updates and closes the issues.
      actions: write # Runs a pull request's check again.
      checks: write # Renews the check of a pull request that started no workflow,
      pull-requests: write # and its comment.
    steps:
      - uses: your-org/shipledger@v1
