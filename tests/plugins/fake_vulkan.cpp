// A Vulkan driver that passes all on to the one in FAKE_REAL. It has statistics of its pipelines,
// is lost after a dispatch of 13 groups, and with FAKE_PERIOD misstates its timestamps' period.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

constexpr std::string_view statistics = "VK_KHR_pipeline_executable_properties";

VkInstance instance = nullptr;
bool is_lost = false;

template <class Function>
Function exported(const char* name) {
  return reinterpret_cast<Function>(dlsym(dlopen(std::getenv("FAKE_REAL"), RTLD_NOW), name));
}

PFN_vkVoidFunction find_real(const char* name) {
  return exported<PFN_vkGetInstanceProcAddr>("vk_icdGetInstanceProcAddr")(instance, name);
}

#define REAL(name) reinterpret_cast<PFN_vk##name>(find_real("vk" #name))

VkResult list_extensions(VkPhysicalDevice device, const char* layer, std::uint32_t* count,
                         VkExtensionProperties* all) {
  REAL(EnumerateDeviceExtensionProperties)(device, layer, count, all);
  if (all != nullptr) {
    all[*count] = {};
    statistics.copy(all[*count].extensionName, statistics.size());
  }
  ++*count;
  return VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                       const VkAllocationCallbacks* allocator, VkDevice* made) {
  VkDeviceCreateInfo info = *given;
  std::vector names(info.ppEnabledExtensionNames,
                    info.ppEnabledExtensionNames + info.enabledExtensionCount);
  info.enabledExtensionCount -= static_cast<std::uint32_t>(std::erase(names, statistics));
  info.ppEnabledExtensionNames = names.data();
  return REAL(CreateDevice)(physical, &info, allocator, made);
}

VkResult list_statistics(VkDevice /*device*/, const VkPipelineExecutableInfoKHR* /*info*/,
                         std::uint32_t* count, VkPipelineExecutableStatisticKHR* all) {
  *count = 2;
  if (all == nullptr) return VK_SUCCESS;
  constexpr auto format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
  all[0] = {all[0].sType, nullptr, "Register Count", "", format, {.u64 = 24}};
  all[1] = {all[1].sType, nullptr, "Local Memory Size", "", format, {.u64 = (1ULL << 36) + 16}};
  return VK_SUCCESS;
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  REAL(GetPhysicalDeviceProperties2)(device, all);
  if (const char* period = std::getenv("FAKE_PERIOD"))
    all->properties.limits.timestampPeriod = std::strtof(period, nullptr);
}

void dispatch(VkCommandBuffer buffer, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  is_lost = is_lost || x == 13;
  REAL(CmdDispatch)(buffer, x, y, z);
}

VkResult wait_for_queue(VkQueue queue) {
  const VkResult code = REAL(QueueWaitIdle)(queue);
  return is_lost ? VK_ERROR_DEVICE_LOST : code;
}

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name);

PFN_vkVoidFunction find_own(std::string_view name) {
  const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  if (name == "vkEnumerateDeviceExtensionProperties") return any(list_extensions);
  if (name == "vkCreateDevice") return any(create_device);
  if (name == "vkGetPipelineExecutableStatisticsKHR") return any(list_statistics);
  if (name == "vkGetPhysicalDeviceProperties2") return any(get_properties);
  if (name == "vkCmdDispatch") return any(dispatch);
  if (name == "vkQueueWaitIdle") return any(wait_for_queue);
  return name == "vkGetDeviceProcAddr" ? any(find_on_device) : nullptr;
}

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction own = find_own(name);
  return own != nullptr ? own : REAL(GetDeviceProcAddr)(device, name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names
extern "C" __attribute__((visibility("default"))) VkResult vk_icdNegotiateLoaderICDInterfaceVersion(
    std::uint32_t* version) {
  *version = std::min(*version, 5U);
  return exported<VkResult (*)(std::uint32_t*)>("vk_icdNegotiateLoaderICDInterfaceVersion")(
      version);
}

extern "C" __attribute__((visibility("default"))) PFN_vkVoidFunction vk_icdGetInstanceProcAddr(
    VkInstance handle, const char* name) {
  instance = handle;
  const PFN_vkVoidFunction own = find_own(name);
  return own != nullptr ? own : find_real(name);
}
// NOLINTEND(readability-identifier-naming)
