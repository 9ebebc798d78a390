#include "dispatches.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "snapshot.hpp"
#include "worker/compile/binary_source.hpp"

namespace kerf::capture {
namespace {

void add_time(cl_event event, cl_int status, void* shared) {
  const auto stamp = [&](cl_profiling_info which) {
    return info<cl_ulong>(next.clGetEventProfilingInfo, event, which);
  };
  const cl_ulong start = stamp(CL_PROFILING_COMMAND_START);
  const cl_ulong end = stamp(CL_PROFILING_COMMAND_END);
  if (status != CL_COMPLETE || start == 0 || end < start) return;
  Counters& counters = *static_cast<Counters*>(shared);
  counters.latest_ns.at(counters.timed++ % counters.latest_ns.size()) = end - start;
}

std::string binary_for(cl_program program, cl_device_id device) {
  const auto count = info<cl_uint>(next.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  const auto ask = [&](cl_program_info what, auto& values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
    check(next.clGetProgramInfo(program, what, count * sizeof values[0],
                                static_cast<void*>(values.data()), nullptr),
          "asking for its program's binary");
  };
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  ask(CL_PROGRAM_DEVICES, devices);
  ask(CL_PROGRAM_BINARY_SIZES, sizes);
  std::vector<std::string> binaries;
  std::vector<char*> places;
  for (const std::size_t size : sizes) binaries.emplace_back(size, '\0');
  for (std::string& binary : binaries) places.push_back(binary.data());
  ask(CL_PROGRAM_BINARIES, places);
  return binaries.at(std::ranges::find(devices, device) - devices.begin());
}

// One call of clEnqueueNDRangeKernel. A step that fails ends the record, and not the dispatch.
class Watch {
 public:
  Watch(Store& store, cl_command_queue queue, cl_kernel kernel, Configuration grid)
      : store_(store), queue_(queue), kernel_(kernel), configuration_(std::move(grid)) {}

  void before(cl_uint wait_count, const cl_event* waits) {
    attempt([&] {
      identify();
      if (counters_ == nullptr || !is_due()) return;
      if (objects().has_open_user_event())
        throw Error("the program had a user event open, so kerf could not wait for the launch");
      std::uint64_t taken = taken_;
      if (!counters_->taken.compare_exchange_strong(taken, taken + 1)) return;
      snapshot_.emplace(kernel_, state_);
      if (++store_.totals().dispatches > most_dispatches)
        throw Error("it comes after the limit of {} recorded launches", most_dispatches);
      keep_program();
      if (wait_count > 0) check(next.clWaitForEvents(wait_count, waits), "waiting for its events");
      read(&Argument::before);
    });
  }

  void after(cl_int code, cl_event event) {
    if (counters_ == nullptr) return;
    if (code != CL_SUCCESS) --counters_->dispatches;
    if (snapshot_) {
      attempt([&] {
        if (code != CL_SUCCESS) --counters_->taken;
        check(code, "the program's own launch");
        read(&Argument::after);
      });
      if (code == CL_SUCCESS) add_time(event, CL_COMPLETE, counters_);
    } else if (code == CL_SUCCESS) {
      next.clSetEventCallback(event, CL_COMPLETE, add_time, counters_);
    }
  }

 private:
  void attempt(const std::function<void()>& step) noexcept {
    try {
      try {
        step();
      } catch (const std::exception& error) {
        if (snapshot_) std::filesystem::remove(dispatch_file());
        snapshot_.reset();
        describe();
        configuration_.refusal = error.what();
        write_record(store_.folder() / (configuration_.key + ".configuration"), configuration_);
      }
    } catch (const std::exception&) {
      snapshot_.reset();  // the folder is gone or full, and the program must go on
    }
  }

  void identify() {
    state_ = objects().state_of(kernel_);
    program_ = info<cl_program>(next.clGetKernelInfo, kernel_, CL_KERNEL_PROGRAM);
    device_ = info<cl_device_id>(next.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    code_ = objects().code_of(program_);
    configuration_.kernel =
        info<std::string>(next.clGetKernelInfo, kernel_, CL_KERNEL_FUNCTION_NAME);
    configuration_.device = info<std::string>(next.clGetDeviceInfo, device_, CL_DEVICE_NAME);
    std::vector<std::size_t> sizes;
    std::string scalars = "scalars";
    for (const SetArgument& each : state_.arguments) {
      sizes.push_back(each.memory == nullptr
                          ? each.bytes
                          : info<std::size_t>(next.clGetMemObjectInfo, each.memory, CL_MEM_SIZE));
      if (each.memory == nullptr) scalars += each.value;
    }
    const std::hash<std::string> hash;
    configuration_.key = fmt::format(
        "{:016x}",
        hash(fmt::format("{} {} {} {} {} {} {}", configuration_.kernel, configuration_.device,
                         code_ ? code_->hash : std::hash<void*>()(program_), configuration_.offset,
                         configuration_.global, configuration_.local, sizes)));
    const Store::Known known = store_.configuration(configuration_.key, [&] { return describe(); });
    counters_ = known.counters;
    is_wanted_ = known.is_wanted;
    if (counters_ == nullptr) return;
    number_ = ++counters_->dispatches;
    std::uint64_t first = 0;
    if (!counters_->first_scalars.compare_exchange_strong(first, hash(scalars)) &&
        first != hash(scalars))
      counters_->scalars_vary = 1;
  }

  const Configuration& describe() {
    configuration_.device_macros.clear();
    for (const std::string& name :
         split(info<std::string>(next.clGetDeviceInfo, device_, CL_DEVICE_EXTENSIONS), ' ')) {
      if (!name.empty()) configuration_.device_macros += fmt::format("-D{} ", name);
    }
    configuration_.program =
        (code_ ? fmt::format("{:016x}", code_->hash) : configuration_.key) + ".cl";
    configuration_.options = code_ ? code_->options : "";
    return configuration_;
  }

  bool is_due() {
    const std::vector<std::uint64_t>& wanted = store_.request().dispatches;
    taken_ = counters_->taken;
    return is_wanted_ && taken_ < wanted.size() && number_ >= wanted[taken_];
  }

  void keep_program() {
    const Path file = store_.folder() / describe().program;
    if (exists(file)) return;
    replace_file(
        file, code_ ? code_->text
                    : compile::binary_source(configuration_.device, binary_for(program_, device_)));
  }

  Path dispatch_file() const {
    return store_.folder() / fmt::format("{}-{}.dispatch", configuration_.key, number_);
  }

  // The record is written before the dispatch too, since that may be what crashes.
  void read(std::string Argument::*contents) {
    check(next.clFinish(queue_), "waiting for the queue");
    snapshot_->read(queue_, store_, contents);
    write_record(dispatch_file(), Dispatch{configuration_.key, number_,
                                           contents == &Argument::after, snapshot_->arguments});
  }

  Store& store_;
  cl_command_queue queue_;
  cl_kernel kernel_;
  Configuration configuration_;
  KernelState state_;
  cl_program program_ = nullptr;
  cl_device_id device_ = nullptr;
  std::shared_ptr<const Code> code_;
  Counters* counters_ = nullptr;
  bool is_wanted_ = false;
  std::uint64_t number_ = 0;
  std::uint64_t taken_ = 0;
  std::optional<Snapshot> snapshot_;
};

}  // namespace

cl_int watch_dispatch(Store& store, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint wait_count, const cl_event* waits,
                      cl_event* wanted) noexcept {
  const auto enqueue = [&](cl_event* event) {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                       waits, event);
  };
  const auto sizes = [&](const std::size_t* given) {
    return given == nullptr ? std::vector<std::size_t>() : std::vector(given, given + dimensions);
  };
  if (queue == nullptr || kernel == nullptr || global == nullptr || dimensions < 1 ||
      dimensions > 3 || std::count(global, global + dimensions, 0) > 0)
    return enqueue(wanted);
  Configuration grid{.offset = sizes(offset), .global = sizes(global), .local = sizes(local)};
  if (std::ranges::count(grid.offset, 0) == std::ssize(grid.offset)) grid.offset.clear();
  Watch watch(store, queue, kernel, std::move(grid));
  watch.before(wait_count, waits);
  cl_event event = nullptr;
  const cl_int code = enqueue(&event);
  watch.after(code, event);
  if (code == CL_SUCCESS && wanted != nullptr) *wanted = event;
  if (code == CL_SUCCESS && wanted == nullptr) next.clReleaseEvent(event);
  return code;
}

}  // namespace kerf::capture
