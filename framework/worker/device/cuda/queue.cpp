// A device's primary context, with one stream.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "support.cu.hpp"
#include "worker/device/cuda/api.hpp"
#include "worker/device/cuda/cupti.hpp"
#include "worker/device/cuda/driver.hpp"
#include "worker/device/cuda/program.hpp"
#include "worker/device/queue.hpp"

namespace kerf::cuda {
namespace {

// The driver blocks the host once about a thousand entries wait in a stream, and a command
// is three. So a long `run` is held piece by piece.
constexpr std::size_t most_commands_in_hold = 128;

// A stream whose commands lie between events, and which can be held back while they are enqueued.
// An event is stamped when the stream reaches it. So on an idle stream a command's time would
// begin at once, and hold all that the host then takes to enqueue it.
// It lasts as long as its context, which frees its stream and events.
class Timeline {
 public:
  // `hold_kernel` is the one in support.cu.
  Timeline(const Api& api, void* hold_kernel) : api_(api), hold_kernel_(hold_kernel) {
    constexpr unsigned apart_from_default_stream = 1;
    constexpr unsigned seen_by_device = 2;
    api.check(api.create_stream(&stream_, apart_from_default_stream), "making a stream");
    void* flags = nullptr;
    api.check(api.allocate_host(&flags, sizeof(Flags), seen_by_device), "making pinned memory");
    api.check(api.mapped_pointer(&flags_on_device_, flags, 0), "mapping pinned memory");
    flags_ = new (flags) Flags{};
  }

  void* stream() const { return stream_; }

  // `may_wait` marks a command whose enqueueing can wait for the stream, which is then not held.
  void begin_command(bool may_wait = false) {
    if (omits_events_) return;
    if (may_wait) {
      release_hold();
    } else if (hold_limit_ && !closed_) {
      begin_hold();
    }
    start_ = record();
  }

  void end_command() {
    if (omits_events_) return;
    adopt(start_, record());
    if (++commands_in_hold_ == most_commands_in_hold) release_hold();
  }

  void adopt(void* start, void* end) {
    if (omits_events_) return;
    commands_.emplace_back(start, end);
    check_command_count(commands_.size());
  }

  void omit_events(bool omits) { omits_events_ = omits; }

  void hold(std::chrono::nanoseconds limit) {
    hold_limit_ = limit;
    begin_hold();
  }

  bool take_hold_timeout() {
    const bool timed_out = flags_->timed_out != 0;
    flags_->timed_out = 0;
    return timed_out;
  }

  // For the whole context, so that work on any other stream is in the wall time too.
  void wait() {
    hold_limit_.reset();
    release_hold();
    api_.check(api_.synchronize(), "waiting for the device");
  }

  std::span<const Stamps> collect() {
    const auto commands = std::exchange(commands_, {});
    commands_.reserve(commands.size());
    events_used_ = 0;
    stamps_.clear();
    // CUDA gives only differences, as floats, so each is taken from the nearest event. They are
    // added to an origin that leaves room for events that were handed over out of order.
    std::int64_t time = std::int64_t{1} << 50;
    void* last = nullptr;
    for (const auto& [start, end] : commands) {
      const std::int64_t start_ns = time + (last == nullptr ? 0 : between(last, start));
      time = start_ns + between(start, end);
      stamps_.push_back({static_cast<std::uint64_t>(start_ns), static_cast<std::uint64_t>(time)});
      last = end;
    }
    return stamps_;
  }

 private:
  struct Flags {
    unsigned ticket;
    unsigned timed_out;
  };

  void* record() {
    if (events_used_ == events_.size()) {
      void* made = nullptr;
      api_.check(api_.create_event(&made, 0), "making an event");
      events_.push_back(made);
    }
    void* event = events_[events_used_++];
    api_.check(api_.record_event(event, stream_), "recording an event");
    return event;
  }

  void begin_hold() {
    auto limit_ns = static_cast<std::uint64_t>(hold_limit_->count());
    ++ticket_;
    std::array<void*, 3> arguments{&flags_on_device_, &ticket_, &limit_ns};
    api_.check(api_.launch(hold_kernel_, 1, 1, 1, 1, 1, 1, 0, stream_, arguments.data(), nullptr),
               "holding the stream back");
    closed_ = true;
    commands_in_hold_ = 0;
  }

