# A tag that names the version in Cargo.toml, such as v1.0.0, builds and tests binaries for Linux and macOS, and attaches
# them to a release: as archives, wheels and npm packages. Nothing is sent to PyPI or npm.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old Debian, so that the binaries need no recent C library.
          - { runner: ubuntu-24.04, container: "rust:1.95-bullseye", target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: "rust:1.95-bullseye", target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      NAME: hookgate-${{ github.ref_name }}-${{ matrix.target }}
      # maturin would otherwise set it, and cargo build again.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: astral-sh/setup-uv@v7
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo test --release --locked
      # Without the features that only the tests turn on, so that the archive and the packages hold one binary.
      - run: cargo build --release --locked
      - name: Pack the binary with its completions
        run: |
          test "v$(target/release/hookgate --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
          mkdir -p "$NAME/completions"
          cp target/release/hookgate README.md LICENSE-* "$NAME"
          cp plugins/external-claims/words/README.md "$NAME/NOTICE-word-lists.md"
          for shell in bash zsh fish; do
            target/release/hookgate completions "$shell" >"$NAME/completions/hookgate.$shell"
          done
          tar czf "$NAME.tar.gz" "$NAME"
      - name: Pack the wheel and the npm packages
        run: uv run --no-project --python 3.11 --with maturin==1.17.3 clients/pack packages
      - name: Try them
        run: |
          uvx --python 3.11 --no-index --from packages/*.whl hookgate replay --tour
          npm install --prefix "$RUNNER_TEMP/npm" --offline --ignore-scripts ./packages/*.tgz
          "$RUNNER_TEMP/npm/node_modules/.bin/hookgate" replay --tour
          mv packages/* .
          # Every platform packs the main package, and one copy is enough.
          [ "${{ strategy.job-index }}" = 0 ] || rm hookgate-[0-9]*.tgz
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: |
            hookgate-*.tar.gz
            hookgate-*.whl
            hookgate-*.tgz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          sha256sum hookgate-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes hookgate-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
