// Times the dispatches of one device of a program. It adds two timestamps to each, and no command,
// wait or fence of its own: stamps are read once the program has shown that their work has ended.
#pragma once

#include <list>
#include <memory>
#include <span>
#include <unordered_map>

#include "sources/command/tally/tally.hpp"
#include "worker/device/vulkan/api.hpp"
#include "worker/device/vulkan/ticks.hpp"

namespace kerf::vulkan {

// The caller holds one lock around every call.
class DispatchTimer {
 public:
  DispatchTimer(VkDevice device, const DeviceFunctions& call, tally::Writer& tally,
                std::vector<VkQueueFamilyProperties> families, float period_ns);
  DispatchTimer(const DispatchTimer&) = delete;
  DispatchTimer& operator=(const DispatchTimer&) = delete;
  ~DispatchTimer();

  void add_module(VkShaderModule module, const VkShaderModuleCreateInfo& info);
  void add_pipeline(VkPipeline pipeline, const VkPipelineShaderStageCreateInfo& stage);
  void set_name(const VkDebugUtilsObjectNameInfoEXT& info);

  void add_pool(VkCommandPool pool, std::uint32_t family) { families_of_pools_[pool] = family; }
  void remove_pool(VkCommandPool pool);
  void add_buffer(VkCommandBuffer buffer, VkCommandPool pool) { recordings_[buffer] = {pool}; }
  void remove_buffer(VkCommandBuffer buffer);

  void begin(VkCommandBuffer buffer, VkCommandBufferUsageFlags usage);
  void bind(VkCommandBuffer buffer, VkPipeline pipeline) { recordings_[buffer].bound = pipeline; }
  void execute(VkCommandBuffer buffer, std::span<const VkCommandBuffer> secondaries);
  // `groups` is empty if the device reads them from a buffer.
  void before_dispatch(VkCommandBuffer buffer, std::span<const std::size_t> groups);
  void after_dispatch(VkCommandBuffer buffer);

  struct Submitted {
    std::vector<VkCommandBuffer> buffers;
    std::vector<std::pair<VkSemaphore, std::uint64_t>> signals;  // of timeline semaphores
    std::vector<VkFence> fences;
  };
  // Before the driver gets it.
  void submit(VkQueue queue, Submitted work);

  // The ways in which a program learns that work has ended. A null queue stands for all.
  void note_signalled(VkFence fence);
  void note_reached(VkSemaphore semaphore, std::uint64_t value);
  void note_idle(VkQueue queue);

 private:
  struct Code {
    std::string name;
    std::uint64_t hash = 0;
  };
  // A query pool, with the kernel of each pair of stamps in it.
  struct Queries {
    VkQueryPool pool = nullptr;  // null if its dispatches cannot be timed
    std::uint32_t family = 0;
    std::vector<tally::Writer::KernelId> kernels;
  };
  struct Recording {
    VkCommandPool pool = nullptr;
    VkPipeline bound = nullptr;
    bool may_overlap = false;  // with another submission of itself
    std::shared_ptr<Queries> open;
    std::vector<std::shared_ptr<Queries>> all;  // with those of its secondary buffers
  };
  struct Pending {
    VkQueue queue;
    Submitted work;
    std::vector<std::shared_ptr<Queries>> queries;
  };

  tally::Writer::KernelId identify(VkPipeline pipeline, std::span<const std::size_t> groups);
  std::shared_ptr<Queries> open_queries(VkCommandBuffer buffer, std::uint32_t family);
  void stamp(VkCommandBuffer buffer, const Queries& queries, std::size_t query) const;
  void read(const Queries& queries);
  void end_buffer(VkCommandBuffer buffer);
  // Reads the work for which `has_ended` holds, and all that came before it on its queue.
  template <class Test>
  void end_work(const Test& has_ended);

  VkDevice device_;
  const DeviceFunctions& call_;
  tally::Writer& tally_;
  std::vector<VkQueueFamilyProperties> families_;
  std::vector<Ticks> ticks_;
  std::unordered_map<std::uint64_t, Code> modules_;  // by their handles
  std::unordered_map<std::uint64_t, Code> pipelines_;
  std::unordered_map<VkCommandPool, std::uint32_t> families_of_pools_;
  std::vector<VkQueryPool> spare_pools_;
  std::unordered_map<VkCommandBuffer, Recording> recordings_;
  std::list<Pending> pending_;
};

// The struct of this type in a chain; null if there is none.
template <class Struct>
const Struct* find_in_chain(const void* next, VkStructureType type) {
  const auto* each = static_cast<const VkBaseInStructure*>(next);
  while (each != nullptr && each->sType != type) each = each->pNext;
  return reinterpret_cast<const Struct*>(each);
}

}  // namespace kerf::vulkan
