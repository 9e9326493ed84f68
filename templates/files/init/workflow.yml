name: principles

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      # Set this repository variable to the git address that you install wa from.
      WA_REPOSITORY: ${{ vars.WA_REPOSITORY }}
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/wa
          # Change the key to install a newer wa.
          key: wa-1-${{ runner.os }}
      - name: Install wa
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "${WA_REPOSITORY:?set this repository variable to the git address of wa}" wa-cli
      - name: Install the packages that detectors import
        # The repository may have a lock file, and so may each principle.
        run: |
          git ls-files -z -- ':(glob)**/package-lock.json' ':(glob,exclude)**/fixtures/**' |
            while IFS= read -r -d '' lock; do
              (cd "$(dirname "$lock")" && npm ci --ignore-scripts --prefix .) || exit 1
            done
      - run: wa test --strict --reporter github
