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
  build:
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
          cargo +stable build --locked --release --target "$TARGET" --bin tf2argo
      - name: Check that every system gives the same bytes
        run: |
          for out in examples/*/gitops; do
            "target/$TARGET/release/tf2argo" check -o "$out"
          done
      - name: Pack
        run: |
          name="tf2argo-$GITHUB_REF_NAME-$TARGET"
          program="target/$TARGET/release/tf2argo"
          mkdir -p "$name/completions" dist
          cp README.md LICENSE* "$name"
          "$program" man > "$name/tf2argo.1"
          for shell in bash fish powershell zsh; do
            "$program" completions "$shell" > "$name/completions/tf2argo.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            cp "$program.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "$program" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tf2argo-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes tf2argo-* SHA256SUMS
