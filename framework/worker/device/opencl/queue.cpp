// An OpenCL context with one in-order, profiling command queue, and its memory.
#include <array>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/device/opencl/driver.hpp"
#include "worker/device/opencl/timeline.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {
namespace {

class ClBuffer final : public Memory {
 public:
  ClBuffer(const cl::Context& context, std::uint64_t bytes) : bytes_(bytes) {
    cl_int code = CL_SUCCESS;
    whole_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &code);
    check(code, "making a buffer");
  }

  const cl::Buffer& whole() const { return whole_; }

  // OpenCL passes an offset as a sub-buffer. Each is made once, at its first use. Null, with the
  // reason in `code`, if the driver refuses.
  cl_mem from(std::uint64_t offset, cl_int& code) { return part(offset, bytes_ - offset, code); }
  cl_mem part(std::uint64_t offset, std::uint64_t bytes, cl_int& code) {
    if (bytes == bytes_) return whole_();
    auto known = parts_.find({offset, bytes});
    if (known == parts_.end()) {
      const cl_buffer_region region{offset, bytes};
      cl::Buffer made =
          whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
      if (code != CL_SUCCESS) return nullptr;
      known = parts_.emplace(std::pair(offset, bytes), std::move(made)).first;
    }
    return known->second();
  }

 private:
  cl::Buffer whole_;
  std::uint64_t bytes_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, cl::Buffer> parts_;
};

class ClImage final : public Memory {
 public:
  ClImage(const cl::Context& context, const ImageLayout& layout) : extent_(layout.extent) {
    constexpr std::array<cl_channel_order, 3> orders{CL_R, CL_RG, CL_RGBA};
    constexpr std::array<cl_channel_type, channel_bytes.size()> types{
        CL_FLOAT,        CL_HALF_FLOAT,    CL_SIGNED_INT8,    CL_SIGNED_INT16,
        CL_SIGNED_INT32, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32,
        CL_SNORM_INT8,   CL_SNORM_INT16,   CL_UNORM_INT8,     CL_UNORM_INT16};
    constexpr std::array<cl_mem_object_type, 3> kinds{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                      CL_MEM_OBJECT_IMAGE3D};
    const cl_image_format format{orders.at(layout.channels / 2),
                                 types.at(static_cast<std::size_t>(layout.type))};
    cl_image_desc description{};
    description.image_type = kinds.at(layout.dimensions - 1);
    description.image_width = extent_[0];
    description.image_height = extent_[1];
    description.image_depth = extent_[2];
    cl_int code = CL_SUCCESS;
    handle_ = clCreateImage(context(), CL_MEM_READ_WRITE, &format, &description, nullptr, &code);
    if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_SIZE) {
      throw CaseError(Status::skipped, "this device has no image of that {}",
                      code == CL_INVALID_IMAGE_SIZE ? "size" : "format");
    }
    check(code, "making an image");
  }

  cl_mem handle() const { return handle_(); }
  const std::size_t* extent() const { return extent_.data(); }

 private:
  cl::Memory handle_;
  std::array<std::size_t, 3> extent_;
};

