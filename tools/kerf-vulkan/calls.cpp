// The calls of a timed device that the layer takes. Each passes the call on unchanged, and tells
// the device's timer.
#include "layer.hpp"

namespace kerf::vulkan {
namespace {

using Allocator = const VkAllocationCallbacks*;
using Count = std::uint32_t;

// The timer of a handle's device, locked until the end of the expression.
class TimerOf {
 public:
  explicit TimerOf(const void* handle) : device_(device_of(handle)), lock_(device_.mutex) {}
  DispatchTimer* operator->() const { return &*device_.timer; }

 private:
  LayerDevice& device_;
  std::scoped_lock<std::mutex> lock_;
};

void destroy_device(VkDevice device, Allocator allocator) {
  if (device == nullptr) return;
  device_of(device).timer.reset();
  device_of(device).DestroyDevice(device, allocator);
}

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, Allocator allocator,
                       VkShaderModule* made) {
  const VkResult code = device_of(device).CreateShaderModule(device, info, allocator, made);
  if (code == VK_SUCCESS) TimerOf(device)->add_module(*made, *info);
  return code;
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, Count count,
                          const VkComputePipelineCreateInfo* infos, Allocator allocator,
                          VkPipeline* made) {
  const VkResult code =
      device_of(device).CreateComputePipelines(device, cache, count, infos, allocator, made);
  for (Count at = 0; at < count; ++at) {
    if (made[at] != nullptr) TimerOf(device)->add_pipeline(made[at], infos[at].stage);
  }
  return code;
}

VkResult set_object_name(VkDevice device, const VkDebugUtilsObjectNameInfoEXT* info) {
  TimerOf(device)->set_name(*info);
  return device_of(device).SetDebugUtilsObjectNameEXT(device, info);
}

VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo* info, Allocator allocator,
                     VkCommandPool* made) {
  const VkResult code = device_of(device).CreateCommandPool(device, info, allocator, made);
  if (code == VK_SUCCESS) TimerOf(device)->add_pool(*made, info->queueFamilyIndex);
  return code;
}

void destroy_pool(VkDevice device, VkCommandPool pool, Allocator allocator) {
  TimerOf(device)->remove_pool(pool);
  device_of(device).DestroyCommandPool(device, pool, allocator);
}

VkResult allocate_buffers(VkDevice device, const VkCommandBufferAllocateInfo* info,
                          VkCommandBuffer* made) {
  const VkResult code = device_of(device).AllocateCommandBuffers(device, info, made);
  for (Count at = 0; code == VK_SUCCESS && at < info->commandBufferCount; ++at)
    TimerOf(device)->add_buffer(made[at], info->commandPool);
  return code;
}

void free_buffers(VkDevice device, VkCommandPool pool, Count count,
                  const VkCommandBuffer* buffers) {
  for (VkCommandBuffer each : std::span(buffers, count)) TimerOf(device)->remove_buffer(each);
  device_of(device).FreeCommandBuffers(device, pool, count, buffers);
}

VkResult begin_buffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
  TimerOf(buffer)->begin(buffer, info->flags);
  return device_of(buffer).BeginCommandBuffer(buffer, info);
}

void bind_pipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) TimerOf(buffer)->bind(buffer, pipeline);
  device_of(buffer).CmdBindPipeline(buffer, point, pipeline);
}

void execute_buffers(VkCommandBuffer buffer, Count count, const VkCommandBuffer* secondaries) {
  TimerOf(buffer)->execute(buffer, {secondaries, count});
  device_of(buffer).CmdExecuteCommands(buffer, count, secondaries);
}

void dispatch(VkCommandBuffer buffer, Count x, Count y, Count z) {
  TimerOf(buffer)->before_dispatch(buffer, std::array<std::size_t, 3>{x, y, z});
  device_of(buffer).CmdDispatch(buffer, x, y, z);
  TimerOf(buffer)->after_dispatch(buffer);
}

void dispatch_from(VkCommandBuffer buffer, Count first_x, Count first_y, Count first_z, Count x,
                   Count y, Count z) {
  TimerOf(buffer)->before_dispatch(buffer, std::array<std::size_t, 3>{x, y, z});
  device_of(buffer).CmdDispatchBase(buffer, first_x, first_y, first_z, x, y, z);
  TimerOf(buffer)->after_dispatch(buffer);
}

void dispatch_indirect(VkCommandBuffer buffer, VkBuffer groups, VkDeviceSize offset) {
  TimerOf(buffer)->before_dispatch(buffer, {});
  device_of(buffer).CmdDispatchIndirect(buffer, groups, offset);
  TimerOf(buffer)->after_dispatch(buffer);
}

