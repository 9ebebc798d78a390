// Sees every CUDA kernel, copy and fill of this process through CUPTI's activity records, which the
// GPU stamps as each starts and ends.
#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/cuda/cupti.hpp"
#include "worker/device/cuda/driver.hpp"
#include "worker/device/cuda/records.hpp"

namespace kerf::cuda {
namespace {

std::vector<RecordKind> traced_kinds(const Api& api) {
  using enum RecordKind;
  std::vector kinds{kernel, copy, fill, driver_call, runtime_call};
  // Once it has been on, this kind doubles what CUPTI adds to each launch of a graph.
  if (int cards = 0; api.device_count(&cards) == success && cards > 1)
    kinds.push_back(copy_between_cards);
  return kinds;
}

// Each flush takes a buffer, which CUPTI fills with zeros first. So a small one is quickest.
using RecordBuffer = std::array<std::uint64_t, 4096>;

// CUPTI's callbacks take no pointer of ours, and may come from a thread of its own.
struct Inbox {
  std::mutex mutex;
  Records records;
  std::map<void*, std::unique_ptr<RecordBuffer>> buffers_out;
  int (*next_record)(std::byte* buffer, std::size_t bytes, std::byte** record) = nullptr;
};

Inbox& inbox() {
  static auto* const only = new Inbox;  // never destroyed, as CUPTI calls back during the exit
  return *only;
}

void give_buffer(std::byte** buffer, std::size_t* bytes, std::size_t* most_records) {
  auto made = std::make_unique_for_overwrite<RecordBuffer>();
  *buffer = reinterpret_cast<std::byte*>(made.get());
  *bytes = sizeof(RecordBuffer);
  *most_records = 0;  // as many as fit
  const std::scoped_lock lock(inbox().mutex);
  inbox().buffers_out[*buffer] = std::move(made);
}

void take_buffer(void* /*context*/, std::uint32_t /*stream*/, std::byte* buffer,
                 std::size_t /*bytes*/, std::size_t used_bytes) {
  Inbox& own = inbox();
  const std::scoped_lock lock(own.mutex);
  const auto owner = own.buffers_out.extract(buffer);
  // Another client gave it and will free it, and some of this iteration's records may be in it.
  if (owner.empty()) return own.records.note_dropped();
  constexpr int end_of_buffer = 12;
  std::byte* record = nullptr;
  int code = 0;
  while ((code = own.next_record(buffer, used_bytes, &record)) == 0) own.records.read(record);
  if (code != end_of_buffer) own.records.note_dropped();  // an incomplete one hides the rest
}

bool has_buffers_out() {
  const std::scoped_lock lock(inbox().mutex);
  return !inbox().buffers_out.empty();
}

// Only subscribing tells of another client. PyTorch stays subscribed once it has profiled, so there
// the Python package asks whether it still does.
void refuse_other_client(const Library& cupti) {
  if (std::ranges::any_of(loaded_libraries(), [](const std::string& name) {
        return name.ends_with("/libtorch_cpu.so");
      }))
    return;
  void* subscriber = nullptr;
  call_cupti(
      cupti, "cuptiSubscribe", &subscriber, +[](void*, int, std::uint32_t, const void*) {},
      nullptr);
  call_cupti(cupti, "cuptiUnsubscribe", subscriber);
}

class CuptiTracer final : public Tracer {
 public:
  CuptiTracer(const Api& api, const Environment& environment, std::vector<RecordKind> kinds)
      : api_(api), cupti_(load_cupti(api, environment)), kinds_(std::move(kinds)) {
    cupti_.require("cuptiActivityGetNextRecord", inbox().next_record);
    cupti_.require("cuptiGetCallbackName", inbox().records.name_of_function);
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
    if (has_buffers_out()) call_cupti(cupti_, "cuptiActivityFlushAll", even_if_incomplete);
    const bool is_whole = has_dropped_none();
    const std::scoped_lock lock(own.mutex);
    if (!is_whole) own.records.note_dropped();
    own.records.move_into(trace, waiting_since_ns_);
  }

  // As FlushRecords.
  bool flush(bool is_last) {
    try_cupti(cupti_, "cuptiActivityFlushAll", is_last ? even_if_incomplete : only_if_complete);
    const bool is_whole = !is_last || has_dropped_none();
    const std::scoped_lock lock(inbox().mutex);
    return is_whole && !inbox().records.has_dropped();
  }

 private:
  bool has_dropped_none() const {
    std::size_t dropped = 0;
    return try_cupti(cupti_, "cuptiActivityGetNumDroppedRecords", nullptr, 0U, &dropped) == 0 &&
           dropped == 0;
  }

