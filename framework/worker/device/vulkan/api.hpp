// The Vulkan functions that kerf calls. They are looked up at run time, so it links no loader.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace kerf::vulkan {

using FindFunction = std::function<PFN_vkVoidFunction(const char* name)>;

// Declares a member of a struct whose first is a FindFunction named `find`.
#define KERF_VULKAN_FUNCTION(name) \
  PFN_vk##name name = reinterpret_cast<PFN_vk##name>(find("vk" #name))

// NOLINTBEGIN(readability-identifier-naming): the members have Vulkan's names
struct InstanceFunctions {
  FindFunction find;
  KERF_VULKAN_FUNCTION(CreateDevice);
  KERF_VULKAN_FUNCTION(DestroyInstance);
  KERF_VULKAN_FUNCTION(EnumerateDeviceExtensionProperties);
  KERF_VULKAN_FUNCTION(EnumeratePhysicalDevices);
  KERF_VULKAN_FUNCTION(GetDeviceProcAddr);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceFeatures2);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceFormatProperties);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceImageFormatProperties);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceMemoryProperties);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceProperties);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceProperties2);
  KERF_VULKAN_FUNCTION(GetPhysicalDeviceQueueFamilyProperties);
};

struct DeviceFunctions {
  FindFunction find;
  KERF_VULKAN_FUNCTION(AllocateCommandBuffers);
  KERF_VULKAN_FUNCTION(AllocateDescriptorSets);
  KERF_VULKAN_FUNCTION(AllocateMemory);
  KERF_VULKAN_FUNCTION(BeginCommandBuffer);
  KERF_VULKAN_FUNCTION(BindBufferMemory);
  KERF_VULKAN_FUNCTION(BindImageMemory);
  KERF_VULKAN_FUNCTION(CmdBindDescriptorSets);
  KERF_VULKAN_FUNCTION(CmdBindPipeline);
  KERF_VULKAN_FUNCTION(CmdCopyBuffer);
  KERF_VULKAN_FUNCTION(CmdCopyBufferToImage);
  KERF_VULKAN_FUNCTION(CmdCopyImageToBuffer);
  KERF_VULKAN_FUNCTION(CmdDispatch);
  KERF_VULKAN_FUNCTION(CmdFillBuffer);
  KERF_VULKAN_FUNCTION(CmdPipelineBarrier);
  KERF_VULKAN_FUNCTION(CmdPushConstants);
  KERF_VULKAN_FUNCTION(CmdResetQueryPool);
  KERF_VULKAN_FUNCTION(CmdWriteTimestamp);
  KERF_VULKAN_FUNCTION(CreateBuffer);
  KERF_VULKAN_FUNCTION(CreateCommandPool);
  KERF_VULKAN_FUNCTION(CreateComputePipelines);
  KERF_VULKAN_FUNCTION(CreateDescriptorPool);
  KERF_VULKAN_FUNCTION(CreateDescriptorSetLayout);
  KERF_VULKAN_FUNCTION(CreateImage);
  KERF_VULKAN_FUNCTION(CreateImageView);
  KERF_VULKAN_FUNCTION(CreatePipelineLayout);
  KERF_VULKAN_FUNCTION(CreateQueryPool);
  KERF_VULKAN_FUNCTION(CreateSampler);
  KERF_VULKAN_FUNCTION(CreateShaderModule);
  KERF_VULKAN_FUNCTION(DestroyBuffer);
  KERF_VULKAN_FUNCTION(DestroyCommandPool);
  KERF_VULKAN_FUNCTION(DestroyDescriptorPool);
  KERF_VULKAN_FUNCTION(DestroyDescriptorSetLayout);
  KERF_VULKAN_FUNCTION(DestroyDevice);
  KERF_VULKAN_FUNCTION(DestroyImage);
  KERF_VULKAN_FUNCTION(DestroyImageView);
  KERF_VULKAN_FUNCTION(DestroyPipeline);
  KERF_VULKAN_FUNCTION(DestroyPipelineLayout);
  KERF_VULKAN_FUNCTION(DestroyQueryPool);
  KERF_VULKAN_FUNCTION(DestroySampler);
  KERF_VULKAN_FUNCTION(DestroyShaderModule);
  KERF_VULKAN_FUNCTION(EndCommandBuffer);
  KERF_VULKAN_FUNCTION(FreeMemory);
  KERF_VULKAN_FUNCTION(GetBufferMemoryRequirements);
  KERF_VULKAN_FUNCTION(GetDeviceQueue);
  KERF_VULKAN_FUNCTION(GetFenceStatus);
  KERF_VULKAN_FUNCTION(GetImageMemoryRequirements);
  KERF_VULKAN_FUNCTION(GetPipelineExecutableStatisticsKHR);
  KERF_VULKAN_FUNCTION(GetQueryPoolResults);
  KERF_VULKAN_FUNCTION(MapMemory);
  KERF_VULKAN_FUNCTION(QueueSubmit);
  KERF_VULKAN_FUNCTION(QueueWaitIdle);
  KERF_VULKAN_FUNCTION(ResetCommandPool);
  KERF_VULKAN_FUNCTION(ResetDescriptorPool);
  KERF_VULKAN_FUNCTION(ResetQueryPool);
  KERF_VULKAN_FUNCTION(UpdateDescriptorSets);
};
// NOLINTEND(readability-identifier-naming)

// The items of a function that is called once for their number, and once more for them.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate(const Item& blank, Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  if (count > 0) function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace kerf::vulkan