  void release_hold() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    flags_->ticket = ticket_;
    closed_ = false;
  }

  std::int64_t between(void* earlier, void* later) const {
    float milliseconds = 0;
    api_.check(api_.elapsed_time(&milliseconds, earlier, later), "reading the time between events");
    return std::llround(double{milliseconds} * 1e6);
  }

  const Api& api_;
  void* hold_kernel_;
  bool omits_events_ = false;
  void* stream_ = nullptr;
  volatile Flags* flags_ = nullptr;  // in host memory that the device sees
  Pointer flags_on_device_ = 0;
  unsigned ticket_ = 0;
  std::optional<std::chrono::nanoseconds> hold_limit_;  // until the next wait
  bool closed_ = false;
  std::size_t commands_in_hold_ = 0;

  std::vector<void*> events_;
  std::size_t events_used_ = 0;
  void* start_ = nullptr;
  std::vector<std::pair<void*, void*>> commands_;
  std::vector<Stamps> stamps_;
};

class CudaMemory final : public Memory {
 public:
  CudaMemory(const Api& api, std::uint64_t bytes) : api_(api) {
    api.check(api.allocate(&pointer_, bytes), "making a buffer");
  }
  ~CudaMemory() override { api_.free(pointer_); }  // which waits for the commands that use it
  Pointer pointer() const { return pointer_; }

 private:
  const Api& api_;
  Pointer pointer_ = 0;
};

Pointer pointer_to(Address address) {
  return static_cast<CudaMemory*>(address.memory)->pointer() + address.offset;
}

void* enter_context(const Api& api, int handle) {
  void* context = nullptr;
  api.check(api.retain_context(&context, handle), "making a context");
  api.check(api.set_context(context), "making a context current");
  return context;
}

// NVIDIA's stated dense rates on 16-bit values, over each card's multiprocessors and clock.
double tensor_gflop_per_s(const Api& api, int handle) {
  const unsigned major = api.attribute(handle, DeviceAttribute::capability_major);
  const unsigned minor = api.attribute(handle, DeviceAttribute::capability_minor);
  double in_cycle = major < 7 ? 0 : 1024;
  if (major == 8 && (minor == 0 || minor == 7)) in_cycle = 2048;
  if (major == 9) in_cycle = 4096;
  if (major == 10 || major == 11) in_cycle = 8192;
  return in_cycle * api.attribute(handle, DeviceAttribute::multiprocessors) *
         api.attribute(handle, DeviceAttribute::kilohertz) / 1e6;
}

Capabilities query_capabilities(const Api& api, const CudaCompiler& compiler, int handle,
                                const Device& device) {
  return {.extensions =
              "cl_khr_fp64 cl_khr_fp16 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics",
          .fp64 = true,
          .fp16 = true,
          .compute_units = api.attribute(handle, DeviceAttribute::multiprocessors),
          .max_group_size = api.attribute(handle, DeviceAttribute::max_group_size),
          .local_memory_bytes = api.attribute(handle, DeviceAttribute::shared_bytes),
          .global_memory_bytes = device.memory.bytes,
          .max_buffer_bytes = device.memory.bytes,
          .timer_resolution_ns = 500,  // as CUDA's manual states it
          .compiler = "NVRTC " + compiler.version(),
          .unit = {api.attribute(handle, DeviceAttribute::groups_in_multiprocessor),
                   api.attribute(handle, DeviceAttribute::threads_in_multiprocessor),
                   api.attribute(handle, DeviceAttribute::registers_in_multiprocessor),
                   api.attribute(handle, DeviceAttribute::shared_bytes_in_multiprocessor)},
          .tensor_gflop_per_s = tensor_gflop_per_s(api, handle)};
}

// The pattern, repeated to fill a T.
template <class T>
T repeated(std::span<const std::byte> pattern) {
  std::array<std::byte, sizeof(T)> bytes{};
  for (std::size_t at = 0; at < bytes.size(); ++at) bytes[at] = pattern[at % pattern.size()];
  return std::bit_cast<T>(bytes);
}

[[noreturn]] void refuse_images() { throw CaseError(Status::skipped, "only OpenCL has images"); }

class CudaQueue final : public Queue {
 public:
  CudaQueue(const Api& api, const CudaCompiler& compiler, int handle, const Device& device)
      : api_(api),
        compiler_(compiler),
        handle_(handle),
        device_(device),
        capabilities_(query_capabilities(api, compiler, handle, device)),
        most_groups_{api.attribute(handle, DeviceAttribute::max_groups_x),
                     api.attribute(handle, DeviceAttribute::max_groups_y),
                     api.attribute(handle, DeviceAttribute::max_groups_z)},
        context_(enter_context(api, handle)),
        support_(api, compiler, handle,
                 {.text = std::string(embedded::support_cu), .language = Language::cuda}),
        fill_kernel_(support_.function("fill").handle),
        timeline_(api, support_.function("hold").handle),
        stream_(timeline_.stream()) {}