  static constexpr std::uint32_t only_if_complete = 0;
  static constexpr std::uint32_t even_if_incomplete = 1;

  // PyTorch's profiler leaves callbacks of its own behind, and a clock that counts cycles.
  void begin() override {
    refuse_other_client(cupti_);
    call_cupti(cupti_, "cuptiActivityRegisterTimestampCallback", steady_ns);
    call_cupti(cupti_, "cuptiActivityRegisterCallbacks", give_buffer, take_buffer);
    try {
      for (const RecordKind kind : kinds_) call_cupti(cupti_, "cuptiActivityEnable", kind);
    } catch (const Error&) {
      end();
      throw;
    }
  }

  void end() noexcept override {
    for (const RecordKind kind : kinds_) try_cupti(cupti_, "cuptiActivityDisable", kind);
    try_cupti(cupti_, "cuptiActivityFlushAll", even_if_incomplete);
    const std::scoped_lock lock(inbox().mutex);
    inbox().records.clear();
  }

  const Api& api_;
  Library cupti_;
  std::vector<RecordKind> kinds_;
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
    if (api_ == nullptr) api_ = started_driver();
    if (api_ == nullptr || cupti_ || !wants_records_ || !no_cupti_.empty()) return false;
    try {
      auto tracer = make_tracer(*api_, environment_);
      tracer->start();
      cupti_ = std::move(tracer);
    } catch (const Error& error) {
      no_cupti_ = error.what();
    }
    return false;
  }

  void see_commands(bool wanted) override {
    wants_records_ = wanted;
    if (!wanted) stop_records();
    find_new_drivers();
  }

  void add_devices(Used& used, const std::function<TimerQuality(Queue&)>& /*check*/) override {
    const std::set<int> cards = [] {
      const std::scoped_lock lock(inbox().mutex);
      return inbox().records.cards();
    }();
    if (api_ == nullptr || (cards.empty() && !used.empty())) return;
    for (const Listed<int>& each : devices_in_use(*api_)) {
      if (!cards.empty() && !cards.contains(each.handle)) continue;
      used.push_back({each.device, {.trusted = true, .tick_ns = 32}, [this, each] {
                        return open_beside(each);
                      }});
    }
  }

  std::string why_unseen() const override {
    if (api_ == nullptr || no_cupti_.empty() || api_->contexts().empty()) return {};
    return "CUDA's commands cannot be seen: " + no_cupti_;
  }

  void wait() override {
    if (cupti_) return cupti_->wait();
    if (api_ != nullptr) api_->wait_for_every_context();
  }

  void collect_into(Trace& trace) override {
    if (cupti_) cupti_->collect_into(trace);
  }

 private:
  void begin() override { find_new_drivers(); }
  void end() noexcept override { stop_records(); }

  // A queue works only while its context is the thread's, which is the program's to choose.
  std::unique_ptr<Queue> open_beside(const Listed<int>& card) const {
    static const CudaCompiler compiler(environment_, api_->version() / 1000);
    void* before = nullptr;
    api_->current_context(&before);
    auto queue = open_queue(*api_, compiler, card.handle, card.device);
    if (before == nullptr || before == queue->native_handles().context) return queue;
    api_->set_context(before);
    throw Error("kerf can flush the cache only of the current card; make {} that",
                device_name(card.device.id));
  }

  void stop_records() {
    if (cupti_) cupti_->stop();
    cupti_.reset();
  }

  Environment environment_;
  std::string no_cupti_;
  const Api* api_ = nullptr;
  std::unique_ptr<Tracer> cupti_;
  bool wants_records_ = true;
};

}  // namespace

std::unique_ptr<ProgramTracer> trace_program(const Environment& environment,
                                             const std::string& other_profiler) {
  return std::make_unique<CudaProgramTracer>(environment, other_profiler);
}

std::unique_ptr<Tracer> make_tracer(const Api& api, const Environment& environment) {
  return std::make_unique<CuptiTracer>(api, environment, traced_kinds(api));
}

// The host's calls are not recorded, as each record costs it time.
FlushRecords stream_records(const Environment& environment, CommandSink sink) {
  using enum RecordKind;
  static const Api api(cuda_library);
  const auto tracer =
      std::make_shared<CuptiTracer>(api, environment, std::vector{kernel, copy, fill});
  inbox().records.sink = std::move(sink);
  tracer->start();
  return std::bind_front(&CuptiTracer::flush, tracer);
}

}  // namespace kerf::cuda
