#include "device/opencl/queue.hpp"

#include <map>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "device/opencl/program.hpp"
#include "device/signature.hpp"

namespace kerf::opencl {
namespace {

class ClMemory final : public Memory {
 public:
  ClMemory(cl::Buffer whole, std::uint64_t bytes) : whole_(std::move(whole)), bytes_(bytes) {}
  const cl::Buffer& whole() const { return whole_; }

  // OpenCL passes an offset as a sub-buffer. Each is made once, at its first use.
  cl_int set_as_argument(cl::Kernel& kernel, cl_uint index, std::uint64_t offset) {
    if (offset == 0) return kernel.setArg(index, whole_);
    auto tail = tails_.find(offset);
    if (tail == tails_.end()) {
      const cl_buffer_region region{offset, bytes_ - offset};
      cl_int code = CL_SUCCESS;
      cl::Buffer made =
          whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
      if (code != CL_SUCCESS) return code;
      tail = tails_.emplace(offset, std::move(made)).first;
    }
    return kernel.setArg(index, tail->second);
  }

 private:
  cl::Buffer whole_;
  std::uint64_t bytes_;
  std::map<std::uint64_t, cl::Buffer> tails_;
};

ClMemory& memory_at(Address address) { return *static_cast<ClMemory*>(address.memory); }

Capabilities query_capabilities(const cl::Device& device) {
  const std::string extensions = trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>());
  return {.extensions = extensions,
          .fp64 = extensions.find("cl_khr_fp64") != std::string::npos,
          .fp16 = extensions.find("cl_khr_fp16") != std::string::npos,
          .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
          .max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
          .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
          .global_memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
          .timer_resolution_ns = device.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()};
}

cl::NDRange range_of(std::uint32_t dimensions, const std::array<std::size_t, 3>& sizes) {
  if (sizes[0] == 0) return cl::NullRange;
  if (dimensions == 1) return {sizes[0]};
  if (dimensions == 2) return {sizes[0], sizes[1]};
  return {sizes[0], sizes[1], sizes[2]};
}

class ClQueue final : public Queue {
 public:
  ClQueue(const cl::Device& handle, Device device)
      : handle_(handle), device_(std::move(device)), capabilities_(query_capabilities(handle)) {
    cl_int code = CL_SUCCESS;
    context_ = cl::Context(handle, nullptr, nullptr, nullptr, &code);
    check(code, "making a context");
    queue_ = cl::CommandQueue(context_, handle, CL_QUEUE_PROFILING_ENABLE, &code);
    check(code, "making a profiling queue");
  }

  const Device& device() const override { return device_; }
  const Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    cl_int code = CL_SUCCESS;
    cl::Buffer buffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &code);
    check(code, "making a buffer");
    return std::make_unique<ClMemory>(std::move(buffer), bytes);
  }

  std::unique_ptr<Program> build(const std::string& source, const std::string& options) override {
    return build_program(context_, handle_, capabilities_, source, options);
  }

  void fill(Address to, std::uint64_t bytes, std::span<const std::byte> pattern) override {
    cl::Event event;
    // CLHPP takes a pattern's size from its type, which is not known here.
    check(clEnqueueFillBuffer(queue_(), memory_at(to).whole()(), pattern.data(), pattern.size(),
                              to.offset, bytes, 0, nullptr, &event()),
          "a fill");
    keep(std::move(event));
  }

  void write(Address to, std::uint64_t bytes, const void* from) override {
    cl::Event event;
    check(queue_.enqueueWriteBuffer(memory_at(to).whole(), CL_FALSE, to.offset, bytes, from,
                                    nullptr, &event),
          "a write");
    keep(std::move(event));
  }

  void read(Address from, std::uint64_t bytes, void* to) override {
    cl::Event event;
    check(queue_.enqueueReadBuffer(memory_at(from).whole(), CL_FALSE, from.offset, bytes, to,
                                   nullptr, &event),
          "a read");
    keep(std::move(event));
  }

  void copy(Address to, Address from, std::uint64_t bytes) override {
    cl::Event event;
    check(queue_.enqueueCopyBuffer(memory_at(from).whole(), memory_at(to).whole(), from.offset,
                                   to.offset, bytes, nullptr, &event),
          "a copy");
    keep(std::move(event));
  }

  void launch(Kernel& kernel, const Shape& shape, std::span<const Argument> arguments) override {
    cl::Kernel& handle = static_cast<ClKernel&>(kernel).handle();
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      const Argument& argument = arguments[index];
      const cl_int code =
          argument.kind == ArgumentKind::buffer
              ? memory_at(argument.address).set_as_argument(handle, index, argument.address.offset)
              : handle.setArg(index, argument.bytes, argument.value);
      if (code != CL_SUCCESS) refuse(kernel.signature(), index, argument, code);
    }
    cl::Event event;
    const cl_int code =
        queue_.enqueueNDRangeKernel(handle, cl::NullRange, range_of(shape.dimensions, shape.global),
                                    range_of(shape.dimensions, shape.local), nullptr, &event);
    if (code != CL_SUCCESS) {
      check_group_size(kernel.signature(), shape, kernel.signature().max_group_size);
      fail(code, "launching kernel " + kernel.signature().name);
    }
    keep(std::move(event));
  }

  void wait() override { check(queue_.finish(), "waiting for the device"); }

  std::span<const Stamps> collect() override {
    stamps_.clear();
    cl_int failure = CL_COMPLETE;
    std::size_t culprit = 0;
    for (const cl::Event& event : events_) {
      cl_int status = CL_COMPLETE;
      const cl_int code = event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
      if (failure == CL_COMPLETE && (code != CL_SUCCESS || status < 0)) {
        failure = code != CL_SUCCESS ? code : status;
        culprit = stamps_.size() + 1;
      }
      // A driver with no stamps to give leaves zeros, which the sample's check rejects.
      cl_ulong start = 0;
      cl_ulong end = 0;
      event.getProfilingInfo(CL_PROFILING_COMMAND_START, &start);
      event.getProfilingInfo(CL_PROFILING_COMMAND_END, &end);
      stamps_.push_back({start, end});
    }
    events_.clear();
    if (failure != CL_COMPLETE) {
      fail(failure, fmt::format("on the device, command {} of {}", culprit, stamps_.size()));
    }
    return stamps_;
  }

 private:
  // The vector keeps its capacity, so nothing is allocated after the first iteration.
  void keep(cl::Event&& event) {
    events_.push_back(std::move(event));
    if (events_.size() > limits::commands_in_callback) {
      throw CaseError(Status::failed, "one callback issued more than the limit of {} commands",
                      limits::commands_in_callback);
    }
  }

  [[noreturn]] void refuse(const Signature& signature, cl_uint index, const Argument& argument,
                           cl_int code) const {
    const std::string name = name_argument(signature, index);
    if (code == CL_MISALIGNED_SUB_BUFFER_OFFSET) {
      throw CaseError(Status::skipped,
                      "{}: this device needs offsets that are multiples of {} bytes", name,
                      handle_.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
    }
    if (code == CL_INVALID_ARG_SIZE) {
      throw CaseError(Status::failed, "{}: a value of {} has the wrong size", name,
                      counted(argument.bytes, "byte"));
    }
    fail(code, "setting " + name);
  }

  cl::Device handle_;
  Device device_;
  Capabilities capabilities_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::vector<cl::Event> events_;
  std::vector<Stamps> stamps_;
};

}  // namespace

std::unique_ptr<Queue> open_queue(const cl::Device& handle, const Device& device) {
  return std::make_unique<ClQueue>(handle, device);
}

}  // namespace kerf::opencl
