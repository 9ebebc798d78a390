#include "worker/device/vulkan/program.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/text.hpp"

namespace kerf::vulkan {
namespace {

using Kind = ShaderBinding::Kind;

constexpr const char* statistics_extension = "VK_KHR_pipeline_executable_properties";

Parameter member_parameter(const ShaderMember& member) {
  Parameter parameter{true, member.name, member.type};
  // The host has a vector of three as one of four.
  const bool is_triple = member.type.ends_with("vec3");
  parameter.bytes = is_triple ? member.bytes / 3 * 4 : member.bytes;
  // A half may come as the bits of one, in an integer.
  if (member.fields.size() == 1 && member.type != "float16_t")
    parameter.number = member.fields[0].kind == 'f' ? NumberKind::real : NumberKind::integer;
  return parameter;
}

std::vector<Parameter> parameters_of(const Shader& shader) {
  std::vector<Parameter> all;
  std::vector<Parameter> values;
  for (const ShaderBinding& binding : shader.bindings) {
    const ShaderMember& first = binding.members.at(0);
    if (binding.kind == Kind::uniform_values) {
      std::ranges::transform(binding.members, std::back_inserter(values), member_parameter);
      continue;
    }
    all.push_back({true, first.name, first.type,
                   binding.kind == Kind::sampler ? ArgumentKind::sampler
                   : binding.dimensions > 0      ? ArgumentKind::image
                                                 : ArgumentKind::buffer});
    if (binding.kind == Kind::image_with_sampler)
      all.push_back({true, first.name + "_sampler", "sampler", ArgumentKind::sampler});
  }
  all.insert(all.end(), values.begin(), values.end());
  std::ranges::transform(shader.push_constants, std::back_inserter(all), member_parameter);
  return all;
}

void check_limit(const Signature& signature, const char* what, std::uint64_t count,
                 std::uint64_t most) {
  if (count <= most) return;
  throw CaseError(Status::skipped, "kernel {}: {} {} are above this device's limit of {}",
                  signature.name, count, what, most);
}

class ShaderProgram final : public Program {
 public:
  ShaderProgram(std::shared_ptr<const Context> context, ProgramSource source)
      : context_(std::move(context)), source_(std::move(source)) {}

  // A kernel's name is a macro in GLSL, so only now can it be compiled.
  std::unique_ptr<Kernel> kernel(const std::string& name) override {
    return std::make_unique<ShaderKernel>(
        built_.try_emplace(name, context_, source_, name).first->second);
  }

  std::optional<double> compile_ns() const override {
    double sum = 0;
    for (const auto& entry : built_) sum += entry.second.shader.compile_ns;
    return sum > 0 ? std::optional(sum) : std::nullopt;
  }

  std::string assembly(const std::string& kernel) const override {
    return built_.at(kernel).shader.assembly;
  }

