# Builds every package and tries it on the platform that it is for. A tag such as v1.2.3 also drafts a release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      snout: ${{ steps.read.outputs.snout }}
      rust: ${{ steps.read.outputs.rust }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: read
        name: Read the versions, and compare snout's with the tag
        run: |
          snout=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          if [ "$GITHUB_REF_TYPE" = tag ] && [ "$GITHUB_REF_NAME" != "v$snout" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $snout."
            exit 1
          fi
          printf 'snout=%s\nrust=%s\n' "$snout" "$rust" >>"$GITHUB_OUTPUT"

  program:
    name: ${{ matrix.target }}
    needs: version
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        # glibc 2.17 is that of RHEL 7, and older than that of Amazon Linux 2. The musl builds are static.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, libc: "2_17", vscode: linux-x64 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, libc: "2_17", vscode: linux-arm64 }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04, libc: musllinux_1_2 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm, libc: musllinux_1_2 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel, vscode: darwin-x64 }
          - { target: aarch64-apple-darwin, runner: macos-15, vscode: darwin-arm64 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, vscode: win32-x64 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm, vscode: win32-arm64 }
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/snout${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        if: matrix.vscode
        with:
          node-version: "22"
          package-manager-cache: false

      - name: Link the C runtime in, so that Windows needs no redistributable
        if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >>"$GITHUB_ENV"
      - name: Build the program and its wheel
        uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: v1.17.3
          rust-toolchain: ${{ needs.version.outputs.rust }}
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.libc }}
          args: --release --strip --out dist
      - name: Pack the archive
        run: python scripts/make_archive.py "$PROGRAM" --target "$TARGET" --out dist
      - name: Pack the VS Code extension
        if: matrix.vscode
        working-directory: editors/vscode
        env:
          NAME: snout-${{ needs.version.outputs.snout }}-${{ matrix.vscode }}.vsix
        run: |
          npm ci --no-audit --no-fund --ignore-scripts
          npm run package -- "../../$PROGRAM"
          mv snout.vsix "../../dist/$NAME"

      - name: Try the packages
        if: ${{ !endsWith(matrix.target, 'musl') }}
        run: python scripts/try_packages.py --hosts dist/*
      - name: Try the packages on Alpine
        if: endsWith(matrix.target, 'musl')
        run: docker run --rm --volume "$PWD:/snout:ro" --workdir /snout python:3.13-alpine python scripts/try_packages.py dist/*
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  grammar:
    needs: version
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: ${{ needs.version.outputs.rust }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "22"
          package-manager-cache: false
      - name: Pack the crate and the npm package
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo package --locked --package tree-sitter-pig
          mkdir dist
          cp target/package/*.crate dist
          npm pack --pack-destination dist ./tree-sitter-pig
      - name: Try the packages
        run: python3 scripts/try_packages.py dist/*
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: tree-sitter-pig
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [program, grammar]
    runs-on: ubuntu-24.04
    # Only this job can write, and it runs none of the repository's code.
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release, with checksums
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "snout ${GITHUB_REF_NAME#v}" \
            --notes "CHANGELOG.md lists the changes, and docs/installing.md says which file to take." -- * ../SHA256SUMS
