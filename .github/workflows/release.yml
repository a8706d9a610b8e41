# A tag such as v0.2.0 builds a wheel and a plain binary for each platform, and attaches them to a
# draft release. Publishing that, and uploading the wheels to an index, is left to a maintainer.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the binary
        run: |
          rustup update stable
          cargo +stable build --release --locked --target-dir binary
          mkdir -p dist "implicata-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then suffix=.exe; fi
          cp "binary/release/implicata${suffix:-}" README.md LICENSE-* "implicata-$TARGET"
          cp cache/LICENSE.md "implicata-$TARGET/LICENSE-DATA.md"
          tar -czf "dist/implicata-$TARGET.tar.gz" "implicata-$TARGET"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links dist implicata
          implicata check sample 'P11245 -> P2397'
          python -c 'import implicata; assert implicata.open("sample").mine()'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
