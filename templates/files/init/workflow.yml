name: principles

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6

      - &install-packages
        name: Install the packages
        id: packages
        # The repository may have a lock file, and so may each principle.
        run: |
          install() {
            case $1 in
              package-lock.json) npm ci --ignore-scripts --prefix . ;;
              pnpm-lock.yaml)
                command -v pnpm || npm install --global pnpm
                pnpm install --frozen-lockfile --ignore-scripts
                ;;
              yarn.lock)
                if grep -q '^__metadata:' yarn.lock; then
                  # Yarn 2 and later make no node_modules unless they are told to.
                  YARN_NODE_LINKER=node-modules corepack yarn install --immutable --mode skip-build
                else
                  yarn install --frozen-lockfile --ignore-scripts
                fi
                ;;
            esac
          }
          git ls-files -z -- ':(glob)**/package-lock.json' ':(glob)**/pnpm-lock.yaml' \
            ':(glob)**/yarn.lock' ':(glob,exclude)**/fixtures/**' |
            while IFS= read -r -d '' lock; do
              (cd "$(dirname "$lock")" && install "$(basename "$lock")" < /dev/null) || exit 1
            done
          if [ -f package.json ] && [ ! -d node_modules ]; then
            npm install --ignore-scripts --no-package-lock
          fi
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
          if [ -e node_modules/.bin/wa ]; then echo "has-wa=true" >> "$GITHUB_OUTPUT"; fi

      # These two steps build wa, and are skipped when package.json has wa-toolkit.
      - &restore-wa
        id: cache
        if: steps.packages.outputs.has-wa != 'true'
        uses: actions/cache@v5
        with:
          path: ~/.cargo/bin/wa
          # Change the key to install a newer wa.
          key: wa-1-${{ runner.os }}
      - &build-wa
        name: Build wa
        if: steps.packages.outputs.has-wa != 'true' && steps.cache.outputs.cache-hit != 'true'
        env:
          # Set this repository variable to the git address that you install wa from.
          WA_REPOSITORY: ${{ vars.WA_REPOSITORY }}
        run: cargo install --locked --git "${WA_REPOSITORY:?add wa-toolkit to package.json, or set this repository variable to the git address of wa}" wa-cli

      - run: wa test --strict --reporter github
      - name: Check the types
        run: |
          command -v tsc || npm install --global typescript
          wa check

  # Runs the principles about files on what a pull request changes.
  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # The merge base may lie far back.
          fetch-depth: 0
      - *install-packages
      - *restore-wa
      - *build-wa
      - run: wa review --base "origin/$GITHUB_BASE_REF" --reporter github
