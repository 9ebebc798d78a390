#!/usr/bin/env bash
# Installs what is missing, builds kerf, measures a few built-in cases and shows the stored run.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_missing "${build_packages[@]}"
cmake --preset default -DKERF_BUILD_TESTS=OFF
cmake --build --preset default

if ! build/bin/kerf devices 2>/dev/null; then
  echo "No OpenCL driver has a device, so kerf will use PoCL on the CPU." >&2
  install_missing pocl-opencl-icd
  build/bin/kerf devices
fi

build/bin/kerf run --label quickstart >/dev/null \
  --filter '^(atomic/counter|compute/fma|fft/radix2|launch/empty|memory/copy|reduce/.*sum/type:float)' ||
  status=$?
build/bin/kerf show quickstart
echo
echo "That run is in $PWD/kerf.db. Next: build/bin/kerf run, and then build/bin/kerf compare."
exit "${status:-0}"
