// The features that kerf turns on, and which of them each of SPIR-V's capabilities needs.
#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "worker/compile/tokens.hpp"
#include "worker/device/vulkan/physical_device.hpp"

namespace kerf::vulkan {
namespace {

constexpr auto khr_matrix = static_cast<VkStructureType>(1000506000);
constexpr auto nv_matrix = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV;
constexpr auto float_atomics = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT;
constexpr auto more_float_atomics =
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT;
constexpr auto clocks = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR;
constexpr auto shared_blocks =
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR;

struct Extension {
  const char* name;
  std::optional<VkStructureType> features;
  std::string_view spirv;  // its extensions there, with spaces between them
};

constexpr auto wanted_extensions = std::to_array<Extension>(
    {{"VK_KHR_cooperative_matrix", khr_matrix, "SPV_KHR_cooperative_matrix"},
     {"VK_NV_cooperative_matrix", nv_matrix, "SPV_NV_cooperative_matrix"},
     {"VK_EXT_shader_atomic_float", float_atomics, "SPV_EXT_shader_atomic_float_add"},
     {"VK_EXT_shader_atomic_float2", more_float_atomics,
      "SPV_EXT_shader_atomic_float_min_max SPV_EXT_shader_atomic_float16_add"},
     {"VK_KHR_shader_clock", clocks, "SPV_KHR_shader_clock"},
     {"VK_KHR_workgroup_memory_explicit_layout", shared_blocks,
      "SPV_KHR_workgroup_memory_explicit_layout"},
     {"VK_KHR_shader_subgroup_uniform_control_flow",
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
      "SPV_KHR_subgroup_uniform_control_flow"},
     {"VK_NV_shader_sm_builtins", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_FEATURES_NV,
      "SPV_NV_shader_sm_builtins"},
     {"VK_NV_shader_subgroup_partitioned", {}, "SPV_NV_shader_subgroup_partitioned"},
     {"VK_EXT_shader_subgroup_ballot", {}, "SPV_KHR_shader_ballot"},
     {"VK_EXT_shader_subgroup_vote", {}, "SPV_KHR_subgroup_vote"},
     {"VK_KHR_shader_non_semantic_info", {}, "SPV_KHR_non_semantic_info"},
     {"VK_KHR_pipeline_executable_properties",
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR},
     {"VK_KHR_portability_subset"}});

struct AtomicFeature {
  std::string_view name;
  VkStructureType type;
  std::size_t flag;
};

constexpr auto atomic_features =
    std::to_array<AtomicFeature>({{"shaderBufferFloat32AtomicAdd", float_atomics, 1},
                                  {"shaderBufferFloat64AtomicAdd", float_atomics, 3},
                                  {"shaderSharedFloat32AtomicAdd", float_atomics, 5},
                                  {"shaderSharedFloat64AtomicAdd", float_atomics, 7},
                                  {"shaderImageFloat32AtomicAdd", float_atomics, 9},
                                  {"shaderBufferFloat16AtomicAdd", more_float_atomics, 1},
                                  {"shaderBufferFloat16AtomicMinMax", more_float_atomics, 2},
                                  {"shaderBufferFloat32AtomicMinMax", more_float_atomics, 3},
                                  {"shaderBufferFloat64AtomicMinMax", more_float_atomics, 4},
                                  {"shaderSharedFloat16AtomicAdd", more_float_atomics, 6},
                                  {"shaderSharedFloat16AtomicMinMax", more_float_atomics, 7},
                                  {"shaderSharedFloat32AtomicMinMax", more_float_atomics, 8},
                                  {"shaderSharedFloat64AtomicMinMax", more_float_atomics, 9},
                                  {"shaderImageFloat32AtomicMinMax", more_float_atomics, 10}});

// Those that Vulkan 1.3 has without an extension.
constexpr std::string_view core_spirv =
    "SPV_KHR_variable_pointers SPV_KHR_16bit_storage SPV_KHR_8bit_storage SPV_KHR_float_controls "
    "SPV_KHR_storage_buffer_storage_class SPV_KHR_vulkan_memory_model SPV_EXT_descriptor_indexing "
    "SPV_KHR_physical_storage_buffer SPV_KHR_integer_dot_product SPV_KHR_device_group "
    "SPV_KHR_non_semantic_info";

}  // namespace

void PhysicalDevice::read_features() {
  add_to_chain(features_, features_11_);
  add_to_chain(features_, features_12_);
  if (properties_.properties.apiVersion >= VK_API_VERSION_1_3)
    add_to_chain(features_, features_13_);
  for (const Extension& each : wanted_extensions) {
    if (!each.features || !has_extension(each.name)) continue;
    features_.pNext =
        &extension_features_.emplace_back(ExtensionFeatures{*each.features, features_.pNext});
  }
  instance->call.GetPhysicalDeviceFeatures2(handle, &features_);
  features_.features.robustBufferAccess = features_13_.robustImageAccess = VK_FALSE;
  features_11_.protectedMemory = features_12_.bufferDeviceAddressCaptureReplay = VK_FALSE;
  for (ExtensionFeatures& each : extension_features_) {
    if (each.type == khr_matrix || each.type == nv_matrix) each.flags[1] = VK_FALSE;  // robustness
  }
}

VkDevice PhysicalDevice::create_device() const {
  std::vector<const char*> names;
  for (const Extension& each : wanted_extensions) {
    if (has_extension(each.name)) names.push_back(each.name);
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = *queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features_,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<std::uint32_t>(names.size()),
                                .ppEnabledExtensionNames = names.data()};
  VkDevice device = nullptr;
  check(instance->call.CreateDevice(handle, &info, nullptr, &device), "opening the device");
  return device;
}

bool PhysicalDevice::has_feature(VkStructureType type, std::size_t flag) const {
  const auto found = std::ranges::find(extension_features_, type, &ExtensionFeatures::type);
  return found != extension_features_.end() && found->flags.at(flag) != VK_FALSE;
}

// The numbers are those of the specification of SPIR-V, and the names those of Vulkan's.
std::string PhysicalDevice::missing_for(std::uint32_t capability) const {
  constexpr std::uint32_t first_subgroup_capability = 61;
  constexpr std::array subgroup_operations{
      "basic", "vote", "arithmetic", "ballot", "shuffle", "relative shuffle", "clustered", "quad"};
  if (const std::uint32_t bit = capability - first_subgroup_capability;
      bit < subgroup_operations.size() &&
      (properties_11_.subgroupSupportedOperations >> bit & 1U) == 0)
    return fmt::format("{} operations on subgroups", subgroup_operations.at(bit));

  const VkPhysicalDeviceFeatures& core = features_.features;
  const std::map<std::uint32_t, std::pair<const char*, VkBool32>> needs{
      {9, {"shaderFloat16", features_12_.shaderFloat16}},
      {10, {"shaderFloat64", core.shaderFloat64}},
      {11, {"shaderInt64", core.shaderInt64}},
      {12, {"shaderBufferInt64Atomics", features_12_.shaderBufferInt64Atomics}},
      {22, {"shaderInt16", core.shaderInt16}},
      {39, {"shaderInt8", features_12_.shaderInt8}},
      {55, {"shaderStorageImageReadWithoutFormat", core.shaderStorageImageReadWithoutFormat}},
      {56, {"shaderStorageImageWriteWithoutFormat", core.shaderStorageImageWriteWithoutFormat}},
      {4428, {"workgroupMemoryExplicitLayout", has_feature(shared_blocks, 0)}},
      {4433, {"storageBuffer16BitAccess", features_11_.storageBuffer16BitAccess}},
      {4434,
       {"uniformAndStorageBuffer16BitAccess", features_11_.uniformAndStorageBuffer16BitAccess}},
      {4435, {"storagePushConstant16", features_11_.storagePushConstant16}},
      {4441, {"variablePointersStorageBuffer", features_11_.variablePointersStorageBuffer}},
      {4442, {"variablePointers", features_11_.variablePointers}},
      {4448, {"storageBuffer8BitAccess", features_12_.storageBuffer8BitAccess}},
      {4449, {"uniformAndStorageBuffer8BitAccess", features_12_.uniformAndStorageBuffer8BitAccess}},
      {4450, {"storagePushConstant8", features_12_.storagePushConstant8}},
      {4467, {"shaderRoundingModeRTEFloat16", properties_12_.shaderRoundingModeRTEFloat16}},
      {5055, {"shaderSubgroupClock", has_feature(clocks, 0)}},
      {5345, {"vulkanMemoryModel", features_12_.vulkanMemoryModel}},
      {5346, {"vulkanMemoryModelDeviceScope", features_12_.vulkanMemoryModelDeviceScope}},
      {5347, {"bufferDeviceAddress", features_12_.bufferDeviceAddress}},
      {5357, {"cooperativeMatrix of NVIDIA's", has_feature(nv_matrix, 0)}},
      {6019, {"shaderIntegerDotProduct", features_13_.shaderIntegerDotProduct}},
      {khr_matrix_capability, {"cooperativeMatrix", has_feature(khr_matrix, 0)}}};
  const auto found = needs.find(capability);
  return found == needs.end() || found->second.second != VK_FALSE ? "" : found->second.first;
}

void PhysicalDevice::check_features(const Shader& shader) const {
  const auto lack = [](std::string_view what) {
    throw CaseError(Status::skipped, "this device has no {}, which the shader declares", what);
  };
  for (const std::uint32_t capability : shader.capabilities) {
    if (const std::string missing = missing_for(capability); !missing.empty()) lack(missing);
  }
  for (const std::string& name : shader.float_atomics) {
    const auto* found = std::ranges::find(atomic_features, name, &AtomicFeature::name);
    if (found == atomic_features.end() || !has_feature(found->type, found->flag)) lack(name);
  }
  constexpr std::size_t minor_version_byte = 5;
  if (shader.spirv.at(minor_version_byte) > 5 &&
      properties_.properties.apiVersion < VK_API_VERSION_1_3)
    lack("SPIR-V 1.6");
  for (const std::string& name : shader.extensions) {
    if (compile::is_among(name, core_spirv)) continue;
    const auto* found = std::ranges::find_if(wanted_extensions, [&](const Extension& each) {
      return compile::is_among(name, each.spirv);
    });
    if (found == wanted_extensions.end()) {
      throw CaseError(Status::skipped,
                      "the shader declares {}, which kerf does not turn on; time the program that "
                      "uses it with --command",
                      name);
    }
    if (!has_extension(found->name)) lack(found->name);
  }
}

VkPipelineShaderStageCreateFlags PhysicalDevice::stage_flags(const Shader& shader,
                                                             std::size_t width) const {
  if (std::ranges::count(shader.capabilities, khr_matrix_capability) == 0) return 0;
  if (width % properties_11_.subgroupSize != 0) {
    throw CaseError(Status::skipped,
                    "cooperative matrices need a local size that is a multiple of this device's "
                    "subgroup of {}, not {}",
                    properties_11_.subgroupSize, width);
  }
  if (features_13_.computeFullSubgroups == VK_FALSE) return 0;
  return VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
}

}  // namespace kerf::vulkan
