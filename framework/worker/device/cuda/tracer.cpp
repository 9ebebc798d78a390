// Sees every CUDA kernel, copy and fill of this process through CUPTI's activity records, which the
// GPU stamps as each starts and ends.
#include <boost/core/demangle.hpp>

#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/compile/translation.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/cuda/cupti.hpp"
#include "worker/device/cuda/driver.hpp"

namespace kerf::cuda {
namespace {

// CUPTI's numbers for them.
enum class RecordKind : std::uint32_t {
  copy = 1,
  fill = 2,
  kernel = 10,
  copy_between_cards = 22,
  wait = 38
};

// Records only grow at their ends, and have had these first fields since CUDA 9.
struct WaitRecord {
  RecordKind kind;
  std::uint32_t type;
  std::uint64_t start;
  std::uint64_t end;
};

// Of a copy or a fill.
struct TransferRecord {
  RecordKind kind;
  std::uint8_t direction;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t device;
};

struct KernelRecord {
  RecordKind kind;
  std::uint16_t settings;
  std::uint16_t registers;
  std::uint64_t cache_settings;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t completed;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t grid[3];
  std::uint32_t block[3];
  std::uint32_t static_shared;
  std::uint32_t dynamic_shared;
  std::uint32_t local_memory[2];
  std::uint32_t correlation;
  std::int64_t grid_id;
  const char* name;
};

template <class Record>
Record record_at(const std::byte* bytes) {
  Record record;
  std::memcpy(&record, bytes, sizeof record);
  return record;
}

const Label& transfer_label(const TransferRecord& record) {
  if (record.kind == RecordKind::fill) return fill_label;
  // From the host to memory or to an array, and back.
  if (record.direction == 1 || record.direction == 3) return write_label;
  return record.direction == 2 || record.direction == 4 ? read_label : copy_label;
}

std::uint64_t volume(const std::uint32_t (&sizes)[3]) {
  return std::uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

// Without its return type and parameters: "fill<float>".
std::string kernel_name(const char* symbol) {
  constexpr std::size_t longest = 200;
  std::string name = symbol;
  // Any other is plain C, and `f` would be read as the type float.
  if (name.starts_with("_Z")) name = boost::core::demangle(symbol);
  if (name.starts_with("void ")) name.erase(0, 5);
  if (name.starts_with("kerf_cl::")) name = compile::in_opencl_terms(name);
  for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.pop_back()) {
    depth += static_cast<int>(name.back() == ')') - static_cast<int>(name.back() == '(');
  }
  // numba's tags are hashes, which differ between its versions.
  for (std::size_t tag = name.find("[abi:"); tag != std::string::npos; tag = name.find("[abi:"))
    name.erase(tag, name.find(']', tag) - tag + 1);
  return shortened(name, longest);
}

class Records {
 public:
  void read(const std::byte* record) {
    const auto kind = record_at<RecordKind>(record);
    if (kind == RecordKind::kernel) {
      const auto kernel = record_at<KernelRecord>(record);
      const Dispatch call{volume(kernel.grid), volume(kernel.block), kernel.registers,
                          std::uint64_t{kernel.static_shared} + kernel.dynamic_shared};
      by_device_[kernel.device].emplace_back(
          Stamps{kernel.start, kernel.end},
          &label_of(kernel.name == nullptr ? "(unnamed)" : kernel.name, call));
    } else if (kind == RecordKind::wait) {
      const auto wait = record_at<WaitRecord>(record);
      waits_.push_back({wait.start, wait.end});
    } else if (kind == RecordKind::copy || kind == RecordKind::fill ||
               kind == RecordKind::copy_between_cards) {
      const auto transfer = record_at<TransferRecord>(record);
      by_device_[transfer.device].emplace_back(Stamps{transfer.start, transfer.end},
                                               &transfer_label(transfer));
    }
  }

  void note_dropped() { dropped_ = true; }

  void clear() {
    by_device_.clear();
    waits_.clear();
    dropped_ = false;
  }

  // Waits count only if they began before `end_ns`, on the records' clock.
  void move_into(Trace& trace, std::uint64_t end_ns) {
    static const Label dropped{"(dropped)"};
    for (const auto& [start, end] : std::exchange(waits_, {})) {
      if (start < end_ns && end > start) trace.waited_ns += static_cast<double>(end - start);
    }
    auto by_device = std::exchange(by_device_, {});
    if (std::exchange(dropped_, false)) by_device[0].emplace_back(Stamps{}, &dropped);
    if (!by_device.empty()) trace.clock = Clock::records;
    for (auto& entry : by_device) trace.add(std::move(entry.second));
  }

 private:
  const Label& label_of(const char* symbol, const Dispatch& call) {
    auto found = kernels_.find(std::string_view(symbol));
    if (found == kernels_.end()) found = kernels_.emplace(symbol, Label{kernel_name(symbol)}).first;
    found->second.call = call;
    return found->second;
  }

