name: shipledger
description: Lint UNFORGET.md, mirror its blockers to issues, and hold merges and releases until they are resolved.

branding:
  icon: anchor
  color: red

inputs:
  token:
    description: The token that reads the repository and writes comments and issues.
    default: ${{ github.token }}
  mode:
    description: auto, check, sync, gate or lint. With auto, the event decides.
    default: auto
  pull-request:
    description: The number of a pull request that started no workflow. It is checked, and gets a check of its own.
    default: ""
  ref:
    description: The tag, branch or commit for gate or lint to judge, in place of the event's commit.
    default: ""
  app-token:
    description: A GitHub App's token for the commits and pull requests of /ledger commands, so that they start checks.
    default: ""

outputs:
  verdict:
    description: pass, fail or unknown.
    value: ${{ steps.run.outputs.verdict || 'unknown' }}
  blocker-count:
    description: How many blockers stand.
    value: ${{ steps.run.outputs.blocker-count }}
  error-count:
    description: How many errors were found. For a pull request, those that it introduces.
    value: ${{ steps.run.outputs.error-count }}
  warning-count:
    description: How many warnings were found. For a pull request, those that it introduces.
    value: ${{ steps.run.outputs.warning-count }}
  blockers:
    description: The blockers, as a JSON array.
    value: ${{ steps.run.outputs.blockers }}

runs:
  using: composite
  steps:
    # A step of its own, so that the installer is not handed the tokens.
    - id: install
      name: Install shipledger's dependencies
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    # -I -S: nothing is imported from the workspace, PYTHONPATH or the job's packages.
    - id: run
      name: Run shipledger
      shell: bash
      run: |
        "$SHIPLEDGER_PYTHON" -I -S "$GITHUB_ACTION_PATH/action/start.py" "$SHIPLEDGER_PACKAGES"
      env:
        SHIPLEDGER_PYTHON: ${{ steps.install.outputs.python }}
        SHIPLEDGER_PACKAGES: ${{ steps.install.outputs.packages }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_REF: ${{ inputs.ref }}
        INPUT_APP_TOKEN: ${{ inputs.app-token }}
