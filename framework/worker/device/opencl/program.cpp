// OpenCL programs and kernels, with the signatures that the driver reflects.
#include "worker/device/opencl/driver.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <sstream>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "worker/compile/binary_source.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/program_cache.hpp"
#include "worker/compile/reflection.hpp"
#include "worker/device/opencl/build_log.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {
namespace {

// What the first build of a program told. The driver caches the program itself, and then tells
// neither the compile time nor the log. So the first build gets a define that no cache has seen,
// and later builds get the same one, which the driver's cache then knows.
struct FirstBuild {
  std::string option;                // to put before the others; empty where nothing can be kept
  std::optional<double> compile_ns;  // absent if this build is the first
  std::string log;
};

FirstBuild read_first_build(const ProgramCache& cache, const std::string& key) {
  FirstBuild build;
  std::istringstream lines(cache.load(key).value_or(""));
  std::string time;
  if (std::getline(lines, build.option) && std::getline(lines, time)) {
    std::getline(lines, build.log, '\0');
    build.compile_ns = parse_number<double>(time);
    return build;
  }
  // A define that is not kept would make every build a first one.
  cache.store(key, "begun");
  if (!cache.load(key)) return {};
  std::random_device entropy;
  return {fmt::format("-DKERF_BUILD_{:08x}{:08x} ", entropy(), entropy())};
}

Parameter reflect(const cl::Kernel& kernel, cl_uint index) {
  cl_int code = CL_SUCCESS;
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index, &code);
  if (code != CL_SUCCESS) return {};
  const std::string name = trimmed(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
  const std::string type = trimmed(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) return value_parameter(name, type);
  if (type.starts_with("image") && type.ends_with("_t"))
    return {true, name, type, ArgumentKind::image};
  return {.known = true,
          .name = name,
          .type = type,
          .kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ArgumentKind::local : ArgumentKind::buffer,
          .is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT};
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
  signature.own_local_bytes = used;
  signature.required_group = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (cl_ulong bytes = 0;
      kernel.getWorkGroupInfo(device, CL_KERNEL_PRIVATE_MEM_SIZE, &bytes) == CL_SUCCESS) {
    signature.resources.private_bytes = bytes;
  }
  constexpr cl_kernel_work_group_info intel_spill_bytes = 0x4109;
  cl_ulong spilt = 0;
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_intel_required_subgroup_size") !=
          std::string::npos &&
      kernel.getWorkGroupInfo(device, intel_spill_bytes, &spilt) == CL_SUCCESS) {
    signature.resources.spill_bytes = spilt;
  }
  return signature;
}

class ClProgram final : public Program {
 public:
  ClProgram(cl::Program handle, cl::Device device, const FirstBuild& first)
      : handle_(std::move(handle)),
        device_(std::move(device)),
        compile_ns_(first.compile_ns),
        resources_(compile::read_ptxas_log(first.log)) {}

  std::optional<double> compile_ns() const override { return compile_ns_; }

  // Other drivers' binaries are no text, and PoCL would compile anew to make one.
  std::string assembly(const std::string& /*kernel*/) const override {
    if (device_.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") == std::string::npos)
      return {};
    const auto binaries = handle_.getInfo<CL_PROGRAM_BINARIES>();
    return binaries.empty() ? "" : trimmed(std::string(binaries[0].begin(), binaries[0].end()));
  }

  std::unique_ptr<Kernel> kernel(const std::string& name) override {
    cl_int code = CL_SUCCESS;
    cl::Kernel made(handle_, name.c_str(), &code);
    if (code == CL_INVALID_KERNEL_NAME) {
      refuse_kernel_name(name, split(trimmed(handle_.getInfo<CL_PROGRAM_KERNEL_NAMES>()), ';'));
    }
    if (code != CL_SUCCESS) fail(code, "making kernel " + name);
    auto known = signatures_.find(name);
    if (known == signatures_.end()) {
      known = signatures_.emplace(name, reflect(made, device_, name)).first;
      if (resources_.contains(name)) known->second.resources = resources_.at(name);
    }
    return std::make_unique<ClKernel>(std::move(made), known->second);
  }

 private:
  cl::Program handle_;
  cl::Device device_;
  std::optional<double> compile_ns_;
  std::map<std::string, Resources> resources_;
  std::map<std::string, Signature> signatures_;
};

struct Build {
  cl::Program program;
  cl_int code = CL_SUCCESS;
  std::chrono::duration<double, std::nano> took{};
  std::string log;
};

Build attempt(const cl::Context& context, const cl::Device& handle, const std::string& text,
              const std::string& options) {
  const auto start = std::chrono::steady_clock::now();
  Build build;
  build.program = cl::Program(context, text, false, &build.code);
  check(build.code, "making a program");
  build.code = build.program.build({handle}, options.c_str());
  build.took = std::chrono::steady_clock::now() - start;
  build.log = trimmed(build.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(handle));
  return build;
}

std::string full_options(const Queue& queue, const ProgramSource& source) {
  std::string options;
  if (queue.capabilities().extensions.find("cl_nv_compiler_options") != std::string::npos) {
    options += "-cl-nv-verbose -DKERF_NVIDIA_OPENCL=1 ";
  }
  // A driver's cache can miss an edited header, but it cannot miss a new option.
  if (const compile::SourceHash hash = compile::hash_source(source); hash.reads_disk) {
    options += fmt::format("-DKERF_SOURCE_HASH=0x{} ", hash.digits);
  }
  return options + source.options;
}

}  // namespace

std::unique_ptr<Program> build_program(const cl::Context& context, const cl::Device& handle,
                                       const Queue& queue, const ProgramSource& source) {
  if (const auto binary = compile::binary_in(source.text, queue.device().reported_name)) {
    cl_int code = CL_SUCCESS;
    cl::Program program(context, {handle}, {{binary->begin(), binary->end()}}, nullptr, &code);
    if (code == CL_SUCCESS) code = program.build({handle}, source.options.c_str());
    if (code != CL_SUCCESS)
      throw CaseError(Status::skipped, "this driver refuses its binary with {}", error_name(code));
    return std::make_unique<ClProgram>(std::move(program), handle, FirstBuild());
  }
  const std::string text = compile::with_embedded_headers(source);
  const std::string options = full_options(queue, source);
  const Device& device = queue.device();
  const ProgramCache cache(current_environment());
  const std::string key = join({"opencl notes 1", device.reported_name, device.driver_name,
                                device.driver_version, options, text},
                               "\n");
  FirstBuild first = read_first_build(cache, key);

  Build build = attempt(context, handle, text, "-cl-kernel-arg-info " + first.option + options);
  // With that option, NVIDIA's compiler fails on a kernel that has no parameter.
  if (build.code != CL_SUCCESS && device.id.driver_family == nvidia_family) {
    build = attempt(context, handle, text, first.option + options);
  }
  auto& [program, code, took, log] = build;
  if (code == CL_SUCCESS) {
    if (!first.compile_ns) first.log = log;
    if (!first.compile_ns && !first.option.empty()) {
      first.compile_ns = took.count();
      cache.store(key, fmt::format("{}\n{}\n{}", first.option, took.count(), log));
    }
    return std::make_unique<ClProgram>(std::move(program), handle, first);
  }
  if (const auto feature = missing_feature(log, text, queue.capabilities()))
    throw CaseError(Status::skipped, "this device has no {}", *feature);
  throw CaseError(Status::failed, "the kernel build{} failed with {}:\n{}",
                  source.options.empty() ? "" : fmt::format(" with options '{}'", source.options),
                  error_name(code), log);
}

}  // namespace kerf::opencl
