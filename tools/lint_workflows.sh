#!/usr/bin/env bash
# Checks the GitHub workflows in examples/ci with actionlint. Debian has none, and conda-forge does.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PATH:$PWD/build/actionlint/bin
if ! command -v actionlint >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "Install actionlint, or micromamba to fetch it, and run this again." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$PWD/build/actionlint" --channel conda-forge actionlint
fi
echo "actionlint"
actionlint examples/ci/github-*.yml
