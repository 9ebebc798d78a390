// A CUDA driver for a machine with no GPU. It has one card, accepts every call and runs nothing, so
// that all before the kernels can be tested: discovery, compiling, and the checks on each call.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>

#define EXPORTED extern "C" __attribute__((visibility("default"))) int
#define ACCEPTED(name) \
  EXPORTED name() { return 0; }
// NOLINTBEGIN(bugprone-macro-parentheses): one argument is a type
#define GIVES(name, Type, value) \
  EXPORTED name(Type* result) {  \
    *result = (value);           \
    return 0;                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace {

std::array<unsigned, 2> pinned;

// As an H100 has them, by the numbers of CUDA's attributes.
const std::map<int, int> of_device{{1, 1024},       {2, 1024},  {3, 1024},     {4, 64},
                                   {5, 2147483647}, {6, 65535}, {7, 65535},    {8, 49152},
                                   {16, 132},       {33, 59},   {36, 2619000}, {37, 5120},
                                   {38, 50 << 20},  {75, 9},    {97, 232448}};
const std::map<int, int> of_function{{0, 1024}, {4, 32}, {8, 49152}};

int look_up(int* value, const std::map<int, int>& table, int which) {
  *value = table.contains(which) ? table.at(which) : 0;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
// clang-format off
ACCEPTED(cuInit) ACCEPTED(cuDeviceGet) ACCEPTED(cuDeviceGetUuid_v2) ACCEPTED(cuCtxSetCurrent)
ACCEPTED(cuDevicePrimaryCtxRetain) ACCEPTED(cuCtxSynchronize) ACCEPTED(cuStreamCreate)
ACCEPTED(cuEventCreate) ACCEPTED(cuEventRecord) ACCEPTED(cuEventElapsedTime) ACCEPTED(cuMemAlloc_v2)
ACCEPTED(cuMemFree_v2) ACCEPTED(cuMemHostGetDevicePointer_v2) ACCEPTED(cuMemcpyHtoDAsync_v2)
ACCEPTED(cuMemcpyDtoHAsync_v2) ACCEPTED(cuMemcpyDtoDAsync_v2) ACCEPTED(cuMemsetD8Async)
ACCEPTED(cuMemsetD16Async) ACCEPTED(cuMemsetD32Async) ACCEPTED(cuModuleLoadData)
ACCEPTED(cuModuleUnload) ACCEPTED(cuModuleGetFunction) ACCEPTED(cuFuncSetAttribute)
ACCEPTED(cuLaunchKernel)
GIVES(cuDriverGetVersion, int, 13000) GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceTotalMem_v2, std::size_t, std::size_t{12} << 30) GIVES(cuMemHostAlloc, void*, &pinned)
    // clang-format on

    EXPORTED cuGetErrorName() {
  return 1;
}
EXPORTED cuGetErrorString() { return 1; }
EXPORTED cuDeviceGetAttribute(int* value, int which) { return look_up(value, of_device, which); }
EXPORTED cuFuncGetAttribute(int* value, int which) { return look_up(value, of_function, which); }
EXPORTED cuDeviceGetName(char* name, int room) {
  std::strncpy(name, "Dummy", room);
  return 0;
}
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
