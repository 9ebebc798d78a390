// A device's identity and limits. Its features are in features.cpp.
#include "worker/device/vulkan/physical_device.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::vulkan {

void check(VkResult code, std::string_view action) {
  constexpr auto names = std::to_array<std::string_view>(
      {"OUT_OF_HOST_MEMORY", "OUT_OF_DEVICE_MEMORY", "INITIALIZATION_FAILED", "DEVICE_LOST",
       "MEMORY_MAP_FAILED", "LAYER_NOT_PRESENT", "EXTENSION_NOT_PRESENT", "FEATURE_NOT_PRESENT",
       "INCOMPATIBLE_DRIVER", "TOO_MANY_OBJECTS", "FORMAT_NOT_SUPPORTED", "FRAGMENTED_POOL",
       "UNKNOWN"});
  if (code >= VK_SUCCESS) return;
  const std::size_t index = -1 - code;
  const std::string failure =
      index < names.size() ? fmt::format("{} failed with VK_ERROR_{}", action, names.at(index))
                           : fmt::format("{} failed with Vulkan's error {}", action, int{code});
  if (code == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    throw CaseError(Status::skipped, Failure::no_device_memory, "too little device memory: {}",
                    failure);
  }
  throw CaseError(Status::failed, "{}{}", failure,
                  code == VK_ERROR_DEVICE_LOST
                      ? ": a shader has reached outside a buffer, or run for too long"
                      : "");
}

PhysicalDevice::PhysicalDevice(std::shared_ptr<const Instance> owner, VkPhysicalDevice device)
    : instance(std::move(owner)), handle(device) {
  const InstanceFunctions& call = instance->call;
  call.GetPhysicalDeviceProperties(handle, &properties_.properties);
  const auto families =
      enumerate(VkQueueFamilyProperties{}, call.GetPhysicalDeviceQueueFamilyProperties, handle);
  for (std::uint32_t at = 0; at < families.size() && timestamp_bits == 0; ++at) {
    if ((families[at].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    queue_family = at;
    timestamp_bits = families[at].timestampValidBits;
  }
  if (!why_unusable().empty()) return;
  for (const auto& each :
       enumerate(VkExtensionProperties{}, call.EnumerateDeviceExtensionProperties, handle, nullptr))
    extensions_.insert(each.extensionName);
  call.GetPhysicalDeviceMemoryProperties(handle, &memory);
  add_to_chain(properties_, properties_11_);
  add_to_chain(properties_, properties_12_);
  if (has_extension("VK_EXT_pci_bus_info")) add_to_chain(properties_, pci_);
  if (has_extension("VK_NV_shader_sm_builtins")) add_to_chain(properties_, nvidia_units_);
  if (has_extension("VK_AMD_shader_core_properties2")) add_to_chain(properties_, amd_units_);
  call.GetPhysicalDeviceProperties2(handle, &properties_);
  read_features();
}

std::string PhysicalDevice::why_unusable() const {
  const VkPhysicalDeviceProperties& own = properties_.properties;
  if (own.apiVersion < VK_API_VERSION_1_2) {
    return fmt::format("{} has Vulkan 1.{}, and kerf needs 1.2; upgrade its driver",
                       valid_utf8(own.deviceName), VK_API_VERSION_MINOR(own.apiVersion));
  }
  return queue_family ? "" : valid_utf8(own.deviceName) + " has no queue that computes";
}

std::uint64_t PhysicalDevice::device_memory_bytes() const {
  std::uint64_t most = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) most = std::max(most, heap.size);
  }
  return most;
}

// Only two vendors tell. It sizes grids, so for the others a number that fills a large card serves.
std::uint64_t PhysicalDevice::compute_units() const {
  constexpr std::uint32_t untold = 64;
  if (properties_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    return std::max(std::thread::hardware_concurrency(), 1U);
  const auto told = std::max(nvidia_units_.shaderSMCount, amd_units_.activeComputeUnitCount);
  return told == 0 ? untold : told;
}

Device PhysicalDevice::describe() const {
  const VkPhysicalDeviceProperties& own = properties_.properties;
  const std::string family = driver_family(properties_12_.driverName);
  const std::string version = valid_utf8(trimmed(properties_12_.driverInfo));
  Device device{.id = {vulkan_backend, family, normalised_model(family, own.deviceName)},
                .type = own.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU     ? DeviceType::cpu
                        : own.deviceType == VK_PHYSICAL_DEVICE_TYPE_OTHER ? DeviceType::other
                                                                          : DeviceType::gpu,
                .reported_name = valid_utf8(trimmed(own.deviceName)),
                .driver_name = valid_utf8(trimmed(properties_12_.driverName)),
                .driver_version = version.empty() ? std::to_string(own.driverVersion) : version};
  if (has_extension("VK_EXT_pci_bus_info"))
    device.card.pci = pci_text(pci_.pciDomain, pci_.pciBus, pci_.pciDevice);
  // Mesa's drivers make their UUIDs of what an upgrade may change.
  if (family == nvidia_family)
    device.card.uuid = uuid_text(std::to_array(properties_11_.deviceUUID));
  device.memory.bytes = device_memory_bytes();
  return device;
}

Capabilities PhysicalDevice::capabilities() const {
  const VkPhysicalDeviceLimits& most = limits();
  return {.extensions = join({extensions_.begin(), extensions_.end()}, " "),
          .fp64 = features_.features.shaderFloat64 != VK_FALSE,
          .fp16 = features_12_.shaderFloat16 != VK_FALSE,
          .images = true,
          .compute_units = compute_units(),
          .max_group_size = most.maxComputeWorkGroupInvocations,
          .local_memory_bytes = most.maxComputeSharedMemorySize,
          .global_memory_bytes = device_memory_bytes(),
          .max_buffer_bytes = std::min<std::uint64_t>(most.maxStorageBufferRange,
                                                      properties_11_.maxMemoryAllocationSize),
          .timer_resolution_ns = static_cast<std::uint64_t>(std::ceil(most.timestampPeriod)),
          .max_groups = most.maxComputeWorkGroupCount[0]};
}

}  // namespace kerf::vulkan
