name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  manifest:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The action, the hook and `cargo binstall` all find a release by way of Cargo.toml.
      - name: Check that Cargo.toml leads to this release
        run: |
          if [ "v$(packaging/version.sh)" != "$GITHUB_REF_NAME" ]; then
            echo "::error file=Cargo.toml::The version is not that of the tag $GITHUB_REF_NAME."
            exit 1
          fi
          line="repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\""
          if ! grep -qxF "$line" Cargo.toml; then
            echo "::warning file=Cargo.toml::cargo binstall needs this under [package]: $line"
          fi

  build:
    needs: manifest
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      EXE: ${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the linker for static binaries
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable build --locked --profile dist --target "$TARGET" --bin tf2argo
      - name: Check that every system gives the same bytes
        run: |
          for out in examples/*/gitops; do
            "target/$TARGET/dist/tf2argo$EXE" check -o "$out"
          done
      - name: Pack
        run: packaging/pack.sh "target/$TARGET/dist/tf2argo$EXE" "$TARGET" archives
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: archives/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: archives
          merge-multiple: true
      - name: Publish
        working-directory: archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cp ../packaging/install.sh .
          sha256sum install.sh tf2argo-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
