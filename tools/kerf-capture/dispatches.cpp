// Counts and times every dispatch, and records those that were asked for.

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/quantity.hpp"
#include "base/system/memory.hpp"
#include "objects.hpp"
#include "sources/suite/parse/limits.hpp"
#include "store.hpp"
#include "worker/compile/binary_source.hpp"

namespace kerf::capture {
namespace {

using Kind = Argument::Kind;

template <class Value>
Value of_memory(cl_mem memory, cl_mem_info what) {
  return info<Value>(next.clGetMemObjectInfo, memory, what);
}

void describe_image(cl_mem image, Argument& argument) {
  static const std::map<cl_channel_type, std::pair<const char*, bool>> types{
      {CL_FLOAT, {"float32", false}},         {CL_HALF_FLOAT, {"float16", false}},
      {CL_SIGNED_INT8, {"int8", false}},      {CL_SIGNED_INT16, {"int16", false}},
      {CL_SIGNED_INT32, {"int32", false}},    {CL_UNSIGNED_INT8, {"uint8", false}},
      {CL_UNSIGNED_INT16, {"uint16", false}}, {CL_UNSIGNED_INT32, {"uint32", false}},
      {CL_SNORM_INT8, {"int8", true}},        {CL_SNORM_INT16, {"int16", true}},
      {CL_UNORM_INT8, {"uint8", true}},       {CL_UNORM_INT16, {"uint16", true}}};
  static const std::map<cl_channel_order, std::size_t> channels{
      {CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}};
  const auto format = info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  if (!types.contains(format.image_channel_data_type) ||
      !channels.contains(format.image_channel_order))
    throw Error("it takes an image whose format is not R, RG or RGBA with whole channels");
  std::tie(argument.type, argument.is_normalized) = types.at(format.image_channel_data_type);
  argument.bytes = info<std::size_t>(next.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
  for (const cl_image_info which : {CL_IMAGE_DEPTH, CL_IMAGE_HEIGHT, CL_IMAGE_WIDTH}) {
    const auto side = info<std::size_t>(next.clGetImageInfo, image, which);
    if (side > 0) argument.sides.push_back(side);
    argument.bytes *= std::max<std::size_t>(side, 1);
  }
  const auto type = of_memory<cl_mem_object_type>(image, CL_MEM_TYPE);
  const std::ptrdiff_t dimensions = type == CL_MEM_OBJECT_IMAGE3D   ? 3
                                    : type == CL_MEM_OBJECT_IMAGE2D ? 2
                                                                    : 1;
  argument.sides.erase(argument.sides.begin(), argument.sides.end() - dimensions);
  argument.sides.push_back(channels.at(format.image_channel_order));
}

void describe_sampler(cl_sampler sampler, Argument& argument) {
  constexpr std::array edges{"none", "clamp", "border", "repeat", "mirror"};
  const auto ask = [&](cl_sampler_info what) {
    return info<cl_uint>(next.clGetSamplerInfo, sampler, what);
  };
  argument.kind = Kind::sampler;
  argument.edge = edges.at(ask(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE);
  argument.is_linear = ask(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR;
  argument.is_normalized = ask(CL_SAMPLER_NORMALIZED_COORDS) != 0;
}

// Through a buffer of its own, as the host may have no right to read the program's.
std::string contents_of(cl_command_queue queue, cl_mem memory, std::size_t start,
                        const Argument& argument) {
  cl_int code = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(next.clReleaseMemObject)> copy(
      next.clCreateBuffer(of_memory<cl_context>(memory, CL_MEM_CONTEXT), CL_MEM_READ_WRITE,
                          argument.bytes, nullptr, &code),
      next.clReleaseMemObject);
  check(code, "making room for a copy of an array");
  if (argument.kind == Kind::image) {
    const std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> region{1, 1, 1};
    std::reverse_copy(argument.sides.begin(), argument.sides.end() - 1, region.begin());
    code = next.clEnqueueCopyImageToBuffer(queue, memory, copy.get(), origin.data(), region.data(),
                                           0, 0, nullptr, nullptr);
  } else {
    code = next.clEnqueueCopyBuffer(queue, memory, copy.get(), start, 0, argument.bytes, 0, nullptr,
                                    nullptr);
  }
  check(code, "copying an array");
  check(next.clFinish(queue), "waiting for a copy of an array");
  std::string bytes = zero_bytes(argument.bytes);
  check(next.clEnqueueReadBuffer(queue, copy.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                 nullptr, nullptr),
        "reading an array");
  return bytes;
}

// The arguments of one dispatch, with their arrays as they are before it and after it.
// Both throw Error with the reason why the dispatch cannot be replayed.
class Snapshot {
 public:
  Snapshot(cl_kernel kernel, const KernelState& state)
      : arguments(info<cl_uint>(next.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS)),
        places_(arguments.size()) {
    if (state.reaches_shared_memory ||
        std::ranges::any_of(state.arguments, &SetArgument::is_shared_memory))
      throw Error("it uses shared virtual memory");
    for (cl_uint at = 0; at < arguments.size(); ++at) {
      if (at >= state.arguments.size() || !state.arguments[at].is_set)
        throw Error("its argument {} was set through an extension, as unified memory is", at);
      const SetArgument& set = state.arguments[at];
      const auto space =
          info<cl_uint>(next.clGetKernelArgInfo, kernel, at, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
      Argument& argument = arguments[at] = {
          .kind = set.value.empty() ? Kind::nothing : Kind::value,
          .name = info<std::string>(next.clGetKernelArgInfo, kernel, at, CL_KERNEL_ARG_NAME),
          .type = info<std::string>(next.clGetKernelArgInfo, kernel, at, CL_KERNEL_ARG_TYPE_NAME),
          .is_pointer =
              space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT,
          .bytes = set.bytes,
          .value = {set.value.begin(), set.value.end()}};
      if (set.memory != nullptr) describe_memory(at, set.memory);
      if (set.sampler != nullptr) describe_sampler(set.sampler, argument);
    }
    join_overlaps();
  }

  // The queue must be idle. `contents` is Argument::before or Argument::after.
  void read(cl_command_queue queue, Store& store, std::string Argument::*contents) {
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const auto [memory, start] = places_[at];
      if (memory == nullptr || arguments[at].within >= 0) continue;
      if (arguments[at].bytes + header_bytes > suite::most_data_bytes)
        throw Error("an array is above the limit of {} for a file",
                    format_bytes(suite::most_data_bytes));
      arguments[at].*contents = store.keep_data(contents_of(queue, memory, start, arguments[at]));
    }
  }

  std::vector<Argument> arguments;

 private:
  void describe_memory(std::size_t position, cl_mem memory) {
    Argument& argument = arguments[position];
    const auto type = of_memory<cl_mem_object_type>(memory, CL_MEM_TYPE);
    auto* const parent = of_memory<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    if (type == CL_MEM_OBJECT_BUFFER) {
      argument.kind = Kind::buffer;
      argument.bytes = of_memory<std::size_t>(memory, CL_MEM_SIZE);
      places_[position] = {parent != nullptr ? parent : memory,
                           of_memory<std::size_t>(memory, CL_MEM_OFFSET)};
      return;
    }
    if (parent != nullptr || (type != CL_MEM_OBJECT_IMAGE1D && type != CL_MEM_OBJECT_IMAGE2D &&
                              type != CL_MEM_OBJECT_IMAGE3D))
      throw Error("it takes a pipe, an array of images, or an image that lies in a buffer");
    argument.kind = Kind::image;
    describe_image(memory, argument);
    places_[position] = {memory, 0};
  }

  // The one that begins first grows to hold the others.
  void join_overlaps() {
    std::vector<std::size_t> order(arguments.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t position) { return places_[position]; });
    std::optional<std::size_t> first;
    for (const std::size_t position : order) {
      const auto [memory, start] = places_[position];
      if (memory == nullptr) continue;
      if (!first || places_[*first].first != memory ||
          start >= places_[*first].second + arguments[*first].bytes) {
        first = position;
        continue;
      }
      Argument& view = arguments[position];
      view.within = static_cast<int>(*first);
      view.offset = start - places_[*first].second;
      arguments[*first].bytes = std::max(arguments[*first].bytes, view.offset + view.bytes);
    }
  }

  // For each argument, the whole buffer or the image that it lies in, and where.
  std::vector<std::pair<cl_mem, std::size_t>> places_;
};

void add_time(cl_event event, cl_int status, void* shared) {
  const auto [start, end] = stamps_of(event);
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
class DispatchRecord {
 public:
  DispatchRecord(Store& store, cl_command_queue queue, cl_kernel kernel, Configuration grid)
      : store_(store), queue_(queue), kernel_(kernel), configuration_(std::move(grid)) {}

  void before(cl_uint wait_count, const cl_event* waits) {
    attempt([&] {
      identify();
      if (counters_ == nullptr || !is_due()) return;
      if (!objects()->open_user_events.empty())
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
    } catch (const std::exception& error) {
      snapshot_.reset();  // the folder is gone or full, and the program must go on
      Totals& totals = store_.totals();
      if (totals.lost++ == 0)
        std::string_view(error.what()).copy(totals.cause.data(), totals.cause.size() - 1);
    }
  }

  void identify() {
    state_ = objects()->kernels[kernel_];
    program_ = info<cl_program>(next.clGetKernelInfo, kernel_, CL_KERNEL_PROGRAM);
    device_ = info<cl_device_id>(next.clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    code_ = objects()->programs[program_];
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
    std::tie(counters_, is_wanted_) =
        store_.configuration(configuration_.key, [&] { return describe(); });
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
  DispatchRecord record(store, queue, kernel, std::move(grid));
  record.before(wait_count, waits);
  cl_event event = nullptr;
  const cl_int code = enqueue(&event);
  record.after(code, event);
  if (code == CL_SUCCESS && wanted != nullptr) *wanted = event;
  if (code == CL_SUCCESS && wanted == nullptr) next.clReleaseEvent(event);
  return code;
}

}  // namespace kerf::capture
