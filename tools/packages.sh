# shellcheck shell=bash
# The Debian and Ubuntu packages that kerf needs, and a function that installs the missing ones.
# Sourced by the other scripts, which use the lists.
# shellcheck disable=SC2034

build_packages=(
  cmake g++ ninja-build pkg-config
  libbenchmark-dev libboost-dev libcli11-dev libeigen3-dev libelf-dev libfmt-dev libjs-chart.js
  libpcre2-dev libsqlite3-dev libsqlitecpp-dev libssl-dev libyaml-cpp-dev nlohmann-json3-dev
  ocl-icd-opencl-dev opencl-clhpp-headers
)
test_packages=(
  bsdutils ccache cmark-gfm dpkg-dev file fish git groff-base libclblast-dev libgmock-dev libgtest-dev
  librapidcheck-dev libvkfft-dev libxml2-utils mesa-opencl-icd pocl-opencl-icd
  python3-dev python3-jsonschema python3-venv python3-yaml sqlite3 util-linux zsh
)
# Ubuntu has Chromium only as a snap, so there the tests of the report's page are skipped.
if grep -qsx 'ID=debian' /etc/os-release; then test_packages+=(chromium fonts-dejavu-core); fi
# The version is fixed, as each one formats and warns differently.
lint_packages=(clang-format-14 clang-tidy-22 python3-venv shellcheck)

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure that you have the likes of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. Have them installed, and run this again." >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