DispatchTimer::Submitted read_submission(const VkSubmitInfo& info) {
  DispatchTimer::Submitted work{
      {info.pCommandBuffers, info.pCommandBuffers + info.commandBufferCount}};
  const auto* values = find_in_chain<VkTimelineSemaphoreSubmitInfo>(
      info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const Count count = values == nullptr
                          ? 0
                          : std::min(values->signalSemaphoreValueCount, info.signalSemaphoreCount);
  for (Count at = 0; at < count; ++at)
    work.signals.emplace_back(info.pSignalSemaphores[at], values->pSignalSemaphoreValues[at]);
  return work;
}

DispatchTimer::Submitted read_submission(const VkSubmitInfo2& info) {
  DispatchTimer::Submitted work;
  for (const auto& each : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
    work.buffers.push_back(each.commandBuffer);
  for (const auto& each : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
    work.signals.emplace_back(each.semaphore, each.value);
  return work;
}

template <auto Submit, class Info>
VkResult submit(VkQueue queue, Count count, const Info* infos, VkFence fence) {
  for (const Info& each : std::span(infos, count))
    TimerOf(queue)->submit(queue, read_submission(each));
  if (fence != nullptr) TimerOf(queue)->submit(queue, {.fences = {fence}});
  return (device_of(queue).*Submit)(queue, count, infos, fence);
}

VkResult fence_status(VkDevice device, VkFence fence) {
  const VkResult code = device_of(device).GetFenceStatus(device, fence);
  if (code == VK_SUCCESS) TimerOf(device)->note_signalled(fence);
  return code;
}

VkResult wait_for_fences(VkDevice device, Count count, const VkFence* fences, VkBool32 all,
                         std::uint64_t timeout) {
  const VkResult code = device_of(device).WaitForFences(device, count, fences, all, timeout);
  for (Count at = 0; code == VK_SUCCESS && at < count; ++at) fence_status(device, fences[at]);
  return code;
}

// A program may only reset or destroy a fence whose work has ended.
VkResult reset_fences(VkDevice device, Count count, const VkFence* fences) {
  for (VkFence each : std::span(fences, count)) TimerOf(device)->note_signalled(each);
  return device_of(device).ResetFences(device, count, fences);
}

void destroy_fence(VkDevice device, VkFence fence, Allocator allocator) {
  if (fence != nullptr) TimerOf(device)->note_signalled(fence);
  device_of(device).DestroyFence(device, fence, allocator);
}

VkResult semaphore_value(VkDevice device, VkSemaphore semaphore, std::uint64_t* value) {
  const VkResult code = device_of(device).GetSemaphoreCounterValue(device, semaphore, value);
  if (code == VK_SUCCESS) TimerOf(device)->note_reached(semaphore, *value);
  return code;
}

VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo* info,
                             std::uint64_t timeout) {
  const VkResult code = device_of(device).WaitSemaphores(device, info, timeout);
  std::uint64_t value = 0;
  for (Count at = 0; code == VK_SUCCESS && at < info->semaphoreCount; ++at)
    semaphore_value(device, info->pSemaphores[at], &value);
  return code;
}

VkResult wait_for_queue(VkQueue queue) {
  const VkResult code = device_of(queue).QueueWaitIdle(queue);
  if (code == VK_SUCCESS) TimerOf(queue)->note_idle(queue);
  return code;
}

VkResult wait_for_device(VkDevice device) {
  const VkResult code = device_of(device).DeviceWaitIdle(device);
  if (code == VK_SUCCESS) TimerOf(device)->note_idle(nullptr);
  return code;
}

}  // namespace

PFN_vkVoidFunction timed_call(std::string_view name) {
  if (name.ends_with("KHR")) name.remove_suffix(3);
#define KERF_TAKE(call, ...) \
  if (name == "vk" #call) return reinterpret_cast<PFN_vkVoidFunction>(PFN_vk##call{__VA_ARGS__})
  KERF_TAKE(AllocateCommandBuffers, allocate_buffers);
  KERF_TAKE(BeginCommandBuffer, begin_buffer);
  KERF_TAKE(CmdBindPipeline, bind_pipeline);
  KERF_TAKE(CmdDispatch, dispatch);
  KERF_TAKE(CmdDispatchBase, dispatch_from);
  KERF_TAKE(CmdDispatchIndirect, dispatch_indirect);
  KERF_TAKE(CmdExecuteCommands, execute_buffers);
  KERF_TAKE(CreateCommandPool, create_pool);
  KERF_TAKE(CreateComputePipelines, create_pipelines);
  KERF_TAKE(CreateShaderModule, create_module);
  KERF_TAKE(DestroyCommandPool, destroy_pool);
  KERF_TAKE(DestroyDevice, destroy_device);
  KERF_TAKE(DestroyFence, destroy_fence);
  KERF_TAKE(DeviceWaitIdle, wait_for_device);
  KERF_TAKE(FreeCommandBuffers, free_buffers);
  KERF_TAKE(GetFenceStatus, fence_status);
  KERF_TAKE(GetSemaphoreCounterValue, semaphore_value);
  KERF_TAKE(QueueSubmit, submit<&DeviceFunctions::QueueSubmit>);
  KERF_TAKE(QueueSubmit2, submit<&LayerFunctions::QueueSubmit2>);
  KERF_TAKE(QueueWaitIdle, wait_for_queue);
  KERF_TAKE(ResetFences, reset_fences);
  KERF_TAKE(SetDebugUtilsObjectNameEXT, set_object_name);
  KERF_TAKE(WaitForFences, wait_for_fences);
  KERF_TAKE(WaitSemaphores, wait_for_semaphores);
#undef KERF_TAKE
  return nullptr;
}

}  // namespace kerf::vulkan
