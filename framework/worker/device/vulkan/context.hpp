// An open Vulkan device, and its buffers and images.
#pragma once

#include <memory>
#include <type_traits>

#include "worker/device/queue.hpp"
#include "worker/device/vulkan/physical_device.hpp"

namespace kerf::vulkan {

// A handle that keeps its device open. Commands share it for as long as they are queued.
template <class Object>
using Shared = std::shared_ptr<std::remove_pointer_t<Object>>;

struct Buffer {
  Shared<VkBuffer> handle;
  std::uint64_t bytes = 0;
  std::byte* mapped = nullptr;  // if it is the host's
};

struct Image final : Memory {
  Shared<VkImage> handle;
  Shared<VkImageView> view;  // it keeps the image
  ImageLayout layout;
  VkFormatFeatureFlags features = 0;

  std::uint64_t bytes() const;
  VkBufferImageCopy whole(std::uint64_t buffer_offset) const;
};

struct BufferMemory final : Memory {
  Buffer buffer;
};

// As GLSL spells it, such as rgba8.
std::string format_name(const ImageLayout& layout);

class Context : public Handle, public std::enable_shared_from_this<Context> {
 public:
  explicit Context(std::shared_ptr<const PhysicalDevice> device);
  ~Context() override { call.DestroyDevice(handle, nullptr); }

  template <class Object, class Destroy>
  Shared<Object> share(Object object, Destroy destroy, std::shared_ptr<void> kept = {}) const {
    return {object, [self = shared_from_this(), destroy, kept = std::move(kept)](Object each) {
              destroy(self->handle, each, nullptr);
            }};
  }

  template <class Info, class Object, class Destroy>
  Shared<Object> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                         Object*),
                      Destroy destroy, const std::type_identity_t<Info>& info,
                      std::string_view action, std::shared_ptr<void> kept = {}) const {
    Object object{};
    check(create(handle, &info, nullptr, &object), action);
    return share(object, destroy, std::move(kept));
  }

  enum class Side { device, host };
  Buffer make_buffer(std::uint64_t bytes, Side side) const;
  std::unique_ptr<Image> make_image(const ImageLayout& layout) const;
  Shared<VkSampler> make_sampler(const SamplerMode& mode) const;

  std::shared_ptr<const PhysicalDevice> physical;
  VkDevice handle;
  DeviceFunctions call;

 private:
  Shared<VkDeviceMemory> allocate(const VkMemoryRequirements& needs, Side side) const;
};

}  // namespace kerf::vulkan
