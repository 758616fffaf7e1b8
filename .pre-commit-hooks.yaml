# The hooks read the whole repository: a ledger can have any name, and some rules span files.
- id: shipledger-lint
  name: shipledger lint
  description: Fail on an error in a ledger. Blockers do not fail it.
  entry: shipledger lint
  language: python
  files: (?i)\.(md|ya?ml|json)$
  pass_filenames: false

- id: shipledger-check
  name: shipledger check
  description: Before a push, give the verdict that the pull request would get.
  entry: shipledger check
  args: [--base, origin/HEAD]
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
