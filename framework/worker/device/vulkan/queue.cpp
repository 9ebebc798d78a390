// A Vulkan device as an in-order queue. Transfers go through memory that the host has mapped, and
// their time is that of the device's copy alone.
#include <algorithm>
#include <cstring>

#include "worker/device/vulkan/dispatch.hpp"

namespace kerf::vulkan {
namespace {

class VulkanQueue final : public Queue {
 public:
  VulkanQueue(std::shared_ptr<const PhysicalDevice> physical, Device device)
      : device_(std::move(device)),
        capabilities_(physical->capabilities()),
        context_(std::make_shared<Context>(std::move(physical))) {}

  const Device& device() const override { return device_; }
  const Capabilities& capabilities() const override { return capabilities_; }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    auto made = std::make_unique<BufferMemory>();
    made->buffer = context_->make_buffer(bytes, Context::Side::device);
    return made;
  }

  // It keeps the one layout that serves every use.
  std::unique_ptr<Memory> allocate_image(const ImageLayout& layout) override {
    auto made = context_->make_image(layout);
    batch_.begin_command();
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = use(*made).handle.get(),
                                       .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    call_.CmdPipelineBarrier(batch_.commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                             &barrier);
    return made;
  }

  std::unique_ptr<Program> build(const ProgramSource& source) override {
    return build_program(context_, source);
  }

  // Vulkan fills only with a word. Any other pattern is copied from a stretch of it, over and over.
  void fill(Address to, std::uint64_t bytes, std::span<const std::byte> pattern) override {
    constexpr std::uint64_t longest_stretch = 1 << 20;
    std::uint32_t word = 0;
    bool is_word = (to.offset | bytes) % sizeof word == 0;
    for (std::size_t at = sizeof word; at < pattern.size(); ++at)
      is_word = is_word && pattern[at] == pattern[at - sizeof word];
    batch_.begin_command();
    VkBuffer target = use(to);
    if (is_word) {
      repeat(pattern, std::as_writable_bytes(std::span(&word, 1)));
      batch_.timed(
          [&](VkCommandBuffer into) { call_.CmdFillBuffer(into, target, to.offset, bytes, word); });
      return;
    }
    const std::uint64_t stretch = std::min(bytes, longest_stretch);
    const Scratch source = batch_.scratch(stretch, Context::Side::host);
    repeat(pattern, {source.mapped, stretch});
    std::vector<VkBufferCopy> regions;
    for (std::uint64_t done = 0; done < bytes; done += stretch)
      regions.push_back({source.offset, to.offset + done, std::min(stretch, bytes - done)});
    record_copy(source.buffer, target, regions);
  }

  void write(Address to, std::uint64_t bytes, const void* from) override {
    const Scratch source = begin_write(from, bytes);
    record_copy(source.buffer, use(to), {{source.offset, to.offset, bytes}});
  }

  void read(Address from, std::uint64_t bytes, void* to) override {
    const Scratch target = begin_read(to, bytes);
    record_copy(use(from), target.buffer, {{from.offset, target.offset, bytes}});
  }

  void copy(Address to, Address from, std::uint64_t bytes) override {
    batch_.begin_command();
    record_copy(use(from), use(to), {{from.offset, to.offset, bytes}});
  }

  void enqueue_kernel(Kernel& kernel, const DispatchSize& shape,
                      std::span<const Argument> arguments) override {
    dispatcher_.record(static_cast<ShaderKernel&>(kernel).built, shape, arguments);
  }

  void write_image(Memory& to, const void* from) override {
    const Scratch source = begin_write(from, static_cast<Image&>(to).bytes());
    const Image& image = use(to);
    const VkBufferImageCopy region = image.whole(source.offset);
    batch_.timed([&](VkCommandBuffer into) {
      call_.CmdCopyBufferToImage(into, source.buffer, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL,
                                 1, &region);
    });
  }

  void read_image(Memory& from, void* to) override {
    const Scratch target = begin_read(to, static_cast<Image&>(from).bytes());
    const Image& image = use(from);
    const VkBufferImageCopy region = image.whole(target.offset);
    batch_.timed([&](VkCommandBuffer into) {
      call_.CmdCopyImageToBuffer(into, image.handle.get(), VK_IMAGE_LAYOUT_GENERAL, target.buffer,
                                 1, &region);
    });
  }

  void wait() override { batch_.submit_and_wait(); }
  std::span<const Stamps> collect() override { return batch_.collect(); }

 private:
  static void repeat(std::span<const std::byte> pattern, std::span<std::byte> into) {
    for (std::size_t at = 0; at < into.size(); ++at) into[at] = pattern[at & (pattern.size() - 1)];
  }

  VkBuffer use(Address address) {
    const Buffer& buffer = static_cast<BufferMemory*>(address.memory)->buffer;
    batch_.keep(buffer.handle);
    return buffer.handle.get();
  }

  const Image& use(Memory& memory) {
    const Image& image = static_cast<Image&>(memory);
    batch_.keep(image.view);
    return image;
  }

  Scratch begin_write(const void* from, std::uint64_t bytes) {
    if (batch_.delivers_to(from, bytes)) wait();
    batch_.begin_command();
    const Scratch source = batch_.scratch(bytes, Context::Side::host);
    std::memcpy(source.mapped, from, bytes);
    return source;
  }

  Scratch begin_read(void* to, std::uint64_t bytes) {
    batch_.begin_command();
    const Scratch target = batch_.scratch(bytes, Context::Side::host);
    batch_.deliver(target, to, bytes);
    return target;
  }

  void record_copy(VkBuffer from, VkBuffer to, const std::vector<VkBufferCopy>& regions) {
    batch_.timed([&](VkCommandBuffer into) {
      call_.CmdCopyBuffer(into, from, to, static_cast<std::uint32_t>(regions.size()),
                          regions.data());
    });
  }

  Device device_;
  Capabilities capabilities_;
  std::shared_ptr<const Context> context_;
  const DeviceFunctions& call_ = context_->call;
  Batch batch_{context_};
  Dispatcher dispatcher_{*context_, batch_};
};

}  // namespace

std::unique_ptr<Queue> open_queue(std::shared_ptr<const PhysicalDevice> physical,
                                  const Device& device) {
  return std::make_unique<VulkanQueue>(std::move(physical), device);
}

}  // namespace kerf::vulkan