cl::Sampler make_sampler(const cl::Context& context, const SamplerMode& mode) {
  constexpr std::array<cl_addressing_mode, 5> edges{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                    CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                                    CL_ADDRESS_NONE};
  cl_int code = CL_SUCCESS;
  cl::Sampler sampler(context, mode.normalized ? CL_TRUE : CL_FALSE,
                      edges.at(static_cast<std::size_t>(mode.edge)),
                      mode.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
  check(code, "making a sampler");
  return sampler;
}

ClBuffer& buffer_at(Address address) { return *static_cast<ClBuffer*>(address.memory); }

cl::Context make_context(const cl::Device& device) {
  cl_int code = CL_SUCCESS;
  cl::Context context(device, nullptr, nullptr, nullptr, &code);
  check(code, "making a context");
  return context;
}

Capabilities query_capabilities(const cl::Device& device) {
  const std::string extensions = trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>());
  return {.extensions = extensions,
          .fp64 = extensions.find("cl_khr_fp64") != std::string::npos,
          .fp16 = extensions.find("cl_khr_fp16") != std::string::npos,
          .images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE,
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
      : handle_(handle),
        device_(std::move(device)),
        capabilities_(query_capabilities(handle)),
        context_(make_context(handle)),
        timeline_(context_, handle),
        queue_(timeline_.queue()) {}

  const Device& device() const override { return device_; }
  const Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return std::make_unique<ClBuffer>(context_, bytes);
  }

  std::unique_ptr<Memory> allocate_image(const ImageLayout& layout) override {
    if (!capabilities_.images) throw CaseError(Status::skipped, "this device has no images");
    return std::make_unique<ClImage>(context_, layout);
  }

  std::unique_ptr<Program> build(const ProgramSource& source) override {
    return build_program(context_, handle_, *this, source);
  }

  void fill(Address to, std::uint64_t bytes, std::span<const std::byte> pattern) override {
    cl::Event event;
    // CLHPP takes a pattern's size from its type, which is not known here.
    check(clEnqueueFillBuffer(queue_(), buffer_at(to).whole()(), pattern.data(), pattern.size(),
                              to.offset, bytes, 0, nullptr, &event()),
          "a fill");
    timeline_.keep(std::move(event));
  }

  void write(Address to, std::uint64_t bytes, const void* from) override {
    cl::Event event;
    check(queue_.enqueueWriteBuffer(buffer_at(to).whole(), CL_FALSE, to.offset, bytes, from,
                                    nullptr, &event),
          "a write");
    timeline_.keep(std::move(event));
  }

  void read(Address from, std::uint64_t bytes, void* to) override {
    cl::Event event;
    check(queue_.enqueueReadBuffer(buffer_at(from).whole(), CL_FALSE, from.offset, bytes, to,
                                   nullptr, &event),
          "a read");
    timeline_.keep(std::move(event));
  }

  void copy(Address to, Address from, std::uint64_t bytes) override {
    cl::Event event;
    check(queue_.enqueueCopyBuffer(buffer_at(from).whole(), buffer_at(to).whole(), from.offset,
                                   to.offset, bytes, nullptr, &event),
          "a copy");
    timeline_.keep(std::move(event));
  }

  void enqueue_kernel(Kernel& kernel, const DispatchSize& shape,
                      std::span<const Argument> arguments) override {
    cl::Kernel& handle = static_cast<ClKernel&>(kernel).handle();
    for (cl_uint index = 0; index < arguments.size(); ++index) {
      const Argument& argument = arguments[index];
      const cl_int code =
          set_argument(handle, index, kernel.signature().parameters[index], argument);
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
    timeline_.keep(std::move(event));
  }

  void write_image(Memory& to, const void* from) override {
    const auto& image = static_cast<ClImage&>(to);
    cl::Event event;
    check(clEnqueueWriteImage(queue_(), image.handle(), CL_FALSE, origin.data(), image.extent(), 0,
                              0, from, 0, nullptr, &event()),
          "a write to an image");
    timeline_.keep(std::move(event));
  }

  void read_image(Memory& from, void* to) override {
    const auto& image = static_cast<ClImage&>(from);
    cl::Event event;
    check(clEnqueueReadImage(queue_(), image.handle(), CL_FALSE, origin.data(), image.extent(), 0,
                             0, to, 0, nullptr, &event()),
          "a read from an image");
    timeline_.keep(std::move(event));
  }

  NativeHandles native_handles() override {
    if (!empty_) {
      bracket_program_ = build({"kernel void bracket(void) {}"});
      empty_ = bracket_program_->kernel("bracket");
      timeline_.prepare_brackets();
    }
    return {.context = context_(), .queue = queue_(), .device = handle_()};
  }

  void* native_memory(Address address) override {
    cl_int code = CL_SUCCESS;
    cl_mem memory = buffer_at(address).from(address.offset, code);
    check(code, "making a sub-buffer");
    return memory;
  }

  void begin_bracket() override { timeline_.begin_bracket(empty_kernel()); }
  void end_bracket() override { timeline_.end_bracket(empty_kernel()); }
  bool adopt(void* start, void* /*end*/) override {
    return timeline_.adopt(static_cast<cl_event>(start));
  }

  void hold(std::chrono::nanoseconds limit) override { timeline_.hold(limit); }
  bool take_hold_timeout() override { return timeline_.take_hold_timeout(); }
  void wait() override { timeline_.wait(); }
  std::span<const Stamps> collect() override { return timeline_.collect(); }

  Tracer& tracer() override { return *tracer_; }

  std::string why_for_another_device() override {
    const std::vector<void*> used = tracer_->devices();
    if (!used.empty() && std::ranges::count(used, static_cast<void*>(handle_())) == 0)
      return "its commands run on another device; make its buffers and kernels for `state.queue`";
    return used.empty() ? other_backend_in_use() : "";
  }

 private:
  static constexpr std::array<std::size_t, 3> origin{};

  cl_kernel empty_kernel() {
    native_handles();
    return static_cast<ClKernel&>(*empty_).handle()();
  }

  cl_int set_argument(cl::Kernel& kernel, cl_uint index, const Parameter& parameter,
                      const Argument& argument) {
    if (argument.kind == ArgumentKind::value || argument.kind == ArgumentKind::local) {
      return kernel.setArg(index, argument.bytes, argument.value);
    }
    if (argument.kind == ArgumentKind::sampler) {
      cl::Sampler& sampler = samplers_[argument.sampler];
      if (sampler() == nullptr) sampler = make_sampler(context_, argument.sampler);
      return kernel.setArg(index, sampler);
    }
    cl_int code = CL_SUCCESS;
    const Address address = argument.address;
    // `constant` memory is small and cannot be written, so it goes without its guard zone.
    cl_mem memory =
        argument.kind == ArgumentKind::image ? static_cast<ClImage*>(address.memory)->handle()
        : parameter.is_constant ? buffer_at(address).part(address.offset, argument.bytes, code)
                                : buffer_at(address).from(address.offset, code);
    return code != CL_SUCCESS ? code : kernel.setArg(index, sizeof(cl_mem), &memory);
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
  std::map<SamplerMode, cl::Sampler> samplers_;
  std::unique_ptr<Program> bracket_program_;
  std::unique_ptr<Kernel> empty_;
  Timeline timeline_;
  const cl::CommandQueue& queue_;
  std::unique_ptr<QueueTracer> tracer_ = make_tracer();
};

}  // namespace

std::unique_ptr<Queue> open_queue(const cl::Device& handle, const Device& device) {
  return std::make_unique<ClQueue>(handle, device);
}

}  // namespace kerf::opencl
