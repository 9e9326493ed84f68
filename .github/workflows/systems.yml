# The suite on other systems than x86-64 Linux. docs/contributing/systems.md explains both jobs.
name: Systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: systems-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # With the tool chains that build a release.
  cross:
    name: ${{ matrix.system }}, built on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [windows, arm64, macos]
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the user namespace in which QEMU runs
        if: matrix.system == 'arm64'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/check-systems ${{ matrix.system }}

  native:
    name: On ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-latest, ubuntu-24.04-arm, macos-latest]
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable
      - run: cargo test --locked --workspace --no-fail-fast
