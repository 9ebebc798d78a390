#!/usr/bin/env bash
# Uses kerf as its users get it: installed and then moved, through FetchContent, as a tarball and as
# a .deb. Usage: tools/test_package.sh [BUILD_FOLDER], once that is built.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:-$checkout/build}" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$scratch"
export KERF_LOCK_FILE=$scratch/lock CMAKE_GENERATOR=Ninja
unset CFLAGS CXXFLAGS CMAKE_BUILD_TYPE CMAKE_PREFIX_PATH DESTDIR

step() { echo "== $* (at ${SECONDS}s)"; }

# lacks TEXT FILE... passes if the files can be read, and none has the text.
lacks() {
  local status=0
  grep -rF -- "$@" || status=$?
  ((status == 1))
}

# Runs kerf on PoCL or on `device`, and wants every result ok and verified.
measure() {
  "${program:-kerf}" run "$@" --device "${device:-pocl}" --launches 1 --sample-time 2ms \
    --db results.db >/dev/null
  [[ $(sqlite3 results.db 'SELECT DISTINCT status, verified FROM latest_view') == 'ok|1' ]]
}

step "an installed tree works after it is moved"
cmake --install "$build" --prefix "$scratch/installed" >/dev/null
prefix="$scratch/moved é"
mv installed "$prefix"
export PATH=$prefix/bin:$PATH
for origin in "$checkout" "$scratch/installed"; do
  lacks "$origin/" "$prefix"/lib/{cmake,pkgconfig}
done
[[ $(kerf list) == "$("$build/bin/kerf" list)" ]]
measure --filter '^atomic/counter/threads:4096$'
device=lavapipe measure "$checkout/examples/shaders/saxpy.yaml" --param n=4096
diff -r "$checkout/docs" "$prefix/share/doc/kerf/docs"
[[ ! -d $checkout/schemas ]] || diff -r "$checkout/schemas" "$prefix/share/kerf/schemas"
cmp <(kerf --generate man) "$prefix/share/man/man1/kerf.1"
cmp <(kerf --generate bash) "$prefix/share/bash-completion/completions/kerf"
cmp <(kerf --generate zsh) "$prefix/share/zsh/site-functions/_kerf"
cmp <(kerf --generate fish) "$prefix/share/fish/vendor_completions.d/kerf.fish"

step "a new plugin builds against it, with the commands that kerf prints"
kerf new fresh | grep -v '^kerf run' | bash -e >/dev/null
grep -qF "kerf_DIR:PATH=$prefix/" fresh/build/CMakeCache.txt
measure fresh/build/fresh.so
measure fresh/build/fresh.so
kerf compare latest~1 latest --db results.db --threshold 100000% --all | grep -F fresh/scale

step "editing its kernel rebuilds it, and its check finds the mistake"
sed -i 's/factor \* in\[i\]/in[i]/' fresh/kernel.cl
cmake --build fresh/build >/dev/null
kerf run fresh/build/fresh.so --device pocl --once >/dev/null 2>&1 || broken=$?
[[ ${broken:-0} == 3 ]]

step "a plugin in C builds through pkg-config"
PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags kerf |
  xargs cc -std=c99 -shared -fPIC "$checkout/tests/plugins/in_c.c" -o in_c.so
measure in_c.so --filter c/counter

step "FetchContent gives the SDK alone"
mkdir upstream
cp -r "$checkout"/{CMakeLists.txt,cmake,framework,plugins,tools,tests} upstream
(
  unset "${!GIT_@}"
  cd upstream
  git init -q -b main
  git add .
  git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm snapshot
)
cat >fetch.cmake <<END
include(FetchContent)
FetchContent_Declare(kerf GIT_REPOSITORY file://$scratch/upstream GIT_TAG main)
FetchContent_MakeAvailable(kerf)
END
kerf new fetched >/dev/null 2>&1
sed -i 's|find_package(kerf REQUIRED)|include(../fetch.cmake)|' fetched/CMakeLists.txt
cmake -S fetched -B fetched/build -DCMAKE_BUILD_TYPE=Debug >/dev/null
cmake --build fetched/build >/dev/null
for entry in _DIR:PATH= CMAKE_C_COMPILER: KERF_BUILD; do
  lacks "$entry" <(grep -v ^FETCHCONTENT fetched/build/CMakeCache.txt)
done
measure fetched/build/fetched.so

step "it needs no C++ in a C project, and changes none of that project's flags"
mkdir plain
echo 'int main(void) { return 0; }' >plain/own.c
printf '#include "kernel.cl.h"\nconst char* text(void) { return embedded_kernel_cl; }\n' >plain/text.c
cat >plain/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(plain LANGUAGES C)
if(WITH_KERF)
  include(../fetch.cmake)
  kerf_add_plugin(in_c "$checkout/tests/plugins/in_c.c" text.c KERNELS ../fetched/kernel.cl)
endif()
add_executable(own own.c)
END
CXX=false cmake -S plain -B plain/with -DWITH_KERF=ON >/dev/null
cmake -S plain -B plain/without >/dev/null
[[ $(ninja -C plain/with -t commands own) == "$(ninja -C plain/without -t commands own)" ]]
cmake --build plain/with >/dev/null
cmake --install plain/with --prefix plain/installed >/dev/null
[[ ! -e plain/installed ]]
measure plain/with/in_c.so --filter c/counter

step "the tarball holds that same tree"
cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
files_in() { (cd "$1" && find . -type f | sort); }
mkdir unpacked
tar -xf packages/kerf-*.tar.gz -C unpacked --strip-components=1
diff <(files_in "$prefix") <(files_in unpacked)
program=unpacked/bin/kerf measure fetched/build/fetched.so

command -v dpkg-shlibdeps >/dev/null || exit 0
step "so does the .deb, which depends on every library that it links"
dpkg-deb --extract packages/kerf_*.deb root
diff <(files_in "$prefix") <(files_in root/usr)
program=root/usr/bin/kerf measure --filter '^atomic/counter/threads:4096$'
depends=$(dpkg-deb --field packages/kerf_*.deb Depends)
echo "$depends"
[[ $depends != *-dev* ]]
readelf -d root/usr/bin/* root/usr/lib/kerf/plugins/* |
  sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u >libraries
grep -q libOpenCL libraries
while read -r library; do
  grep -qwFf <(dpkg-query --search "*/$library" | cut -d: -f1) <<<"$depends"
done <libraries
step "all is well"
