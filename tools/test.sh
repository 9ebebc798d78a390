#!/usr/bin/env bash
# Installs what is missing, builds kerf, and runs every test.
# Usage: tools/test.sh [PRESET], where PRESET is default or sanitize.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
preset=${1:-default}

install_missing "${build_packages[@]}" "${test_packages[@]}"
cmake --preset "$preset" -DKERF_BUILD_TESTS=ON ${KERF_WERROR:+"-DKERF_WERROR=$KERF_WERROR"}
cmake --build --preset "$preset"
ctest --preset "$preset" --parallel 2
