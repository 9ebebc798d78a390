# shellcheck shell=bash
# The Debian and Ubuntu packages that kerf needs, and functions that install what is missing.
# Sourced by the other scripts, which use the lists.
# shellcheck disable=SC2034

build_packages=(
  cmake g++ ninja-build pkg-config
  libbenchmark-dev libboost-dev libcli11-dev libeigen3-dev libelf-dev libfmt-dev libjs-chart.js
  libpcre2-dev libsqlite3-dev libsqlitecpp-dev libssl-dev libyaml-cpp-dev nlohmann-json3-dev
  ocl-icd-opencl-dev opencl-clhpp-headers
)
# With these, kerf gets its Vulkan back end.
vulkan_packages=(glslang-dev glslang-tools libspirv-cross-c-shared-dev libvulkan-dev spirv-tools)
test_packages=(
  "${vulkan_packages[@]}" mesa-vulkan-drivers vulkan-validationlayers
  bsdutils ccache cmark-gfm dpkg-dev file fish git groff-base jq libclblast-dev libgmock-dev
  libgtest-dev librapidcheck-dev libvkfft-dev libxml2-utils mesa-opencl-icd pocl-opencl-icd
  python3-dev python3-jsonschema python3-venv python3-yaml sqlite3 util-linux zsh
)
# Ubuntu has Chromium only as a snap, so there the tests of the report's page are skipped.
if grep -qsx 'ID=debian' /etc/os-release; then test_packages+=(chromium fonts-dejavu-core); fi
# The version is fixed, as each one formats and warns differently.
lint_packages=(clang-format-14 clang-tidy-22 python3-venv shellcheck)
sanitize_packages=(clang-22 libclang-rt-22-dev llvm-22)

# NVIDIA's own wheels: the compiler, and the headers that kernels include. It needs no GPU.
nvrtc_wheels=(
  nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85
  nvidia-cuda-crt==13.0.88
)

# Installs them into build/nvrtc, unless KERF_NVRTC names another. With that variable set, a test that
# cannot load NVRTC fails, and does not skip.
install_nvrtc() {
  [[ -z ${KERF_NVRTC:-} ]] || return 0
  [[ -x build/nvrtc/bin/pip ]] || python3 -m venv build/nvrtc
  build/nvrtc/bin/pip install --quiet --disable-pip-version-check "${nvrtc_wheels[@]}"
  KERF_NVRTC=$(realpath -e build/nvrtc/lib/python3*/site-packages/nvidia/cu13/lib/libnvrtc.so.13)
  export KERF_NVRTC
}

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
