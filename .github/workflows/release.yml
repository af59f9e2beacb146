# A tag such as v0.2.0 builds every package, runs the specs with them on Windows and macOS, and drafts a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git make
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: git config --global --add safe.directory "$PWD"
      - name: The tag names the version in the sources
        run: grep -q "PROWL_VERSION \"${GITHUB_REF_NAME#v}\"" csrc/include/prowl/types.h
      - run: .ci/run
      - run: make -j"$(nproc)" setup-release release ROCK_URL="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" ROCK_TAG="$GITHUB_REF_NAME"
      - run: make test-dist-love test-dist-android test-playground build/sources/luajit build/sources/lua-filesystem
      # busted is plain Lua but for three small modules, so the same copy serves every system.
      - run: mkdir build/tester && cp -RL /usr/share/lua/5.1 build/tester/lua && cp -R build/sources/luajit build/sources/lua-filesystem build/tester
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: build/release
      - uses: actions/upload-artifact@v4
        with:
          name: tester
          path: build/tester

  specs:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, platform: windows-x64, make: mingw32-make, suffix: dll, link: tester/luajit/src/lua51.dll }
          - { os: macos-latest, platform: osx-arm64, make: make, suffix: so, link: -undefined dynamic_lookup }
          - { os: macos-15-intel, platform: osx-x64, make: make, suffix: so, link: -undefined dynamic_lookup }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
      - run: unzip -q release/prowl-love-[0-9]*.zip -d package
      - run: ${{ matrix.make }} -C tester/luajit/src
      - run: gcc -O2 -w -shared -Itester/luajit/src tester/lua-filesystem/src/lfs.c ${{ matrix.link }} -o tester/lfs.${{ matrix.suffix }}
      - run: tester/luajit/src/luajit spec/run.lua --exclude-tags=unix,manual spec && tester/luajit/src/luajit spec/replay/run.lua ${{ matrix.platform }} 1 4
        env:
          MSYS2_ENV_CONV_EXCL: LUA_PATH;LUA_CPATH
          LUA_PATH: ./?.lua;lua/?.lua;packaging/cross/busted/?.lua;tester/lua/?.lua;tester/lua/?/init.lua
          LUA_CPATH: package/prowl/native/${{ matrix.platform }}/?.${{ matrix.suffix }};tester/?.${{ matrix.suffix }}

  draft:
    needs: specs
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" release/* --draft --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
