#!/usr/bin/env bash
# Installs what is missing, builds kerf, and runs every test. The default preset has Python's too.
# Usage: tools/test.sh [PRESET], where PRESET is default or sanitize.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
preset=${1:-default}

install_missing "${build_packages[@]}" "${test_packages[@]}"
if [[ $preset == sanitize ]]; then install_missing "${sanitize_packages[@]}"; fi
# The wheel's build then finds most of its objects compiled.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CXX=${CXX:-c++}
cmake --preset "$preset" -DKERF_BUILD_TESTS=ON ${KERF_WERROR:+"-DKERF_WERROR=$KERF_WERROR"}
cmake --build --preset "$preset"
install_nvrtc
ctest --preset "$preset" --parallel 2
if [[ $preset == default ]]; then tools/test_python.sh; fi
