# SPDX-License-Identifier: GPL-2.0
# This has never run on GitHub Actions. It runs the same script as every other CI.
name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests mount overlays. This also shows /dev/kvm, which the lab uses if it is there.
      options: --privileged
    env:
      # Overlays cannot be stacked on the container's own, but these two are folders of the runner.
      MLX5_BACKPORT_CACHE: /github/home/cache
      TMPDIR: /github/home/tmp
      CHANGED_SINCE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - run: mkdir -p "$TMPDIR" && apt-get -q update && apt-get -q -y install ca-certificates git zstd
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/cache@v4
        with:
          path: /github/home/cache/kasan
          key: kasan-${{ github.run_id }}
          restore-keys: kasan-
      - name: .ci/run
        run: |
          git config --global --add safe.directory "$PWD"
          # A new branch, or one that was rewritten, has no commit before it.
          if git cat-file -e "$CHANGED_SINCE^{commit}"; then export BASE="$CHANGED_SINCE"; fi
          .ci/run
