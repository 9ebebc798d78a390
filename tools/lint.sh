#!/usr/bin/env bash
# Checks the format and style of all code. It needs the build that tools/test.sh leaves in build/.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_missing "${lint_packages[@]}"
tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

echo "clang-format"
tracked '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format-14 --dry-run -Werror

echo "shellcheck"
tracked '*.sh' .ci/run | xargs -0 shellcheck

echo "ruff and mypy"
source tools/python_tools.sh
build/venv/bin/ruff format --check examples python tests
build/venv/bin/ruff check examples python tests
build/venv/bin/mypy examples/python python/backend python/kerf tests/benchmarks tests/compat/*.py

echo "clang-tidy"
# Most of its time goes to the libraries' headers, so it reads each target's files as one.
joined=build-lint/UnifiedSource
cmake --preset lint >/dev/null
(cd build && find . -name '*_embedded' -exec cp -r --parents -t "../$joined" {} +)
cp tests/.clang-tidy $joined/tests/ # it looks for its settings beside the joined file
# The commands are GCC's, and Clang does not know all of its options.
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' $joined/compile_commands.json |
  grep -v 'compat/v[0-9]\|kerf_test_v[0-9]_' | # frozen
  tac | # the tests take longest
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 -p $joined --quiet \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-Qunused-arguments \
    --extra-arg=-Wno-error 2>&1 |
  { grep --line-buffered -v 'warnings\? generated\.$' || true; }
