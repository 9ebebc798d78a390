#!/usr/bin/env bash
# Builds the wheel, installs it into a fresh environment, and tests it from outside the checkout.
# The arguments are pytest's. tools/test.sh installs the system's packages and then calls this.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/python_tools.sh

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
python3 -m venv "$home/venv"
"$home/venv/bin/pip" install --quiet --no-compile -r tests/python/requirements.txt &
installer=$!

rm -rf build/wheel
PATH=$PWD/build/venv/bin:$PATH pip wheel --quiet --no-deps --no-build-isolation . -w build/wheel \
  --config-settings=build-dir=build-wheel \
  --config-settings="cmake.define.KERF_WERROR=${KERF_WERROR:-OFF}"

wait "$installer"
"$home/venv/bin/pip" install --quiet --no-compile build/wheel/*.whl
tests=$PWD/tests/python
cd "$home"
"$home/venv/bin/pytest" -q -n 2 "$tests" "$@"
