// A CUDA driver for a machine with no GPU. It has one card, which computes nothing, but takes its
// time over each command. A kernel takes FAKE_KERNEL_NS, and an event adds about as much as on an
// H200. The kernel `f` starts FAKE_EARLY_NS before the command ahead of it has ended. With
// FAKE_PLACEMENT_NS a kernel takes so much longer if the latest buffer lies at an odd slot, with
// FAKE_TRACED_NS the host does for each kernel once CUPTI has been on, and with FAKE_FIRST_NS a
// kernel does in the first process to create the folder `first`. It admits FAKE_PROCESSES at once,
// and the kernel that finds its arithmetic peak takes FAKE_PEAK_NS.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "fake_card.hpp"
#include "mischief.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): one argument is a type
#define GIVES(name, Type, value) \
  EXPORTED name(Type* result) {  \
    *result = (value);           \
    return 0;                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace {

std::array<unsigned, 2> pinned;
std::set<std::string> functions;
std::deque<std::uint64_t> events;
std::map<std::uint64_t, std::uint64_t> buffers{{0, 512}};  // the end of each, by its start

// As an H100 has them, by the numbers of CUDA's attributes.
const std::map<int, int> of_device{{1, 1024},       {2, 1024},      {3, 1024},    {4, 64},
                                   {5, 2147483647}, {6, 65535},     {7, 65535},   {8, 49152},
                                   {13, 1980000},   {16, 132},      {33, 59},     {36, 2619000},
                                   {37, 5120},      {38, 50 << 20}, {39, 2048},   {75, 9},
                                   {81, 233472},    {82, 65536},    {97, 232448}, {106, 32}};
const std::map<int, int> of_function{{0, 1024}, {4, 32}, {8, 49152}};

int look_up(int* value, const std::map<int, int>& table, int which) {
  *value = table.contains(which) ? table.at(which) : 0;
  return 0;
}

std::uint64_t now() {
  constexpr std::uint64_t tick = 32;
  return std::chrono::steady_clock::now().time_since_epoch().count() / tick * tick;
}

std::uint64_t nanoseconds_in(const char* variable, const char* otherwise = "0") {
  return std::stoul(fake_card::setting(variable, otherwise));
}

class Stream {
 public:
  // Returns the command's end.
  std::uint64_t add(std::uint64_t nanoseconds) {
    if (held_at_ == 0) busy_until_ = std::max(busy_until_, now());
    return busy_until_ += nanoseconds;
  }

  void hold() { held_at_ = add(0); }

  void wait() {
    const std::uint64_t end = held_at_ == 0 ? busy_until_ : now() + busy_until_ - held_at_;
    while (now() < end) continue;
    held_at_ = 0;
  }

 private:
  std::uint64_t busy_until_ = 0;
  std::uint64_t held_at_ = 0;
} stream;

int perform(fake_card::Command command, std::uint64_t nanoseconds) {
  static std::uint64_t last_end_ns = 0;
  const std::uint64_t early_ns =
      std::string_view(command.kernel != nullptr ? command.kernel : "") == "f"
          ? nanoseconds_in("FAKE_EARLY_NS")
          : 0;
  const std::uint64_t end_ns = stream.add(nanoseconds);
  // It overlaps by just that much, however long the host has taken to launch it.
  command.end_ns = early_ns > 0 ? last_end_ns + nanoseconds : end_ns;
  command.start_ns = command.end_ns - nanoseconds - early_ns;
  last_end_ns = end_ns;
  fake_card::record(command);
  return 0;
}

std::uint64_t duration_of(const std::string& symbol, unsigned groups) {
  const auto is = [&](const char* name) { return symbol.find(name) != std::string::npos; };
  if (is("timer_probe")) return std::uint64_t{2048} * groups;
  if (is("multiply_add")) return nanoseconds_in("FAKE_PEAK_NS", "4400000");
  if (is("4read")) return 268'000;
  if (is("empty_probe")) return 576;
  static const bool is_first =
      nanoseconds_in("FAKE_FIRST_NS") != 0 && std::filesystem::create_directory("first");
  return nanoseconds_in("FAKE_KERNEL_NS", "1888") +
         (is_first ? nanoseconds_in("FAKE_FIRST_NS") : 0) +
         buffers.rbegin()->first / 512 % 2 * nanoseconds_in("FAKE_PLACEMENT_NS");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
EXPORTED cuInit() {
  static void* const injected =
      dlopen(fake_card::setting("CUDA_INJECTION64_PATH").c_str(), RTLD_NOW);
  if (void* start = injected == nullptr ? nullptr : dlsym(injected, "InitializeInjection"))
    reinterpret_cast<int (*)()>(start)();
  // The real driver finds no card by a bare UUID.
  constexpr int no_device = 100;
  return fake_card::setting("CUDA_VISIBLE_DEVICES").starts_with("abab") ? no_device : 0;
}
EXPORTED cuDeviceGetUuid_v2(unsigned char* uuid) {
  std::fill_n(uuid, 16, 0xab);
  return 0;
}
EXPORTED cuDevicePrimaryCtxRetain() {
  static const int most = mischief::number("FAKE_PROCESSES", 0);
  static const bool is_admitted = most == 0 || mischief::takes_share(most);
  constexpr int unavailable = 46;
  return is_admitted ? 0 : unavailable;
}
EXPORTED cuGetErrorName() { return 1; }
EXPORTED cuGetErrorString() { return 1; }
EXPORTED cuDeviceGetAttribute(int* value, int which) { return look_up(value, of_device, which); }
EXPORTED cuFuncGetAttribute(int* value, int which) { return look_up(value, of_function, which); }
EXPORTED cuDeviceGetName(char* name, int room) {
  std::strncpy(name, "Dummy", room);
  return 0;
}
EXPORTED cuModuleGetFunction(const std::string** function, void* /*module*/, const char* name) {
  // kerf's control is timed by the host, whose noise would excuse this card's slowdowns. So it has
  // none.
  constexpr int not_found = 500;
  if (std::string_view(name).find("arithmetic") != std::string_view::npos) return not_found;
  *function = &*functions.emplace(name).first;
  return 0;
}
EXPORTED cuLaunchKernel(const std::string* function, unsigned x, unsigned y, unsigned z,
                        unsigned width, unsigned height, unsigned depth) {
  const std::uint64_t start = now();
  while (fake_card::was_traced() && now() < start + nanoseconds_in("FAKE_TRACED_NS")) continue;
  fake_card::record({.start_ns = start, .end_ns = now(), .function = "cuLaunchKernel"});
  if (*function != "hold")
    return perform({function->c_str(), {x, y, z}, {width, height, depth}},
                   duration_of(*function, x));
  stream.hold();
  return 0;
}
EXPORTED cuMemsetD32Async() { return perform({}, 1024); }
EXPORTED cuMemcpyDtoHAsync_v2() { return perform({}, 1024); }
EXPORTED cuEventRecord(std::uint64_t* event) {
  *event = stream.add(2208);
  return 0;
}
EXPORTED cuEventElapsedTime(float* milliseconds, const std::int64_t* from, const std::int64_t* to) {
  *milliseconds = static_cast<float>(static_cast<double>(*to - *from) / 1e6);
  return 0;
}
EXPORTED cuCtxSynchronize() {
  const std::uint64_t start = now() + 32;
  stream.wait();
  fake_card::record({.start_ns = start, .end_ns = now() + 32, .function = "cuCtxSynchronize"});
  return 0;
}
EXPORTED cuMemAlloc_v2(std::uint64_t* pointer, std::size_t bytes) {
  *pointer = buffers.rbegin()->second;
  buffers[*pointer] = *pointer + (bytes + 511) / 512 * 512;
  return 0;
}
EXPORTED cuMemFree_v2(std::uint64_t pointer) { return buffers.erase(pointer) == 1 ? 0 : 1; }
// clang-format off
ACCEPTED(cuDeviceGet) ACCEPTED(cuCtxSetCurrent)
ACCEPTED(cuDevicePrimaryCtxGetState) ACCEPTED(cuStreamCreate)
ACCEPTED(cuMemHostGetDevicePointer_v2)
ACCEPTED(cuMemcpyHtoDAsync_v2) ACCEPTED(cuMemcpyDtoDAsync_v2)
ACCEPTED(cuMemsetD8Async) ACCEPTED(cuMemsetD16Async) ACCEPTED(cuModuleLoadData)
ACCEPTED(cuModuleUnload) ACCEPTED(cuFuncSetAttribute)
GIVES(cuDriverGetVersion, int, 13000) GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceTotalMem_v2, std::size_t, std::size_t{12} << 30) GIVES(cuMemHostAlloc, void*, &pinned)
GIVES(cuCtxGetCurrent, void*, &stream) GIVES(cuEventCreate, void*, &events.emplace_back())
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