  std::map<std::uint32_t, std::vector<std::pair<Stamps, const Label*>>> by_device_;
  std::vector<Stamps> waits_;
  std::map<std::string, Label, std::less<>> kernels_;  // by their symbols
  bool dropped_ = false;
};

constexpr std::array traced_kinds{RecordKind::kernel, RecordKind::copy, RecordKind::fill,
                                  RecordKind::copy_between_cards, RecordKind::wait};

// CUPTI's callbacks take no pointer of ours, and may come from a thread of its own.
struct Inbox {
  std::mutex mutex;
  Records records;
  std::atomic<int> buffers_out = 0;
  int (*next_record)(std::byte* buffer, std::size_t bytes, std::byte** record) = nullptr;
};

Inbox& inbox() {
  static auto* const only = new Inbox;  // never destroyed, as CUPTI calls back during the exit
  return *only;
}

// Each flush takes a buffer, which CUPTI fills with zeros first. So a small one is quickest.
using RecordBuffer = std::array<std::uint64_t, 4096>;

void give_buffer(std::byte** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = reinterpret_cast<std::byte*>(new RecordBuffer);
  *bytes = sizeof(RecordBuffer);
  *most_records = 0;  // as many as fit
  ++inbox().buffers_out;
}

void take_buffer(void* /*context*/, std::uint32_t /*stream*/, std::byte* buffer,
                 std::size_t /*bytes*/, std::size_t used_bytes) {
  const std::unique_ptr<RecordBuffer> owner(reinterpret_cast<RecordBuffer*>(buffer));
  Inbox& own = inbox();
  const std::scoped_lock lock(own.mutex);
  for (std::byte* record = nullptr; own.next_record(buffer, used_bytes, &record) == 0;)
    own.records.read(record);
  --own.buffers_out;
}

std::uint64_t steady_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class CuptiTracer final : public Tracer {
 public:
  CuptiTracer(const Api& api, const Environment& environment)
      : api_(api), cupti_(load_cupti(api, environment)) {
    cupti_.require("cuptiActivityGetNextRecord", inbox().next_record);
  }

  void wait() override {
    waiting_since_ns_ = steady_ns();
    api_.wait_for_every_context();
  }

  void collect_into(Trace& trace) override {
    Inbox& own = inbox();
    // After a forced flush the next dispatch takes the host 250 µs. But a buffer that CUPTI keeps
    // would give its records to a later iteration.
    call_cupti(cupti_, "cuptiActivityFlushAll", only_if_complete);
    if (own.buffers_out > 0) call_cupti(cupti_, "cuptiActivityFlushAll", even_if_incomplete);
    std::size_t dropped = 0;
    const bool is_whole =
        try_cupti(cupti_, "cuptiActivityGetNumDroppedRecords", nullptr, 0U, &dropped) == 0 &&
        dropped == 0;
    const std::scoped_lock lock(own.mutex);
    if (!is_whole) own.records.note_dropped();
    own.records.move_into(trace, waiting_since_ns_);
  }

 private:
  static constexpr std::uint32_t only_if_complete = 0;
  static constexpr std::uint32_t even_if_incomplete = 1;

  // PyTorch's profiler leaves callbacks of its own behind, and a clock that counts cycles.
  void begin() override {
    call_cupti(cupti_, "cuptiActivityRegisterTimestampCallback", steady_ns);
    call_cupti(cupti_, "cuptiActivityRegisterCallbacks", give_buffer, take_buffer);
    try {
      for (const RecordKind kind : traced_kinds) call_cupti(cupti_, "cuptiActivityEnable", kind);
    } catch (const Error&) {
      end();
      throw;
    }
  }

  void end() noexcept override {
    for (const RecordKind kind : traced_kinds) try_cupti(cupti_, "cuptiActivityDisable", kind);
    try_cupti(cupti_, "cuptiActivityFlushAll", even_if_incomplete);
    const std::scoped_lock lock(inbox().mutex);
    inbox().records.clear();
  }

  const Api& api_;
  Library cupti_;
  std::uint64_t waiting_since_ns_ = 0;
};

// Without CUPTI it sees no command, but still waits for them all.
class CudaProgramTracer final : public ProgramTracer {
 public:
  CudaProgramTracer(Environment environment, const std::string& other_profiler)
      : environment_(std::move(environment)) {
    if (!other_profiler.empty()) no_cupti_ = other_profiler + " is using CUPTI; measure outside it";
  }

  bool find_new_drivers() override {
    if (api_ != nullptr) return false;
    api_ = started_driver();
    if (api_ == nullptr || !no_cupti_.empty()) return false;
    try {
      auto tracer = make_tracer(*api_, environment_);
      tracer->start();
      cupti_ = std::move(tracer);
    } catch (const Error& error) {
      no_cupti_ = error.what();
    }
    return false;
  }

  void add_devices(Used& used, const std::function<TimerQuality(Queue&)>& /*check*/) override {
    if (api_ == nullptr || (!has_seen_any_ && !used.empty())) return;
    for (const Device& device : devices_in_use(*api_))
      used.emplace_back(device, TimerQuality{.trusted = true, .tick_ns = 32});
  }

  std::string why_unseen() const override {
    if (api_ == nullptr || cupti_ || api_->contexts().empty()) return {};
    return "CUDA's commands cannot be seen: " + no_cupti_;
  }

  void wait() override {
    if (cupti_) return cupti_->wait();
    if (api_ != nullptr) api_->wait_for_every_context();
  }

  void collect_into(Trace& trace) override {
    const std::size_t before = trace.stamps.size();
    if (cupti_) cupti_->collect_into(trace);
    has_seen_any_ = has_seen_any_ || trace.stamps.size() > before;
  }

 private:
  void begin() override { find_new_drivers(); }

  void end() noexcept override {
    if (cupti_) cupti_->stop();
    cupti_.reset();
    api_ = nullptr;
  }

  Environment environment_;
  std::string no_cupti_;
  const Api* api_ = nullptr;
  std::unique_ptr<Tracer> cupti_;
  bool has_seen_any_ = false;
};

}  // namespace

std::unique_ptr<ProgramTracer> trace_program(const Environment& environment,
                                             const std::string& other_profiler) {
  return std::make_unique<CudaProgramTracer>(environment, other_profiler);
}

std::unique_ptr<Tracer> make_tracer(const Api& api, const Environment& environment) {
  return std::make_unique<CuptiTracer>(api, environment);
}

}  // namespace kerf::cuda
