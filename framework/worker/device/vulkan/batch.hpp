// The commands between two waits: one command buffer, in which each command follows a barrier and
// lies between two timestamps. It is submitted whole, so the host's pace never shows in the stamps.
#pragma once

#include <span>
#include <vector>

#include "worker/device/vulkan/context.hpp"
#include "worker/device/vulkan/ticks.hpp"

namespace kerf::vulkan {

// Bytes in a buffer that are the batch's until it has ended.
struct Scratch {
  VkBuffer buffer;
  std::uint64_t offset;
  std::byte* mapped;
};

class Batch {
 public:
  explicit Batch(std::shared_ptr<const Context> context);

  // Each command begins with this. It ends a batch that has no room for the command and its
  // descriptor sets, and gives the sets.
  std::vector<VkDescriptorSet> begin_command(std::span<const VkDescriptorSetLayout> layouts = {});

  // What is recorded outside `timed` is no part of the command's time.
  VkCommandBuffer commands() const { return commands_; }
  template <class Record>
  void timed(const Record& record) {
    begin_timing();
    record(commands_);
    stamp(2 * count_ + 1);
    ++count_;
  }

  void keep(std::shared_ptr<const void> handle) { kept_.push_back(std::move(handle)); }
  Scratch scratch(std::uint64_t bytes, Context::Side side);

  // Copies `from` once the batch has ended.
  void deliver(const Scratch& from, void* to, std::uint64_t bytes);
  bool delivers_to(const void* start, std::uint64_t bytes) const;

  void submit_and_wait();
  std::span<const Stamps> collect();

 private:
  struct Arena {
    Buffer buffer;
    std::uint64_t used = 0;
  };
  struct Delivery {
    const std::byte* from;
    std::span<std::byte> to;
  };

  // Reads the stamps of a batch that has ended, and begins the next. `collect` does so if it can,
  // as that is in neither the wall time nor the enqueue time.
  void renew();
  void stamp(std::uint32_t query) const;
  void begin_timing() const;
  void barrier(VkPipelineStageFlags before, VkAccessFlags access) const;
  void read_stamps(std::uint32_t count);

  std::shared_ptr<const Context> context_;
  const DeviceFunctions& call_;
  VkQueue queue_ = nullptr;
  Shared<VkCommandPool> command_pool_;
  Shared<VkDescriptorPool> descriptor_pool_;
  Shared<VkQueryPool> queries_;  // null if the queue has no timestamps
  Ticks ticks_;
  VkCommandBuffer commands_ = nullptr;
  enum class Stage { empty, recording, ended } stage_ = Stage::ended;
  std::uint32_t count_ = 0;  // of its commands
  std::array<Arena, 2> arenas_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::vector<Delivery> deliveries_;
  std::vector<Stamps> ended_;
  std::vector<Stamps> collected_;
};

}  // namespace kerf::vulkan
