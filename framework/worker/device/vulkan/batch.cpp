#include "worker/device/vulkan/batch.hpp"

#include <algorithm>
#include <utility>

namespace kerf::vulkan {
namespace {

constexpr std::uint32_t most_in_batch = 2048;
constexpr VkPipelineStageFlags all_stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags all_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

Shared<VkDescriptorPool> make_descriptor_pool(const Context& context) {
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 8 * most_in_batch}};
  for (const auto type : {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                          VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLER,
                          VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER})
    sizes.push_back({type, most_in_batch});
  return context.make(context.call.CreateDescriptorPool, context.call.DestroyDescriptorPool,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                       .maxSets = 2 * most_in_batch,
                       .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
                       .pPoolSizes = sizes.data()},
                      "making a descriptor pool");
}

}  // namespace

Batch::Batch(std::shared_ptr<const Context> context)
    : context_(std::move(context)),
      call_(context_->call),
      command_pool_(context_->make(call_.CreateCommandPool, call_.DestroyCommandPool,
                                   {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = *context_->physical->queue_family},
                                   "making a command pool")),
      descriptor_pool_(make_descriptor_pool(*context_)),
      ticks_(context_->physical->timestamp_bits, context_->physical->limits().timestampPeriod) {
  call_.GetDeviceQueue(context_->handle, *context_->physical->queue_family, 0, &queue_);
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = command_pool_.get(),
                                         .commandBufferCount = 1};
  check(call_.AllocateCommandBuffers(context_->handle, &info, &commands_),
        "making a command buffer");
  if (context_->physical->timestamp_bits == 0) return;
  queries_ = context_->make(call_.CreateQueryPool, call_.DestroyQueryPool,
                            {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                             .queryType = VK_QUERY_TYPE_TIMESTAMP,
                             .queryCount = 2 * most_in_batch},
                            "making a query pool");
  call_.ResetQueryPool(context_->handle, queries_.get(), 0, 2 * most_in_batch);
}

void Batch::renew() {
  if (stage_ != Stage::ended) return;
  read_stamps(std::exchange(count_, 0));
  check(call_.ResetCommandPool(context_->handle, command_pool_.get(), 0), "resetting the commands");
  call_.ResetDescriptorPool(context_->handle, descriptor_pool_.get(), 0);
  kept_.clear();
  for (Arena& arena : arenas_) arena.used = 0;
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(call_.BeginCommandBuffer(commands_, &info), "beginning a command buffer");
  stage_ = Stage::empty;
}

std::vector<VkDescriptorSet> Batch::begin_command(std::span<const VkDescriptorSetLayout> layouts) {
  check_command_count(ended_.size() + count_ + 1);
  if (count_ == most_in_batch) submit_and_wait();
  renew();
  std::vector<VkDescriptorSet> sets(layouts.size());
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         descriptor_pool_.get(),
                                         static_cast<std::uint32_t>(sets.size()), layouts.data()};
  const auto allocate = [&] {
    return call_.AllocateDescriptorSets(context_->handle, &info, sets.data());
  };
  if (!sets.empty() && allocate() != VK_SUCCESS) {
    submit_and_wait();
    renew();
    check(allocate(), "making a descriptor set");
  }
  stage_ = Stage::recording;
  return sets;
}

void Batch::barrier(VkPipelineStageFlags before, VkAccessFlags access) const {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, all_writes, access};
  call_.CmdPipelineBarrier(commands_, all_stages, before, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

// A stamp at the top of the pipe would be written while the command before still runs.
void Batch::stamp(std::uint32_t query) const {
  if (queries_)
    call_.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(), query);
}

void Batch::begin_timing() const {
  barrier(all_stages, all_writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT |
                          VK_ACCESS_TRANSFER_READ_BIT);
  stamp(2 * count_);
}

Scratch Batch::scratch(std::uint64_t bytes, Context::Side side) {
  constexpr std::uint64_t widest_alignment = 256;
  constexpr std::uint64_t least_bytes = 64 << 10;
  Arena& arena = arenas_.at(static_cast<std::size_t>(side));
  if (arena.used + bytes > arena.buffer.bytes) {
    keep(arena.buffer.handle);
    // It doubles, so that later batches soon allocate nothing, but not beyond what any driver
    // gives.
    constexpr std::uint64_t most_spare_bytes = std::uint64_t{1} << 30;
    const std::uint64_t doubled = std::clamp(2 * arena.buffer.bytes, least_bytes, most_spare_bytes);
    arena = {context_->make_buffer(std::max(bytes, doubled), side)};
  }
  const std::uint64_t offset = arena.used;
  arena.used += (bytes + widest_alignment - 1) / widest_alignment * widest_alignment;
  return {arena.buffer.handle.get(), offset,
          side == Context::Side::host ? arena.buffer.mapped + offset : nullptr};
}

void Batch::deliver(const Scratch& from, void* to, std::uint64_t bytes) {
  deliveries_.push_back({from.mapped, {static_cast<std::byte*>(to), bytes}});
}

bool Batch::delivers_to(const void* start, std::uint64_t bytes) const {
  const auto* first = static_cast<const std::byte*>(start);
  return std::ranges::any_of(deliveries_, [&](const Delivery& each) {
    return std::less()(first, each.to.data() + each.to.size()) &&
           std::less()(each.to.data(), first + bytes);
  });
}

void Batch::submit_and_wait() {
  if (stage_ != Stage::recording) return;
  stage_ = Stage::ended;
  const auto deliveries = std::exchange(deliveries_, {});
  const std::uint32_t count =
      std::exchange(count_, 0);  // work that fails leaves no stamps to wait for
  if (!deliveries.empty()) barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  check(call_.EndCommandBuffer(commands_), "recording the commands");
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands_};
  check(call_.QueueSubmit(queue_, 1, &info, nullptr), "submitting the commands");
  check(call_.QueueWaitIdle(queue_), "waiting for the device");
  for (const auto& [from, to] : deliveries) std::copy_n(from, to.size(), to.data());
  count_ = count;
}

void Batch::read_stamps(std::uint32_t count) {
  std::vector<std::uint64_t> stamps(std::size_t{2} * count);
  VkResult code = VK_NOT_READY;
  if (queries_ && count > 0) {
    code = call_.GetQueryPoolResults(
        context_->handle, queries_.get(), 0, 2 * count, std::span(stamps).size_bytes(),
        stamps.data(), sizeof(std::uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    check(code, "reading the timestamps");
    call_.ResetQueryPool(context_->handle, queries_.get(), 0, 2 * count);
  }
  for (std::size_t at = 0; at < stamps.size(); at += 2) {
    ended_.push_back(code == VK_SUCCESS
                         ? Stamps{ticks_.to_ns(stamps[at]), ticks_.to_ns(stamps[at + 1])}
                         : Stamps{});
  }
}

std::span<const Stamps> Batch::collect() {
  renew();
  collected_.swap(ended_);
  ended_.clear();
  return collected_;
}

}  // namespace kerf::vulkan