 private:
  std::shared_ptr<const Context> context_;
  ProgramSource source_;
  std::map<std::string, BuiltShader> built_;
};

}  // namespace

VkDescriptorType descriptor_type(Kind kind) {
  constexpr std::array types{
      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
      VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
      VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,  VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
      VK_DESCRIPTOR_TYPE_SAMPLER};
  return types.at(static_cast<std::size_t>(kind));
}

BuiltShader::BuiltShader(std::shared_ptr<const Context> context, const ProgramSource& source,
                         const std::string& name)
    : shader(compile_shader(source, name)), context_(std::move(context)), source_(source) {
  context_->physical->check_features(shader);
  const VkPhysicalDeviceLimits& most = context_->physical->limits();
  signature = {.name = name,
               .parameters = parameters_of(shader),
               .max_group_size = most.maxComputeWorkGroupInvocations,
               .device_max_group_size = most.maxComputeWorkGroupInvocations,
               .free_local_bytes = most.maxComputeSharedMemorySize,
               .own_local_bytes = shader.takes_local_bytes ? 0 : shader.shared_bytes,
               .local_is_unnamed = shader.takes_local_bytes,
               .takes_values_last = true};
  std::ranges::copy(most.maxComputeWorkGroupSize, signature.max_group_shape.begin());
  make_layouts();
  if (std::ranges::any_of(shader.group, &GroupSide::is_free)) return;
  std::ranges::transform(shader.group, signature.required_group.begin(), &GroupSide::size);
  if (!shader.takes_local_bytes) pipeline_for({3, signature.required_group});
}

void BuiltShader::make_layouts() {
  const DeviceFunctions& call = context_->call;
  const VkPhysicalDeviceLimits& most = context_->physical->limits();
  for (const ShaderMember& each : shader.push_constants)
    push_bytes = std::max(push_bytes, (each.offset + each.bytes + 3) / 4 * 4);
  const std::uint64_t sets = shader.bindings.empty() ? 0 : shader.bindings.back().set + 1UL;
  check_limit(signature, "bytes of push constants", push_bytes, most.maxPushConstantsSize);
  check_limit(signature, "descriptor sets", sets, most.maxBoundDescriptorSets);
  check_limit(signature, "storage buffers",
              std::ranges::count(shader.bindings, Kind::storage_buffer, &ShaderBinding::kind),
              most.maxPerStageDescriptorStorageBuffers);

  const auto kept = std::make_shared<std::vector<Shared<VkDescriptorSetLayout>>>();
  for (std::uint32_t set = 0; set < sets; ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const ShaderBinding& each : shader.bindings) {
      if (each.set == set)
        bindings.push_back(
            {each.number, descriptor_type(each.kind), 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    kept->push_back(context_->make(call.CreateDescriptorSetLayout, call.DestroyDescriptorSetLayout,
                                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                    .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                    .pBindings = bindings.data()},
                                   "making a descriptor set's layout"));
    set_layouts.push_back(kept->back().get());
  }
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
  layout = context_->make(call.CreatePipelineLayout, call.DestroyPipelineLayout,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                           .setLayoutCount = static_cast<std::uint32_t>(sets),
                           .pSetLayouts = set_layouts.data(),
                           .pushConstantRangeCount = push_bytes > 0 ? 1U : 0U,
                           .pPushConstantRanges = &range},
                          "making a pipeline's layout", kept);
}

BuiltShader::Group BuiltShader::choose_group(const DispatchSize& shape) const {
  constexpr std::size_t usual_size = 64;
  const bool is_given = shape.local[0] != 0;
  Group group{1, 1, 1};
  for (std::size_t at = 0; at < group.size(); ++at) {
    const GroupSide& side = shader.group.at(at);
    if (is_given && at < shape.dimensions) group.at(at) = shape.local.at(at);
    if (!is_given) group.at(at) = side.size;
    if (side.is_free || group.at(at) == side.size) continue;
    throw CaseError(Status::failed,
                    "kernel {}: its local size in dimension {} is {}, but the call's is {}",
                    signature.name, at, side.size, group.at(at));
  }
  if (!is_given && shader.group[0].is_free && group == Group{1, 1, 1})
    group[0] = std::min(usual_size, std::size_t{1} << std::countr_zero(shape.global[0]));
  return group;
}

BuiltShader::Pipeline BuiltShader::pipeline_for(const DispatchSize& shape) {
  const Group group = choose_group(shape);
  check_shape(signature, {3, shape.global, group});
  Pipeline pipeline{};
  for (std::size_t at = 0; at < group.size(); ++at) {
    const std::size_t groups = shape.global.at(at) / group.at(at);
    check_limit(signature, "work-groups in one dimension", groups,
                context_->physical->limits().maxComputeWorkGroupCount[at]);
    pipeline.groups.at(at) = static_cast<std::uint32_t>(groups);
  }
  Variant& variant = variants_[{group, shape.unnamed_local_bytes}];
  if (!variant.handle) variant = make_variant(group, shape.unnamed_local_bytes);
  signature.resources = variant.resources;
  pipeline.handle = variant.handle;
  return pipeline;
}

BuiltShader::Variant BuiltShader::make_variant(const Group& group,
                                               std::uint64_t local_bytes) const {
  std::vector<std::string> more;
  for (std::size_t at = 0; at < group.size(); ++at) {
    const GroupSide& side = shader.group.at(at);
    if (side.size != group.at(at)) more.push_back(fmt::format("{}={}", side.id, group.at(at)));
  }
  if (local_bytes > 0) more.push_back(fmt::format("{}={}", local_bytes_constant, local_bytes));
  const Shader exact = more.empty() ? shader : compile_shader(source_, signature.name, more);
  check_local_bytes(signature, static_cast<double>(exact.shared_bytes));

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<std::uint64_t> values;
  for (const ShaderConstant& each : exact.constants) {
    entries.push_back(
        {each.id, static_cast<std::uint32_t>(std::span(values).size_bytes()), each.bytes});
    values.push_back(each.bits);
  }
  const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                       std::span(values).size_bytes(), values.data()};
  std::vector<std::uint32_t> words(exact.spirv.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), exact.spirv.data(), exact.spirv.size());
  const DeviceFunctions& call = context_->call;
  const std::string action = "building kernel " + signature.name;
  const auto module = context_->make(call.CreateShaderModule, call.DestroyShaderModule,
                                     {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = exact.spirv.size(),
                                      .pCode = words.data()},
                                     action);
  const bool has_statistics = context_->physical->has_extension(statistics_extension);
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .flags = context_->physical->stage_flags(exact, group[0]),
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = exact.entry.c_str(),
                .pSpecializationInfo = entries.empty() ? nullptr : &constants},
      .layout = layout.get()};
  if (has_statistics) info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipeline made = nullptr;
  check(call.CreateComputePipelines(context_->handle, nullptr, 1, &info, nullptr, &made), action);
  return {context_->share(made, call.DestroyPipeline, layout),
          has_statistics ? read_statistics(made) : Resources()};
}

// By the names that drivers are known to give them. Mesa's scratch sizes are left out, as they are
// those of a whole subgroup.
Resources BuiltShader::read_statistics(VkPipeline pipeline) const {
  const VkPipelineExecutableInfoKHR first{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                          pipeline, 0};
  Resources found;
  for (const auto& each : enumerate(
           VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR},
           context_->call.GetPipelineExecutableStatisticsKHR, context_->handle, &first)) {
    if (each.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
        each.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR)
      continue;
    const std::string name = lower_case(each.name);
    const std::uint64_t count = each.value.u64;
    if (name == "register count" || name == "vgprs") found.registers = count;
    if (name == "spilled vgprs") found.spill_bytes = sizeof(std::uint32_t) * count;
    // NVIDIA's driver leaves other bits above this count.
    if (name == "local memory size") found.private_bytes = count & UINT32_MAX;
  }
  return found;
}

std::unique_ptr<Program> build_program(std::shared_ptr<const Context> context,
                                       const ProgramSource& source) {
  return std::make_unique<ShaderProgram>(std::move(context), source);
}

}  // namespace kerf::vulkan
