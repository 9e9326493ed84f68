# Builds and uploads a release when a version's tag is pushed. docs/contributing/releasing.md has the steps.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - name: The tag names the version of Cargo.toml
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: scripts/release
      - run: node checks/npm.mjs target/cross/x86_64-unknown-linux-gnu/dist/wa target/release-files
      - uses: actions/upload-artifact@v7
        with:
          name: release-files
          path: target/release-files

  # Nothing is uploaded before each binary has run on its own system.
  try:
    needs: build
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, system: linux-x64 }
          - { runner: ubuntu-24.04-arm, system: linux-arm64 }
          - { runner: macos-latest, system: darwin-arm64 }
          - { runner: macos-15-intel, system: darwin-x64 }
          - { runner: windows-latest, system: win32-x64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release-files
          path: files
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - shell: bash
        env:
          SYSTEM: ${{ matrix.system }}
        run: |
          version=${GITHUB_REF_NAME#v}
          npm install --save-dev "./files/wa-toolkit-$version.tgz" "./files/wa-toolkit-$SYSTEM-$version.tgz"
          npx wa new first-steps
          npx wa test --strict
          npx wa publish --yes --registry ./registry

  upload:
    needs: try
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release-files
          path: files
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Publish to npm, the binaries before the package that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          version=${GITHUB_REF_NAME#v}
          for tarball in ./files/wa-toolkit-*-"$version".tgz "./files/wa-toolkit-$version.tgz"; do
            npm publish --access public "$tarball"
          done
      - name: Attach all files to a release on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" files/* --repo "$GITHUB_REPOSITORY" --generate-notes
