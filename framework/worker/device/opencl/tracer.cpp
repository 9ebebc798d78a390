// While the tracer is on, the entries of each driver's table that take a queue lead here first.
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <ranges>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/commands.hpp"
#include "worker/device/opencl/command_entries.hpp"
#include "worker/device/opencl/driver.hpp"
#include "worker/device/opencl/queue_delay.hpp"

namespace kerf::opencl {
namespace {

bool is_in_order(cl_command_queue queue) {
  constexpr auto ask = &cl_icd_dispatch::clGetCommandQueueInfo;
  const auto properties = info_of<cl_command_queue_properties>(queue, ask, CL_QUEUE_PROPERTIES);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

// The queues of somebody else's OpenCL code, and the commands that were seen on them.
// A queue that was made without profiling gives no stamps. Its commands go to a twin that has it.
// But an extension's commands pass by the table, so the program's queue keeps the order: a twin's
// command waits for a marker on it, or out of order for its barriers, and a marker on it follows.
class TracedQueues {
 public:
  // Where a command for `queue` is to go.
  cl_command_queue for_command(cl_command_queue queue, bool has_markers) {
    if (const auto known = queues_.find(queue); known != queues_.end()) return known->second.used;
    const cl_icd_dispatch& driver = dispatch_of(queue);
    constexpr auto ask = &cl_icd_dispatch::clGetCommandQueueInfo;
    const auto properties = info_of<cl_command_queue_properties>(queue, ask, CL_QUEUE_PROPERTIES);
    Seen seen{nullptr, info_of<cl_device_id>(queue, ask, CL_QUEUE_DEVICE)};
    if (has_markers && (properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
      if (!is_in_order(queue)) driver.clFinish(queue);  // it may hold a barrier
      seen.used =
          driver.clCreateCommandQueue(info_of<cl_context>(queue, ask, CL_QUEUE_CONTEXT),
                                      seen.device, properties | CL_QUEUE_PROFILING_ENABLE, nullptr);
    }
    if (seen.used == nullptr) seen.used = queue;
    driver.clRetainCommandQueue(queue);
    add_absent(devices_, {static_cast<void*>(seen.device)});
    return queues_.emplace(queue, seen).first->second.used;
  }

  cl_command_queue owner_of(cl_command_queue used) const {
    for (const auto& [queue, seen] : queues_) {
      if (seen.used == used) return queue;
    }
    return used;
  }

  // `queue` came from for_command. It takes over one reference to the event.
  void add(cl_command_queue queue, cl_event event, const Label& label, std::uint64_t queued_ns) {
    commands_.push_back(
        {event,
         info_of<cl_device_id>(queue, &cl_icd_dispatch::clGetCommandQueueInfo, CL_QUEUE_DEVICE),
         &label, queued_ns});
  }

  const Label& label_of(cl_kernel kernel, const Dispatch& call) {
    using Name = std::array<char, limits::name_bytes>;
    const auto name =
        info_of<Name>(kernel, &cl_icd_dispatch::clGetKernelInfo, CL_KERNEL_FUNCTION_NAME);
    const auto [entry, fresh] = kernels_.try_emplace(name.data());
    if (fresh) entry->second.name = name[0] == 0 ? "(unnamed)" : valid_utf8(name.data());
    entry->second.call = call;
    return entry->second;
  }

  std::vector<cl_command_queue> all() const {
    const auto own = std::views::keys(queues_);
    return {own.begin(), own.end()};
  }

  const std::vector<void*>& devices() const { return devices_; }

  // For when all() have finished. Throws CaseError if a command failed.
  void move_into(Trace& trace) {
    std::map<cl_device_id, std::uint64_t> shifts;  // from each device's clock to the host's
    std::optional<std::pair<const Label*, cl_int>> failure;
    for (const auto& [event, device, label, queued_ns] : std::exchange(commands_, {})) {
      constexpr auto ask = &cl_icd_dispatch::clGetEventProfilingInfo;
      const auto status = info_of<cl_int>(event, &cl_icd_dispatch::clGetEventInfo,
                                          CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (status < 0 && !failure) failure = {label, status};
      const auto queued = info_of<cl_ulong>(event, ask, CL_PROFILING_COMMAND_QUEUED);
      const auto start = info_of<cl_ulong>(event, ask, CL_PROFILING_COMMAND_START);
      const auto end = info_of<cl_ulong>(event, ask, CL_PROFILING_COMMAND_END);
      dispatch_of(event).clReleaseEvent(event);
      const std::uint64_t shift =
          shifts.try_emplace(device, queued_ns - (queued != 0 ? std::min(queued, start) : start))
              .first->second;
      trace.stamps.push_back(start == 0 || end < start ? Stamps()
                                                       : Stamps{start + shift, end + shift});
      trace.labels.push_back(label);
    }
    // A program may make a queue for each call, and each keeps its context alive.
    std::erase_if(queues_, [](const auto& entry) {
      if (info_of<cl_uint>(entry.first, &cl_icd_dispatch::clGetCommandQueueInfo,
                           CL_QUEUE_REFERENCE_COUNT) != 1)
        return false;
      release(entry.first, entry.second);
      return true;
    });
    if (failure) {
      throw CaseError(Status::failed, "on the device, {} failed with OpenCL's error {}",
                      failure->first->name, failure->second);
    }
  }

  void clear() {
    for (const Command& each : std::exchange(commands_, {}))
      dispatch_of(each.event).clReleaseEvent(each.event);
    for (const auto& [queue, seen] : std::exchange(queues_, {})) release(queue, seen);
    devices_.clear();
  }

 private:
  struct Seen {
    cl_command_queue used;  // the twin, or the queue itself
    cl_device_id device;
  };
  struct Command {
    cl_event event;
    cl_device_id device;
    const Label* label;
    std::uint64_t queued_ns;  // by the host's clock
  };

  static void release(cl_command_queue queue, const Seen& seen) {
    const auto release_queue = dispatch_of(queue).clReleaseCommandQueue;
    if (seen.used != queue) release_queue(seen.used);
    release_queue(queue);
  }

  std::map<cl_command_queue, Seen> queues_;
  std::vector<Command> commands_;
  std::vector<void*> devices_;
  std::map<std::string, Label> kernels_;
};

using Table = cl_icd_dispatch;
using Steady = std::chrono::steady_clock;

// A replaced entry gets no pointer of ours, and any thread may call it.
struct TracerState {
  std::recursive_mutex mutex;
  std::map<const Table*, Table> originals;  // kept for good: a call may be under way at the end
  std::vector<std::pair<void**, void*>> replaced;
  TracedQueues queues;
  QueueDelay delay;
  Steady::duration waited{};
  std::thread::id measuring_thread;
  std::atomic<bool> only_waits = false;  // commands go where the program sends them, with no event
};

TracerState& tracer_state() {
  static auto* const only =
      new TracerState;  // never destroyed, as drivers call back during the exit
  return *only;
}

// Set during a call that has been seen already, or that is the tracer's own.
class Unseen {
 public:
  Unseen() : outer_(std::exchange(is_set(), true)) {}
  Unseen(const Unseen&) = delete;
  Unseen& operator=(const Unseen&) = delete;
  ~Unseen() { is_set() = outer_; }
  bool is_outermost() const { return !outer_; }

 private:
  static bool& is_set() {
    thread_local bool set = false;
    return set;
  }
  bool outer_;
};

template <class Function>
auto locked(const Function& function) {
  const std::scoped_lock lock(tracer_state().mutex);
  return function(tracer_state());
}

template <auto Entry>
auto original(void* object) {
  return locked([&](TracerState& own) { return own.originals.at(&dispatch_of(object)).*Entry; });
}

template <class Call>
auto as_wait(bool waits, const Call& call) {
  const auto start = Steady::now();
  const auto result = call();
  locked([&](TracerState& own) {
    if (waits && std::this_thread::get_id() == own.measuring_thread)
      own.waited += Steady::now() - start;
  });
  return result;
}

template <auto Entry, const Label* Name, int Blocks, class Result, class... Arguments>
Result command(cl_command_queue queue, Arguments... given) {
  const auto function = original<Entry>(queue);
  const Unseen unseen;
  if (!unseen.is_outermost()) return function(queue, given...);
  const bool has_markers = original<&Table::clEnqueueBarrierWithWaitList>(queue) != nullptr;
  auto* used = locked([&](TracerState& own) {
    auto* found = own.queues.for_command(queue, has_markers);
    if (has_markers) own.delay.before_command(queue, own.only_waits ? queue : found);
    return found;
  });
  std::tuple arguments{used, given...};
  bool blocks = false;
  if constexpr (Blocks != never_blocks) blocks = std::get<Blocks + 1>(arguments) != CL_FALSE;
  if (tracer_state().only_waits) return as_wait(blocks, [&] { return function(queue, given...); });
  const Table& driver = dispatch_of(queue);
  cl_event turn = nullptr;
  if (used != queue && is_in_order(queue)) {
    constexpr std::size_t count_at = sizeof...(Arguments) - (std::is_pointer_v<Result> ? 3 : 2);
    cl_uint& count = std::get<count_at>(arguments);
    const cl_event*& waits = std::get<count_at + 1>(arguments);
    as_wait(true, [&] {
      driver.clEnqueueMarkerWithWaitList(queue, count, waits, &turn);
      return driver.clFlush(queue);
    });
    if (turn == nullptr) return function(queue, given...);
    count = 1;
    waits = &turn;
  }
  cl_event event = nullptr;
  cl_event* wanted = std::exchange(std::get<cl_event*>(arguments), &event);
  const std::uint64_t queued_ns = steady_ns();
  const Result result = as_wait(blocks, [&] { return std::apply(function, arguments); });
  if (turn != nullptr) driver.clReleaseEvent(turn);
  if (event == nullptr) return result;
  if (used != queue) {
    as_wait(true, [&] {
      driver.clFlush(used);
      return driver.clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr);
    });
  }
  if (wanted != nullptr) driver.clRetainEvent(*wanted = event);
  locked([&](TracerState& own) {
    const Label* label = Name;
    if constexpr ((std::is_same_v<Arguments, cl_kernel> || ...)) {
      Dispatch call{1, 1};
      if constexpr (sizeof...(Arguments) > 4)
        call = groups_of(std::get<2>(arguments), std::get<4>(arguments), std::get<5>(arguments));
      label = &own.queues.label_of(std::get<1>(arguments), call);
    }
    own.queues.add(used, event, *label, queued_ns);
  });
  return result;
}

cl_int barrier(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* wanted) {
  const auto enqueue = original<&Table::clEnqueueBarrierWithWaitList>(queue);
  const Unseen unseen;
  if (!unseen.is_outermost() || is_in_order(queue)) return enqueue(queue, count, waits, wanted);
  auto* used = locked([&](TracerState& own) { return own.queues.for_command(queue, true); });
  cl_event event = nullptr;
  if (const cl_int code = enqueue(queue, count, waits, &event); code != CL_SUCCESS) return code;
  dispatch_of(queue).clFlush(queue);
  if (used != queue) enqueue(used, 1, &event, nullptr);
  if (wanted != nullptr) dispatch_of(queue).clRetainEvent(*wanted = event);
  return dispatch_of(queue).clReleaseEvent(event);
}

cl_int finish_queue(cl_command_queue queue) {
  const Unseen unseen;
  return as_wait(unseen.is_outermost(), [&] { return original<&Table::clFinish>(queue)(queue); });
}

cl_int event_info(cl_event event, cl_event_info which, std::size_t bytes, void* value,
                  std::size_t* written) {
  const cl_int code = original<&Table::clGetEventInfo>(event)(event, which, bytes, value, written);
  if (code == CL_SUCCESS && which == CL_EVENT_COMMAND_QUEUE && value != nullptr) {
    auto& queue = *static_cast<cl_command_queue*>(value);
    queue = locked([&](TracerState& own) { return own.queues.owner_of(queue); });
  }
  return code;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const Unseen unseen;
  return as_wait(unseen.is_outermost(),
                 [&] { return original<&Table::clWaitForEvents>(events[0])(count, events); });
}

class Replacer {
 public:
  Replacer(Table& table, Table& originals) : table_(table), originals_(originals) {}

  template <class Function>
  void replace(Function Table::*entry, std::type_identity_t<Function> function) {
    if (table_.*entry == nullptr) return;
    originals_.*entry = table_.*entry;
    auto** place = reinterpret_cast<void**>(&(table_.*entry));
    tracer_state().replaced.emplace_back(place, *place);
    overwrite_entry(place, reinterpret_cast<void*>(function));
  }

  void replace_all(std::string_view version) {
    replace(&Table::clWaitForEvents, wait_for_events);
    replace(&Table::clFinish, finish_queue);
    replace(&Table::clGetEventInfo, event_info);
    for_each_command(
        version, [&]<auto Entry, const Label * Name, int Blocks>(
                     CommandEntry<Entry, Name, Blocks>) {
          replace(Entry, command<Entry, Name, Blocks>);
        });
    if (version < "OpenCL 1.2") return;
    replace(&Table::clEnqueueBarrierWithWaitList, barrier);
    replace(&Table::clEnqueueBarrier, [](auto queue) { return barrier(queue, 0, {}, {}); });
    replace(&Table::clEnqueueWaitForEvents, [](auto... given) { return barrier(given..., {}); });
  }

 private:
  Table& table_;
  Table& originals_;
};

class DispatchTracer final : public QueueTracer {
 public:
  bool find_new_drivers() override {
    const std::scoped_lock lock(tracer_state().mutex);
    const bool had_none = tracer_state().replaced.empty();
    for (cl_platform_id platform : loaded_platforms()) {
      Table& own = dispatch_of(platform);
      std::array<char, 1024> version{};
      own.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, version.size(), version.data(), nullptr);
      for (Table* table : dispatch_tables(platform)) {
        if (table->clWaitForEvents != wait_for_events)
          Replacer(*table, tracer_state().originals[&own]).replace_all(version.data());
      }
    }
    return had_none && !tracer_state().replaced.empty();
  }

  // Each one's timer is checked once in a process.
  void add_devices(Used& used, const std::function<TimerQuality(Queue&)>& check) override {
    static std::map<void*, Used::value_type> checked;
    for (void* id : devices()) {
      if (!checked.contains(id)) {
        const auto queue = open_known_device(id);
        checked[id] = {queue->device(), check(*queue), [id] { return open_known_device(id); }};
      }
      used.push_back(checked.at(id));
    }
  }

  std::vector<void*> devices() const override {
    return locked([](TracerState& own) { return own.queues.devices(); });
  }

  // One queue may wait for an event of another, so all are flushed before any is waited for.
  void wait() override {
    const Unseen unseen;
    const auto queues = locked([](TracerState& own) { return own.queues.all(); });
    if (queues.size() > 1) {
      for (cl_command_queue queue : queues) dispatch_of(queue).clFlush(queue);
    }
    for (cl_command_queue queue : queues) dispatch_of(queue).clFinish(queue);
  }

  void collect_into(Trace& trace) override {
    const Unseen unseen;
    locked([&](TracerState& own) {
      trace.waited_ns +=
          std::chrono::duration<double, std::nano>(std::exchange(own.waited, {})).count();
      own.queues.move_into(trace);
    });
  }

  void see_commands(bool wanted) override { tracer_state().only_waits = !wanted; }

 private:
  void begin() override {
    locked([](TracerState& own) {
      if (own.measuring_thread != std::thread::id())
        throw Error("another measurement is watching OpenCL in this process");
      own.measuring_thread = std::this_thread::get_id();
    });
    try {
      find_new_drivers();
    } catch (const Error&) {
      end();
      throw;
    }
  }

  // It must not wait: after an exception, a command may wait for a user event that is never set.
  void end() noexcept override {
    locked([](TracerState& own) {
      for (const auto& [entry, function] : std::exchange(own.replaced, {})) {
        if (*entry != function) overwrite_entry(entry, function);
      }
      own.queues.clear();
      own.waited = {};
      own.only_waits = false;
      own.measuring_thread = {};
    });
  }
};

}  // namespace

void delay_other_queues(std::vector<void*> prompt) {
  locked([&](TracerState& own) { own.delay = QueueDelay(std::move(prompt)); });
}

std::unique_ptr<QueueTracer> make_tracer() { return std::make_unique<DispatchTracer>(); }

std::unique_ptr<ProgramTracer> trace_program(const Environment& /*environment*/,
                                             const std::string& /*other_profiler*/) {
  return make_tracer();
}

}  // namespace kerf::opencl
