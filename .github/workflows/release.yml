# A version tag becomes a GitHub release with the wheel and the App's image, if our own ledger allows it.
name: release
on:
  push:
    tags: ["v*.*.*"]
permissions: {}
concurrency: release-${{ github.ref }}
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] actionlint rejects the newer $/.
        with:
          mode: gate

  publish:
    needs: gate
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # Creates the release.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - name: Build the wheel
        run: |
          python -m pip install --require-hashes -r requirements/build.txt
          python -m pip wheel --no-deps --no-build-isolation --wheel-dir dist .
          if [ ! -f "dist/shipledger-${GITHUB_REF_NAME#v}-py3-none-any.whl" ]; then
            echo "::error::The tag is not the version in src/shipledger/__init__.py."
            exit 1
          fi
      - name: Build the image
        shell: bash # Named, so that a failure inside a pipe fails the step.
        run: |
          docker build --tag "shipledger:${GITHUB_REF_NAME#v}" .
          docker save "shipledger:${GITHUB_REF_NAME#v}" | gzip > "dist/shipledger-${GITHUB_REF_NAME#v}-image.tar.gz"
      - name: Create the release
        run: gh release create "$GITHUB_REF_NAME" dist/* shipledger.schema.json --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
