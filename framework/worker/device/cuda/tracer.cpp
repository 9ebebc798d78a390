// Sees every CUDA kernel, copy and fill of this process through CUPTI.
#include <array>
#include <atomic>
#include <mutex>

#include "base/error.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/cuda/cupti.hpp"
#include "worker/device/cuda/driver.hpp"
#include "worker/device/cuda/records.hpp"

namespace kerf::cuda {
namespace {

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
