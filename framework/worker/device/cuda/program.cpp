#include "worker/device/cuda/program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::cuda {

CudaProgram::CudaProgram(const Api& api, const CudaCompiler& compiler, int device,
                         const ProgramSource& source)
    : api_(api),
      device_(device),
      compiler_(compiler),
      source_(source),
      image_(compiler.compile(
          source, static_cast<int>(10 * api.attribute(device, DeviceAttribute::capability_major) +
                                   api.attribute(device, DeviceAttribute::capability_minor)))) {
  api.check(api.load_module(&module_, image_.bytes.c_str()), "loading a program");
}

CudaProgram::~CudaProgram() {
  api_.synchronize();
  api_.unload_module(module_);
}

std::optional<double> CudaProgram::compile_ns() const {
  double total = image_.compile_ns;
  for (const auto& entry : instances_) total += entry.second->image_.compile_ns;
  return total;
}

Function& CudaProgram::function(const std::string& name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;
  const CudaEntry* found = nullptr;
  std::vector<std::string> names;
  for (const CudaEntry& entry : image_.kernels) {
    names.push_back(entry.name);
    if (entry.name != name) continue;
    if (found != nullptr) {
      throw CaseError(Status::failed, "the program has two kernels named '{}'; rename one", name);
    }
    found = &entry;
  }
  if (const auto left = image_.left_out.find(name); left != image_.left_out.end())
    compile::not_portable(left->second);
  if (found == nullptr && name.ends_with('>') && source_.instance.empty()) {
    ProgramSource source = source_;
    source.instance = name;
    if (!instances_.contains(name))
      instances_.emplace(name, std::make_unique<CudaProgram>(api_, compiler_, device_, source));
    return instances_.at(name)->function(name);
  }
  if (found == nullptr) refuse_kernel_name(name, names);
  return functions_.emplace(name, reflect(*found)).first->second;
}

Function CudaProgram::reflect(const CudaEntry& entry) const {
  Function function;
  api_.check(api_.find_function(&function.handle, module_, entry.symbol.c_str()),
             "making kernel " + entry.name);
  const auto of_kernel = [&](FunctionAttribute which) {
    int value = 0;
    api_.check(api_.function_attribute(&value, which, function.handle), "asking about a kernel");
    return static_cast<std::uint64_t>(value);
  };
  const auto of_device = [&](DeviceAttribute which) { return api_.attribute(device_, which); };
  const std::uint64_t own_local = of_kernel(FunctionAttribute::shared_bytes);
  const std::uint64_t most_local = std::max(of_device(DeviceAttribute::shared_bytes),
                                            of_device(DeviceAttribute::shared_bytes_on_request));
  function.granted_local_bytes = of_kernel(FunctionAttribute::max_dynamic_shared_bytes);
  function.signature = {.name = entry.name,
                        .parameters = entry.parameters,
                        .max_group_size = of_kernel(FunctionAttribute::max_group_size),
                        .device_max_group_size = of_device(DeviceAttribute::max_group_size),
                        .max_group_shape = {of_device(DeviceAttribute::max_group_x),
                                            of_device(DeviceAttribute::max_group_y),
                                            of_device(DeviceAttribute::max_group_z)},
                        .free_local_bytes = most_local - own_local,
                        .own_local_bytes = own_local,
                        .local_is_unnamed = source_.language == Language::cuda,
                        .resources = {of_kernel(FunctionAttribute::registers),
                                      entry.resources.spill_bytes, entry.resources.private_bytes},
                        .required_group = entry.required_group};
  return function;
}

Blocks to_blocks(const Signature& signature, const DispatchSize& shape,
                 const std::array<unsigned, 3>& most_groups) {
  Blocks blocks;
  std::size_t room = std::min<std::size_t>(256, signature.max_group_size);
  for (std::uint32_t axis = 0; axis < shape.dimensions; ++axis) {
    const std::size_t global = shape.global.at(axis);
    std::size_t size = shape.local.at(axis);
    if (size == 0) {
      size = std::min({room, global, signature.max_group_shape.at(axis)});
      while (global % size != 0) --size;
      room /= size;
    }
    if (global / size > most_groups.at(axis)) {
      throw CaseError(Status::skipped,
                      "kernel {}: {} work-groups in dimension {} are above CUDA's limit of {}",
                      signature.name, global / size, axis, most_groups.at(axis));
    }
    blocks.size.at(axis) = static_cast<unsigned>(size);
    blocks.count.at(axis) = static_cast<unsigned>(global / size);
  }
  return blocks;
}

}  // namespace kerf::cuda
