#include "worker/device/cuda/cupti.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "base/error.hpp"
#include "base/metrics.hpp"
#include "worker/compile/toolkit.hpp"

namespace kerf::cuda {
namespace {

// One of NVIDIA's counters, and the metric that it adds to.
struct HardwareCounter {
  const char* name;
  const OwnMetric* metric;
  double factor = 1;
};

constexpr double bytes_in_sector = 32;

constexpr std::array<HardwareCounter, 9> hardware_counters{
    {{"dram__bytes.sum", &own::dram_bytes},  // reads and writes have other names on some chips
     {"l1tex__t_sector_hit_rate.pct", &own::l1_hit_rate},
     {"lts__t_sector_hit_rate.pct", &own::l2_hit_rate},
     {"sm__warps_active.avg.pct_of_peak_sustained_active", &own::achieved_occupancy},
     {"smsp__issue_active.avg.pct_of_peak_sustained_active", &own::issue_utilisation},
     {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active", &own::tensor_utilisation},
     {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", &own::bank_conflicts},
     {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", &own::spill_traffic, bytes_in_sector},
     {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", &own::spill_traffic, bytes_in_sector}}};

// Each function of the profiler takes one struct, which begins with its own size less its padding.
// The structs below have CUPTI's fields in CUPTI's order.
template <class Fields>
struct Call {
  std::size_t bytes;
  void* reserved;
  Fields fields;
};

template <class Fields>
int try_with(const Library& cupti, const char* name, Fields& fields, std::size_t padding = 0) {
  Call<Fields> call{sizeof call - padding, nullptr, fields};
  const int code = try_cupti(cupti, name, &call);
  fields = call.fields;
  return code;
}

template <class Fields>
Fields call_with(const Library& cupti, const char* name, Fields fields, std::size_t padding = 0) {
  check_cupti(cupti, try_with(cupti, name, fields, padding), name);
  return fields;
}

struct ChipName {
  std::size_t device;
  const char* name;
};

struct Image {
  void* owner;
  std::size_t bytes;
  std::uint8_t* data;
};

struct NewEvaluator {
  int type;  // 0: for the range profiler
  const char* chip;
  const std::uint8_t* available;
  void* made;
};

struct NewProfiler {
  void* context;
  void* made;
};

struct CounterNames {
  void* owner;
  const char** names;
  std::size_t count;
};

struct CounterProperties {
  void* evaluator;
  const char* name;
  std::array<const char*, 3> texts;
  int type;
};

struct Amount {
  void* owner;
  std::size_t count;
};

struct DataSize {
  CounterNames counters;
  std::size_t ranges = 1;
  std::uint32_t nodes = 1;
  std::size_t bytes = 0;
};

struct Configuration {
  Image schedule;
  std::size_t data_bytes;
  std::uint8_t* data;
  int range = 2;   // from a push to its pop
  int replay = 3;  // by the program
  std::size_t ranges = 1;
  std::uint16_t levels = 1;
  std::uint16_t first_level = 1;
  std::size_t pass = 0;
  std::uint16_t level = 1;
};

struct RangeName {
  void* profiler;
  const char* name;
};

struct EndOfPass {
  void* profiler;
  std::size_t pass;
  std::size_t level;
  std::uint8_t was_last;
};

struct Evaluation {
  void* evaluator;
  const std::uint8_t* data;
  std::size_t bytes;
  std::size_t range;
  const char** names;
  std::size_t count;
  double* values;
};

}  // namespace

Library load_cupti(const Api& api, const Environment& environment) {
  if (variable(environment, "KERF_CUPTI") == "off") throw Error("KERF_CUPTI is off");
  // A process can use only one, and PyTorch loads its own.
  for (const std::string& loaded : loaded_libraries()) {
    if (loaded.find("/libcupti.so") != std::string::npos) return Library(loaded);
  }
  std::optional<Library> found;
  load_from_toolkit({"CUPTI", "cupti", "KERF_CUPTI", "12", "extras/CUPTI/lib64"}, environment,
                    api.version() / 1000, [&](const std::string& name) {
                      unsigned version = 0;
                      call_cupti(found.emplace(name), "cuptiGetVersion", &version);
                    });
  return *found;
}

void check_cupti(const Library& cupti, int code, std::string_view function) {
  constexpr int invalid_device = 2;
  constexpr int not_compatible = 14;
  constexpr int not_initialized = 15;
  constexpr int hardware_busy = 26;
  constexpr int no_privileges = 35;
  constexpr int other_subscriber = 39;
  constexpr int no_privileges_in_guest = 40;
  if (code == 0) return;
  const char* name = "an unknown error";
  try_cupti(cupti, "cuptiGetResultString", code, &name);
  const std::string failure = fmt::format("{} failed with {}", function, name);
  switch (code) {
    case hardware_busy:
    case other_subscriber:
      throw Error("another profiler has taken CUPTI ({}); stop it, or run kerf outside it",
                  failure);
    case no_privileges:
    case no_privileges_in_guest:
      throw Error(
          "this user may not read the GPU's counters ({}); run as root, give a container "
          "CAP_SYS_ADMIN, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0",
          failure);
    case invalid_device:
    case not_compatible:
    case not_initialized:
      throw Error("{} does not fit this driver or card ({}); install a newer one", cupti.path(),
                  failure);
    default:
      throw Error("{}", failure);
  }
}

Counters::Counters(const Library& cupti, void* context, int device)
    : cupti_(cupti), context_(context) {
  void (*newest_needed)() = nullptr;
  cupti.find("cuptiRangeProfilerEnable", newest_needed);
  if (newest_needed == nullptr)
    throw Error("{} is too old for counters; install that of CUDA 12.6 or later", cupti.path());
  // CUPTI opens these by their bare names, which the linker may not find, or find in another
  // version.
  for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"}) {
    const auto beside = std::filesystem::path(cupti.path()).replace_filename(name);
    if (std::error_code absent; exists(beside, absent)) const Library loaded(beside);
  }
  std::array<std::size_t, 2> no_fields{sizeof no_fields};
  call_cupti(cupti, "cuptiProfilerInitialize", &no_fields);
  const char* chip =
      call_with(cupti, "cuptiDeviceGetChipName", ChipName{static_cast<std::size_t>(device)}).name;
  const char* ask = "cuptiProfilerGetCounterAvailability";
  std::vector<std::uint8_t> available(call_with(cupti, ask, Image{context}).bytes);
  call_with(cupti, ask, Image{context, available.size(), available.data()});
  evaluator_ =
      call_with(cupti, "cuptiProfilerHostInitialize", NewEvaluator{0, chip, available.data()}).made;
  choose_counters();
}

void Counters::choose_counters() {
  for (const HardwareCounter& counter : hardware_counters) {
    CounterProperties properties{evaluator_, counter.name};
    if (try_with(cupti_, "cuptiProfilerHostGetMetricProperties", properties, 4) == 0)
      names_.push_back(counter.name);
  }
  if (names_.empty()) throw Error("CUPTI knows no counter of this card; install a newer one");
  call_with(cupti_, "cuptiProfilerHostConfigAddMetrics",
            CounterNames{evaluator_, names_.data(), names_.size()});
  schedule_.resize(
      call_with(cupti_, "cuptiProfilerHostGetConfigImageSize", Amount{evaluator_}).count);
  call_with(cupti_, "cuptiProfilerHostGetConfigImage",
            Image{evaluator_, schedule_.size(), schedule_.data()});
}

std::vector<std::uint8_t> Counters::replay(void* profiler, const std::function<void()>& reset,
                                           const std::function<void()>& run) {
  constexpr int most_passes = 100;
  std::vector<std::uint8_t> data(call_with(cupti_, "cuptiRangeProfilerGetCounterDataSize",
                                           DataSize{{profiler, names_.data(), names_.size()}})
                                     .bytes);
  call_with(cupti_, "cuptiRangeProfilerCounterDataImageInitialize",
            Image{profiler, data.size(), data.data()});
  call_with(cupti_, "cuptiRangeProfilerSetConfig",
            Configuration{{profiler, schedule_.size(), schedule_.data()}, data.size(), data.data()},
            6);
  for (int pass = 0; pass < most_passes; ++pass) {
    reset();
    call_with(cupti_, "cuptiRangeProfilerStart", profiler);
    call_with(cupti_, "cuptiRangeProfilerPushRange", RangeName{profiler, "run"});
    run();
    call_with(cupti_, "cuptiRangeProfilerPopRange", profiler);
    if (call_with(cupti_, "cuptiRangeProfilerStop", EndOfPass{profiler}, 7).was_last == 0) continue;
    if (call_with(cupti_, "cuptiRangeProfilerDecodeData", Amount{profiler}).count == 0) return data;
    throw Error("CUPTI dropped the counts");
  }
  throw Error("the counters are not complete after {} passes", most_passes);
}

std::vector<Metric> Counters::count(const std::function<void()>& reset,
                                    const std::function<void()>& run) {
  const auto disable = [this](void* profiler) {
    try_with(cupti_, "cuptiRangeProfilerDisable", profiler);
  };
  const std::unique_ptr<void, decltype(disable)> profiler(
      call_with(cupti_, "cuptiRangeProfilerEnable", NewProfiler{context_}).made, disable);
  const std::vector<std::uint8_t> data = replay(profiler.get(), reset, run);
  std::vector<double> values(names_.size());
  call_with(cupti_, "cuptiProfilerHostEvaluateToGpuValues",
            Evaluation{evaluator_, data.data(), data.size(), 0, names_.data(), names_.size(),
                       values.data()});
  std::map<const OwnMetric*, double> sums;
  for (const HardwareCounter& counter : hardware_counters) {
    const std::size_t at = std::ranges::find(names_, counter.name) - names_.begin();
    // A rate of nothing, such as the hits of a kernel that loads nothing, is NaN.
    if (at < values.size() && std::isfinite(values[at]))
      sums[counter.metric] += counter.factor * values[at];
  }
  std::vector<Metric> metrics;
  metrics.reserve(sums.size());
  // The hits and the requests are counted in different passes, so their ratio can pass 100%.
  for (const auto& [metric, sum] : sums)
    metrics.push_back(metric->of(metric == &own::l2_hit_rate ? std::min(sum, 100.0) : sum));
  return metrics;
}

}  // namespace kerf::cuda
