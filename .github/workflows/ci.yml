# Runs the stages of .ci/run side by side.
name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  stages:
    strategy:
      fail-fast: false
      matrix:
        stages:
          - fast
          - guards
          - host postgres
          - agentdojo agent-loop browser teams clients packages install
          - languages
          - agents
    name: ${{ matrix.stages }}
    runs-on: ubuntu-latest
    timeout-minutes: 70
    container:
      image: rust:1.95-bookworm
      # The real agents run in a network namespace of their own.
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install what the stages take for granted
        run: |
          git config --global --add safe.directory '*'
          rustup component add clippy rustfmt
          apt-get update -qq
          apt-get install -y -qq python3-venv
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ strategy.job-index }}
      - run: .ci/run ${{ matrix.stages }}

  # What the release workflow runs on macOS, so that a tag is not the first to find a fault there.
  macos:
    runs-on: macos-15
    timeout-minutes: 70
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --release --locked
