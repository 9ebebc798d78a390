// A loaded Vulkan driver's instance, and what one of its devices has and can do.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <set>
#include <string>

#include "base/device.hpp"
#include "worker/device/vulkan/api.hpp"
#include "worker/shaders/shader.hpp"

namespace kerf::vulkan {

// Throws the CaseError that fits the code. `action` completes "... failed with".
void check(VkResult code, std::string_view action);

struct Instance {
  VkInstance handle;
  InstanceFunctions call;
};

// It holds a chain of structs that point to each other, and so never moves.
class PhysicalDevice {
 public:
  PhysicalDevice(std::shared_ptr<const Instance> owner, VkPhysicalDevice device);
  PhysicalDevice(const PhysicalDevice&) = delete;
  PhysicalDevice& operator=(const PhysicalDevice&) = delete;

  // Empty if kerf can use it.
  std::string why_unusable() const;
  Device describe() const;
  Capabilities capabilities() const;

  // With every feature that a shader may declare, but none that checks bounds, as those cost time.
  VkDevice create_device() const;

  // Throws `skipped` if the shader declares what this device lacks.
  void check_features(const Shader& shader) const;

  // Throws `skipped` if the shader needs full subgroups, which a group of that width cannot have.
  VkPipelineShaderStageCreateFlags stage_flags(const Shader& shader, std::size_t width) const;

  bool has_extension(const std::string& name) const { return extensions_.contains(name); }
  const VkPhysicalDeviceLimits& limits() const { return properties_.properties.limits; }

  std::shared_ptr<const Instance> instance;
  VkPhysicalDevice handle;
  VkPhysicalDeviceMemoryProperties memory{};
  std::optional<std::uint32_t> queue_family;  // the first that computes; with timestamps if any has
  std::uint32_t timestamp_bits = 0;

 private:
  // The layout that the features of all extensions have, also those that the headers do not know.
  struct ExtensionFeatures {
    VkStructureType type;
    void* next;
    std::array<VkBool32, 16> flags;
  };

  void read_features();
  bool has_feature(VkStructureType type, std::size_t flag) const;
  std::string missing_for(std::uint32_t capability) const;
  std::uint64_t device_memory_bytes() const;
  std::uint64_t compute_units() const;

  std::set<std::string> extensions_;
  VkPhysicalDeviceProperties2 properties_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties properties_11_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it in
  VkPhysicalDeviceVulkan12Properties properties_12_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDevicePCIBusInfoPropertiesEXT pci_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia_units_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd_units_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  VkPhysicalDeviceFeatures2 features_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features features_11_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features features_12_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features features_13_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  std::list<ExtensionFeatures> extension_features_;
};

// Puts `next` into the chain that `head` begins.
template <class Head, class Next>
void add_to_chain(Head& head, Next& next) {
  next.pNext = head.pNext;
  head.pNext = &next;
}

}  // namespace kerf::vulkan
