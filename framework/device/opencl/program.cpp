#include "device/opencl/program.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "device/signature.hpp"

namespace kerf::opencl {
namespace {

Parameter reflect(const cl::Kernel& kernel, cl_uint index) {
  cl_int code = CL_SUCCESS;
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index, &code);
  if (code != CL_SUCCESS) return {};
  const std::string name = trimmed(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
  const std::string type = trimmed(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) return value_parameter(name, type);
  return {
      .known = true,
      .name = name,
      .type = type,
      .kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ArgumentKind::local : ArgumentKind::buffer};
}

Signature reflect(const cl::Kernel& kernel, const cl::Device& device, const std::string& name) {
  Signature signature{.name = name};
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  for (cl_uint index = 0; index < count; ++index) {
    signature.parameters.push_back(reflect(kernel, index));
  }
  signature.max_group_size = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  signature.device_max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  const auto shape = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  std::copy_n(shape.begin(), std::min<std::size_t>(shape.size(), 3),
              signature.max_group_shape.begin());
  const cl_ulong used = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  const cl_ulong size = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  if (used > size) {
    throw CaseError(Status::skipped, "kernel {}: needs {} of local memory, and the device has {}",
                    name, format_bytes(static_cast<double>(used)),
                    format_bytes(static_cast<double>(size)));
  }
  signature.free_local_bytes = size - used;
  return signature;
}

class ClProgram final : public Program {
 public:
  ClProgram(cl::Program handle, cl::Device device)
      : handle_(std::move(handle)), device_(std::move(device)) {}

  std::unique_ptr<Kernel> kernel(const std::string& name) override {
    cl_int code = CL_SUCCESS;
    cl::Kernel made(handle_, name.c_str(), &code);
    if (code == CL_INVALID_KERNEL_NAME) {
      const auto names = split(trimmed(handle_.getInfo<CL_PROGRAM_KERNEL_NAMES>()), ';');
      throw CaseError(Status::failed, "the program has no kernel named '{}'; it has: {}", name,
                      names.empty() ? "none" : join(names, ", "));
    }
    if (code != CL_SUCCESS) fail(code, "making kernel " + name);
    auto known = signatures_.find(name);
    if (known == signatures_.end()) {
      known = signatures_.emplace(name, reflect(made, device_, name)).first;
    }
    return std::make_unique<ClKernel>(std::move(made), known->second);
  }

 private:
  cl::Program handle_;
  cl::Device device_;
  std::map<std::string, Signature> signatures_;
};

// Clang-based compilers name the extension, or say of the type that it "requires" support.
bool blames_fp64(const std::string& log) {
  const auto lines = split(log, '\n');
  return std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    const auto has = [&](const char* part) { return contains_ignoring_case(line, part); };
    return has("error") && (has("fp64") || (has("double") && (has("requires") || has("support"))));
  });
}

}  // namespace

std::unique_ptr<Program> build_program(const cl::Context& context, const cl::Device& device,
                                       const Capabilities& capabilities, const std::string& source,
                                       const std::string& options) {
  cl_int code = CL_SUCCESS;
  cl::Program program(context, source, false, &code);
  check(code, "making a program");
  code = program.build({device}, ("-cl-kernel-arg-info " + options).c_str());
  if (code == CL_SUCCESS) return std::make_unique<ClProgram>(std::move(program), device);
  const std::string log = trimmed(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  if (!capabilities.fp64 && blames_fp64(log)) {
    throw CaseError(Status::skipped, "this device has no fp64");
  }
  throw CaseError(Status::failed, "the kernel build{} failed with {}:\n{}",
                  options.empty() ? "" : fmt::format(" with options '{}'", options),
                  error_name(code), log);
}

}  // namespace kerf::opencl
