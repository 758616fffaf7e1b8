# A tag exists before any workflow sees it, so what the gate can stop is the job that publishes it.
name: release
on:
  push:
    tags: ["v*"]
permissions: {}
jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: your-org/shipledger@v1
        with:
          mode: gate

  publish:
    needs: gate
    runs-on: ubuntu-latest
    steps:
      - run: echo "Replace this step with those that publish $GITHUB_REF_NAME."