  const Device& device() const override { return device_; }
  const Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return std::make_unique<CudaMemory>(api_, bytes);
  }
  std::unique_ptr<Memory> allocate_image(const ImageLayout& /*layout*/) override {
    refuse_images();
  }
  void write_image(Memory& /*to*/, const void* /*from*/) override { refuse_images(); }
  void read_image(Memory& /*from*/, void* /*to*/) override { refuse_images(); }

  std::unique_ptr<Program> build(const ProgramSource& source) override {
    return std::make_unique<CudaProgram>(api_, compiler_, handle_, source);
  }

  void fill(Address to, std::uint64_t bytes, std::span<const std::byte> pattern) override {
    while (pattern.size() > 4 &&
           std::equal(pattern.begin() + std::ssize(pattern) / 2, pattern.end(), pattern.begin())) {
      pattern = pattern.first(pattern.size() / 2);
    }
    command("a fill", [&] { return enqueue_fill(pointer_to(to), bytes, pattern); });
  }

  // A transfer from or to ordinary memory may wait for the stream.
  void write(Address to, std::uint64_t bytes, const void* from) override {
    command(
        "a write", [&] { return api_.write(pointer_to(to), from, bytes, stream_); }, true);
  }

  void read(Address from, std::uint64_t bytes, void* to) override {
    command(
        "a read", [&] { return api_.read(to, pointer_to(from), bytes, stream_); }, true);
  }

  void copy(Address to, Address from, std::uint64_t bytes) override {
    command("a copy", [&] { return api_.copy(pointer_to(to), pointer_to(from), bytes, stream_); });
  }

  void enqueue_kernel(Kernel& kernel, const DispatchSize& shape,
                      std::span<const Argument> arguments) override {
    Function& function = static_cast<CudaKernel&>(kernel).function();
    const Signature& signature = function.signature;
    const auto [count, size] = to_blocks(signature, shape, most_groups_);
    const std::uint64_t local_bytes = shape.unnamed_local_bytes + marshal(arguments);
    if (local_bytes > function.granted_local_bytes) ask_for_local(function, local_bytes);
    timeline_.begin_command();
    const Code code =
        api_.launch(function.handle, count[0], count[1], count[2], size[0], size[1], size[2],
                    static_cast<unsigned>(local_bytes), stream_, addresses_.data(), nullptr);
    if (code != success) {
      check_group_size(signature, shape, signature.max_group_size);
      api_.fail(code, "launching kernel " + signature.name);
    }
    timeline_.end_command();
  }

  NativeHandles native_handles() override {
    return {.context = context_, .queue = stream_, .device_number = handle_};
  }
  void* native_memory(Address address) override {
    return reinterpret_cast<void*>(pointer_to(address));
  }
  void begin_bracket() override { timeline_.begin_command(); }
  void end_bracket() override { timeline_.end_command(); }

  bool adopt(void* start, void* end) override {
    timeline_.adopt(start, end);
    return true;  // an event does not tell its stream
  }

