# Tests every change, and publishes main's page. In the repository's settings, Pages must have "GitHub Actions" as its source.
name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust and a software Vulkan driver
        run: |
          rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
          rustup default 1.100
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends mesa-vulkan-drivers libvulkan1
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/fallscope
            ~/.cargo/registry
            target
          key: ${{ runner.os }}-${{ hashFiles('Cargo.lock', 'Cargo.toml', 'bench/requirements.txt') }}
          restore-keys: ${{ runner.os }}-
      - run: .ci/run
      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
