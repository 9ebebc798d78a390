#include "worker/device/vulkan/context.hpp"

#include <algorithm>

namespace kerf::vulkan {
namespace {

struct Formats {
  const char* suffix;                   // in GLSL
  std::array<VkFormat, 3> by_channels;  // 1, 2 and 4
};

// In the order of ChannelType.
constexpr std::array<Formats, channel_bytes.size()> formats{
    {{"32f", {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT}},
     {"16f", {VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT}},
     {"8i", {VK_FORMAT_R8_SINT, VK_FORMAT_R8G8_SINT, VK_FORMAT_R8G8B8A8_SINT}},
     {"16i", {VK_FORMAT_R16_SINT, VK_FORMAT_R16G16_SINT, VK_FORMAT_R16G16B16A16_SINT}},
     {"32i", {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32A32_SINT}},
     {"8ui", {VK_FORMAT_R8_UINT, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8B8A8_UINT}},
     {"16ui", {VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16A16_UINT}},
     {"32ui", {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT}},
     {"8_snorm", {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8B8A8_SNORM}},
     {"16_snorm", {VK_FORMAT_R16_SNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM}},
     {"8", {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM}},
     {"16", {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM}}}};

const Formats& formats_of(const ImageLayout& layout) {
  return formats.at(static_cast<std::size_t>(layout.type));
}

VkExtent3D extent_of(const ImageLayout& layout) {
  const auto side = [&](std::size_t at) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(layout.extent.at(at), UINT32_MAX));
  };
  return {side(0), side(1), side(2)};
}

}  // namespace

std::string format_name(const ImageLayout& layout) {
  return std::string("rgba", layout.channels) + formats_of(layout).suffix;
}

std::uint64_t Image::bytes() const {
  return layout.extent[0] * layout.extent[1] * layout.extent[2] * layout.channels *
         channel_bytes.at(static_cast<std::size_t>(layout.type));
}

VkBufferImageCopy Image::whole(std::uint64_t buffer_offset) const {
  return {.bufferOffset = buffer_offset,
          .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
          .imageExtent = extent_of(layout)};
}

Context::Context(std::shared_ptr<const PhysicalDevice> device)
    : physical(std::move(device)),
      handle(physical->create_device()),
      call{[this](const char* name) {
        return physical->instance->call.GetDeviceProcAddr(handle, name);
      }} {}

// Vulkan lists the types of memory so that the first with the wanted properties is the best.
Shared<VkDeviceMemory> Context::allocate(const VkMemoryRequirements& needs, Side side) const {
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr std::array<VkMemoryPropertyFlags, 2> for_host{
      mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable};
  constexpr std::array<VkMemoryPropertyFlags, 2> for_device{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0};
  const VkPhysicalDeviceMemoryProperties& memory = physical->memory;
  for (const VkMemoryPropertyFlags wanted : side == Side::host ? for_host : for_device) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1U) == 0 ||
          (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
        continue;
      return make(call.AllocateMemory, call.FreeMemory,
                  {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type},
                  "an allocation");
    }
  }
  throw CaseError(Status::failed, "this device has no type of memory for it");
}

Buffer Context::make_buffer(std::uint64_t bytes, Side side) const {
  // So that a shader can read the last bytes as a part of a word or a vector.
  constexpr std::uint64_t step = 16;
  Buffer made{.bytes = (bytes + step - 1) / step * step};
  const auto memory = std::make_shared<Shared<VkDeviceMemory>>();
  made.handle =
      make(call.CreateBuffer, call.DestroyBuffer,
           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = made.bytes,
            .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
           "making a buffer", memory);
  VkMemoryRequirements needs{};
  call.GetBufferMemoryRequirements(handle, made.handle.get(), &needs);
  *memory = allocate(needs, side);
  check(call.BindBufferMemory(handle, made.handle.get(), memory->get(), 0), "making a buffer");
  void* mapped = nullptr;
  if (side == Side::host)
    check(call.MapMemory(handle, memory->get(), 0, VK_WHOLE_SIZE, 0, &mapped), "mapping a buffer");
  made.mapped = static_cast<std::byte*>(mapped);
  return made;
}

std::unique_ptr<Image> Context::make_image(const ImageLayout& layout) const {
  const InstanceFunctions& ask = physical->instance->call;
  VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .imageType = static_cast<VkImageType>(layout.dimensions - 1),
                         .format = formats_of(layout).by_channels.at(layout.channels / 2),
                         .extent = extent_of(layout),
                         .mipLevels = 1,
                         .arrayLayers = 1,
                         .samples = VK_SAMPLE_COUNT_1_BIT,
                         .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                  VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT};
  VkFormatProperties format{};
  ask.GetPhysicalDeviceFormatProperties(physical->handle, info.format, &format);
  auto made = std::make_unique<Image>();
  made->layout = layout;
  made->features = format.optimalTilingFeatures;
  if ((made->features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0)
    info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  VkImageFormatProperties most{};
  if (ask.GetPhysicalDeviceImageFormatProperties(physical->handle, info.format, info.imageType,
                                                 info.tiling, info.usage, 0, &most) != VK_SUCCESS)
    throw CaseError(Status::skipped, "this device has no image of that format");
  if (info.extent.width > most.maxExtent.width || info.extent.height > most.maxExtent.height ||
      info.extent.depth > most.maxExtent.depth)
    throw CaseError(Status::skipped, "this device has no image of that size");

  const auto memory = std::make_shared<Shared<VkDeviceMemory>>();
  made->handle = make(call.CreateImage, call.DestroyImage, info, "making an image", memory);
  VkMemoryRequirements needs{};
  call.GetImageMemoryRequirements(handle, made->handle.get(), &needs);
  *memory = allocate(needs, Side::device);
  check(call.BindImageMemory(handle, made->handle.get(), memory->get(), 0), "making an image");
  made->view = make(call.CreateImageView, call.DestroyImageView,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                     .image = made->handle.get(),
                     .viewType = static_cast<VkImageViewType>(layout.dimensions - 1),
                     .format = info.format,
                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}},
                    "making an image", made->handle);
  return made;
}

// Its coordinates are always normalized, as GLSL's `texture` takes them.
Shared<VkSampler> Context::make_sampler(const SamplerMode& mode) const {
  constexpr std::array edges{
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
      VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
  const VkSamplerAddressMode edge = edges.at(static_cast<std::size_t>(mode.edge));
  const VkFilter filter = mode.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  return make(call.CreateSampler, call.DestroySampler,
              {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
               .magFilter = filter,
               .minFilter = filter,
               .addressModeU = edge,
               .addressModeV = edge,
               .addressModeW = edge},
              "making a sampler");
}

}  // namespace kerf::vulkan
