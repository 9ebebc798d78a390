// What the two halves of kerf's Vulkan layer share: the chain below it, and the calls that it
// takes.
#pragma once

#include <mutex>
#include <optional>

#include "timer.hpp"

namespace kerf::vulkan {

// The functions below the layer that only it calls. One that a later version of Vulkan took over is
// found under either name.
struct LayerFunctions {
  FindFunction find;
  // NOLINTBEGIN(readability-identifier-naming): the members have Vulkan's names
  KERF_VULKAN_FUNCTION(CmdDispatchBase);
  KERF_VULKAN_FUNCTION(CmdDispatchIndirect);
  KERF_VULKAN_FUNCTION(CmdExecuteCommands);
  KERF_VULKAN_FUNCTION(DestroyFence);
  KERF_VULKAN_FUNCTION(DeviceWaitIdle);
  KERF_VULKAN_FUNCTION(FreeCommandBuffers);
  KERF_VULKAN_FUNCTION(GetSemaphoreCounterValue);
  KERF_VULKAN_FUNCTION(QueueSubmit2);
  KERF_VULKAN_FUNCTION(ResetFences);
  KERF_VULKAN_FUNCTION(SetDebugUtilsObjectNameEXT);
  KERF_VULKAN_FUNCTION(WaitForFences);
  KERF_VULKAN_FUNCTION(WaitSemaphores);
  // NOLINTEND(readability-identifier-naming)
};

struct LayerDevice : DeviceFunctions, LayerFunctions {
  LayerDevice(const FindFunction& below, PFN_vkGetDeviceProcAddr finder)
      : DeviceFunctions{below}, LayerFunctions{below}, next(finder) {}

  PFN_vkGetDeviceProcAddr next;
  std::mutex mutex;
  std::optional<DispatchTimer> timer;  // none if its dispatches are not to be timed
};

// Of a device, or of one of its queues or command buffers.
LayerDevice& device_of(const void* handle);

// Null if the layer does not take that call.
PFN_vkVoidFunction timed_call(std::string_view name);

}  // namespace kerf::vulkan