  void hold(std::chrono::nanoseconds limit) override { timeline_.hold(limit); }
  bool take_hold_timeout() override { return timeline_.take_hold_timeout(); }
  void wait() override { timeline_.wait(); }
  std::span<const Stamps> collect() override { return timeline_.collect(); }

  void omit_stamps(bool omits) override { timeline_.omit_events(omits); }

  Tracer& tracer() override {
    if (!tracer_) tracer_ = make_tracer(api_, current_environment());
    return *tracer_;
  }

  std::string why_for_another_device() override {
    const bool is_idle = !tracer_ || tracer_->trace().stamps.empty();
    return is_idle ? other_backend_in_use() : "";
  }

  std::vector<Metric> read_counters(const std::function<void()>& reset,
                                    const std::function<void()>& run) override {
    if (!counters_) counters_.emplace(load_cupti(api_, current_environment()), context_, handle_);
    return counters_->count(reset, run);
  }

 private:
  template <class Enqueue>
  void command(const char* what, const Enqueue& enqueue, bool may_wait = false) {
    timeline_.begin_command(may_wait);
    api_.check(enqueue(), what);
    timeline_.end_command();
  }

  Code enqueue_fill(Pointer to, std::uint64_t bytes, std::span<const std::byte> pattern) {
    const std::size_t width = pattern.size();
    if (width == 1) return api_.fill_8(to, repeated<std::uint8_t>(pattern), bytes, stream_);
    if (width == 2) return api_.fill_16(to, repeated<std::uint16_t>(pattern), bytes / 2, stream_);
    if (width == 4) return api_.fill_32(to, repeated<std::uint32_t>(pattern), bytes / 4, stream_);
    auto words = repeated<std::array<std::uint64_t, 16>>(pattern);
    std::uint64_t count = bytes / sizeof words[0];
    const auto groups = static_cast<unsigned>(std::min<std::uint64_t>(count / 256 + 1, 65536));
    std::array<void*, 3> arguments{&to, &count, words.data()};
    return api_.launch(fill_kernel_, groups, 1, 1, 256, 1, 1, 0, stream_, arguments.data(),
                       nullptr);
  }

  // Points `addresses_` at each argument's value, and returns the local memory that they take.
  std::uint64_t marshal(std::span<const Argument> arguments) {
    slots_.resize(arguments.size());
    addresses_.resize(arguments.size());
    std::uint64_t local_bytes = 0;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const Argument& argument = arguments[index];
      addresses_[index] = &slots_[index];
      if (argument.kind == ArgumentKind::buffer) {
        slots_[index] = pointer_to(argument.address);
      } else if (argument.kind == ArgumentKind::local) {
        slots_[index] = (local_bytes + local_alignment - 1) / local_alignment * local_alignment;
        local_bytes = slots_[index] + argument.bytes;
      } else if (argument.kind == ArgumentKind::value) {
        addresses_[index] = const_cast<void*>(argument.value);
      } else {
        refuse_images();
      }
    }
    return local_bytes;
  }

  void ask_for_local(Function& function, std::uint64_t bytes) {
    check_local_bytes(function.signature, static_cast<double>(bytes));
    api_.check(
        api_.set_function_attribute(function.handle, FunctionAttribute::max_dynamic_shared_bytes,
                                    static_cast<int>(bytes)),
        "asking for more local memory");
    function.granted_local_bytes = bytes;
  }

  const Api& api_;
  const CudaCompiler& compiler_;
  int handle_;
  Device device_;
  Capabilities capabilities_;
  std::array<unsigned, 3> most_groups_;
  void* context_;
  CudaProgram support_;
  void* fill_kernel_;
  Timeline timeline_;
  void* stream_;
  std::unique_ptr<Tracer> tracer_;
  std::optional<Counters> counters_;
  std::vector<std::uint64_t> slots_;  // these two are kept between calls for their capacity
  std::vector<void*> addresses_;
};

}  // namespace

std::unique_ptr<Queue> open_queue(const Api& api, const CudaCompiler& compiler, int handle,
                                  const Device& device) {
  return std::make_unique<CudaQueue>(api, compiler, handle, device);
}

}  // namespace kerf::cuda
