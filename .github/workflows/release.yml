# A tag such as v1.0.0 builds, tests and publishes binaries for Linux and macOS.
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
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo test --release --locked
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
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: hookgate-*.tar.gz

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
          sha256sum hookgate-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes hookgate-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
