// CUPTI for the fake CUDA driver. FAKE_CUPTI names a fault: taken, too_old, silent, slow (its clock
// runs at half speed), drops (every third flush of a short kernel), holds (its buffers, unless
// forced) or no_privileges. With `logs`, each process that it traces adds a line to `traced`.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <mutex>
#include <utility>
#include <vector>

#include "fake_card.hpp"

namespace {

constexpr std::size_t record_bytes = 208;

bool has_fault(const char* fault) { return fake_card::setting("FAKE_CUPTI") == fault; }

bool is_enabled = false;
bool was_enabled = false;
bool was_fill_last = false;
std::vector<const char*> called;  // by their numbers in the records
std::mutex pending_mutex;
std::vector<fake_card::Command> pending;
std::size_t dropped = 0;
void (*give_buffer)(std::byte**, std::size_t*, std::size_t*) = nullptr;
void (*take_buffer)(void*, std::uint32_t, std::byte*, std::size_t, std::size_t) = nullptr;

// At the offsets of CUpti_ActivityKernel9 and CUpti_ActivityMemset4.
void write_record(const fake_card::Command& command, std::byte* record) {
  const auto put = [&](std::size_t offset, const auto& value) {
    std::memcpy(record + offset, &value, sizeof value);
  };
  std::memset(record, 0, record_bytes);
  if (command.function != nullptr) {
    if (std::ranges::count(called, command.function) == 0) called.push_back(command.function);
    put(0, std::array{
               4, static_cast<int>(std::ranges::find(called, command.function) - called.begin())});
    return put(8, std::array{command.start_ns, command.end_ns});
  }
  put(0, command.kernel == nullptr ? 2 : 10);
  put(16, command.start_ns);
  put(24, has_fault("slow") ? (command.start_ns + command.end_ns) / 2 : command.end_ns);
  if (command.kernel == nullptr) return;
  put(6, std::uint16_t{32});  // registers
  put(52, command.grid);
  put(64, command.block);
  put(76, std::array{1024, 512});  // static and dynamic shared memory
  put(104, command.kernel);
}

// The profiler's called take a struct, whose fields are all words here.
using Words = std::uintptr_t*;

int answer(Words call, std::size_t field, std::uintptr_t value) {
  call[field] = value;
  return 0;
}

}  // namespace

void fake_card::record(const Command& command) {
  const std::scoped_lock lock(pending_mutex);
  if (command.function == nullptr) was_fill_last = command.kernel == nullptr;
  if (is_enabled && !has_fault("silent")) pending.push_back(command);
}

bool fake_card::was_traced() { return was_enabled; }

// NOLINTBEGIN(readability-identifier-naming)
EXPORTED cuptiGetCallbackName(unsigned /*domain*/, unsigned function, const char** name) {
  *name = called.at(function);
  return 0;
}
EXPORTED cuptiGetResultString() { return 1; }
EXPORTED cuptiActivityRegisterCallbacks(decltype(give_buffer) give, decltype(take_buffer) take) {
  give_buffer = give;
  take_buffer = take;
  return has_fault("too_old") ? 15 : 0;
}
EXPORTED cuptiSubscribe() { return has_fault("taken") ? 39 : 0; }
EXPORTED cuptiActivityEnable() {
  if (!was_enabled && has_fault("logs")) std::ofstream("traced", std::ios::app) << "\n";
  is_enabled = was_enabled = true;
  return 0;
}
EXPORTED cuptiActivityDisable() {
  is_enabled = false;
  return 0;
}
EXPORTED cuptiActivityFlushAll(unsigned is_forced) {
  static int flushes = 0;
  static auto& filled = *new std::vector<std::byte*>;  // as a tracer flushes during the exit
  const std::scoped_lock lock(pending_mutex);
  if (has_fault("drops") &&
      std::ranges::count(pending, nullptr, &fake_card::Command::function) > 1 &&
      ++flushes % 3 == 0) {
    pending.pop_back();
    ++dropped;
  }
  for (const fake_card::Command& command : std::exchange(pending, {})) {
    std::byte* buffer = nullptr;
    std::size_t bytes = 0;
    std::size_t most_records = 0;
    give_buffer(&buffer, &bytes, &most_records);
    write_record(command, buffer);
    filled.push_back(buffer);
  }
  if (has_fault("holds") && is_forced == 0) return 0;
  for (std::byte* buffer : std::exchange(filled, {}))
    take_buffer(nullptr, 0, buffer, record_bytes, record_bytes);
  return 0;
}
EXPORTED cuptiActivityGetNextRecord(std::byte* buffer, std::size_t /*bytes*/, std::byte** record) {
  return std::exchange(*record, buffer) == nullptr ? 0 : 12;
}
EXPORTED cuptiActivityGetNumDroppedRecords(void* /*context*/, unsigned /*stream*/,
                                           std::size_t* count) {
  *count = std::exchange(dropped, 0);
  return 0;
}

EXPORTED cuptiProfilerInitialize() { return has_fault("no_privileges") ? 35 : 0; }
EXPORTED cuptiProfilerHostGetMetricProperties(const char* const* call) {
  return std::strstr(call[3], "tensor") == nullptr ? 0 : 17;
}
EXPORTED cuptiRangeProfilerEnable(Words call) { return answer(call, 3, 1); }
// A pass counts only after a reset, which is a fill in the tests' cases.
EXPORTED cuptiRangeProfilerStart() { return was_fill_last ? 0 : 999; }
EXPORTED cuptiRangeProfilerStop(Words call) {
  static int passes = 0;
  return answer(call, 5, ++passes % 3 == 0 ? 1 : 0);
}
EXPORTED cuptiProfilerHostEvaluateToGpuValues(Words call) {
  const auto* names = reinterpret_cast<const char* const*>(call[6]);
  auto* values = reinterpret_cast<double*>(call[8]);
  for (std::size_t at = 0; at < call[7]; ++at) {
    const std::string name = names[at];
    values[at] = name == "dram__bytes.sum" ? std::stod(fake_card::setting("FAKE_DRAM", "4e6"))
                 : name.starts_with("l1tex__t_sector_hit") ? NAN
                                                           : 40;
  }
  return 0;
}
// clang-format off
ACCEPTED(cuptiGetVersion) ACCEPTED(cuptiActivityRegisterTimestampCallback)
ACCEPTED(cuptiDeviceGetChipName) ACCEPTED(cuptiProfilerGetCounterAvailability)
ACCEPTED(cuptiProfilerHostInitialize) ACCEPTED(cuptiProfilerHostConfigAddMetrics)
ACCEPTED(cuptiProfilerHostGetConfigImageSize) ACCEPTED(cuptiProfilerHostGetConfigImage)
ACCEPTED(cuptiRangeProfilerGetCounterDataSize) ACCEPTED(cuptiRangeProfilerSetConfig)
ACCEPTED(cuptiRangeProfilerCounterDataImageInitialize) ACCEPTED(cuptiRangeProfilerPushRange)
ACCEPTED(cuptiRangeProfilerPopRange) ACCEPTED(cuptiRangeProfilerDecodeData)
ACCEPTED(cuptiRangeProfilerDisable) ACCEPTED(cuptiUnsubscribe)
// NOLINTEND(readability-identifier-naming)
