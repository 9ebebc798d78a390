#include "worker/device/vulkan/dispatch.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"

namespace kerf::vulkan {

void Dispatcher::Arguments::take_values(const std::vector<ShaderMember>& members,
                                        std::span<std::byte> block) {
  std::ranges::fill(block, std::byte{0});
  for (const ShaderMember& each : members)
    std::memcpy(&block[each.offset], all[next_value++].value, each.bytes);
}

VkDescriptorBufferInfo Dispatcher::bind_buffer(const ShaderBinding& binding, Arguments& arguments) {
  const VkPhysicalDeviceLimits& limits = context_.physical->limits();
  const bool is_uniform = binding.kind == ShaderBinding::Kind::uniform_array;
  const Argument& argument = arguments.take_handle();
  const Buffer& buffer = static_cast<BufferMemory*>(argument.address.memory)->buffer;
  const std::uint64_t offset = argument.address.offset;
  const std::uint64_t rest = buffer.bytes - offset;
  const std::uint64_t own = argument.bytes == 0 ? rest : argument.bytes;
  if (own < binding.least_bytes) {
    throw CaseError(Status::failed, "{}: its block has {}, but the buffer only {}",
                    arguments.last_name(), counted(binding.least_bytes, "byte"), own);
  }
  const std::uint64_t step =
      is_uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
  if (offset % step != 0) {
    throw CaseError(Status::skipped, "{}: this device needs offsets that are multiples of {} bytes",
                    arguments.last_name(), step);
  }
  if (is_uniform && binding.least_bytes > limits.maxUniformBufferRange) {
    throw CaseError(Status::skipped, "{}: this device's uniform blocks have up to {} bytes",
                    arguments.last_name(), limits.maxUniformBufferRange);
  }
  batch_.keep(buffer.handle);
  // With the guard zone, unless the shader would take that for a part of its array.
  const std::uint64_t range = is_uniform ? binding.least_bytes : binding.asks_length ? own : rest;
  return {buffer.handle.get(), offset,
          std::min<std::uint64_t>(range, limits.maxStorageBufferRange)};
}

// They go to the device's own memory, or each read of one would cross the bus.
VkDescriptorBufferInfo Dispatcher::bind_values(const ShaderBinding& binding, Arguments& arguments) {
  constexpr std::uint64_t step = 16;
  const std::uint64_t bytes = (binding.least_bytes + step - 1) / step * step;
  const Scratch host = batch_.scratch(bytes, Context::Side::host);
  const Scratch device = batch_.scratch(bytes, Context::Side::device);
  arguments.take_values(binding.members, {host.mapped, bytes});
  const VkBufferCopy region{host.offset, device.offset, bytes};
  context_.call.CmdCopyBuffer(batch_.commands(), host.buffer, device.buffer, 1, &region);
  return {device.buffer, device.offset, bytes};
}

VkDescriptorImageInfo Dispatcher::bind_image(const ShaderBinding& binding, Arguments& arguments) {
  using enum ShaderBinding::Kind;
  VkDescriptorImageInfo info{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  bool can_filter = true;
  if (binding.kind != sampler) {
    const Image& image = static_cast<Image&>(*arguments.take_handle().address.memory);
    const std::string format = format_name(image.layout);
    if (image.layout.dimensions != binding.dimensions ||
        (!binding.format.empty() && binding.format != format)) {
      throw CaseError(Status::failed, "{}: takes a {}D image{}, but got a {}D one of {}",
                      arguments.last_name(), binding.dimensions,
                      binding.format.empty() ? "" : " of " + binding.format,
                      image.layout.dimensions, format);
    }
    if (binding.kind == storage_image &&
        (image.features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) == 0)
      throw CaseError(Status::skipped, "this device has no storage image of {}", format);
    const bool has_integers =
        image.layout.type >= ChannelType::int8 && image.layout.type <= ChannelType::uint32;
    const char kind = !has_integers ? 'f' : image.layout.type >= ChannelType::uint8 ? 'u' : 'i';
    if (binding.format.empty() && kind != binding.members[0].fields[0].kind) {
      throw CaseError(Status::failed, "{}: takes another kind of number than an image of {} gives",
                      arguments.last_name(), format);
    }
    can_filter = (image.features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) != 0;
    batch_.keep(image.view);
    info.imageView = image.view.get();
  }
  if (binding.kind == sampler || binding.kind == image_with_sampler) {
    const SamplerMode& mode = arguments.take_handle().sampler;
    if (mode.linear && !can_filter)
      throw CaseError(Status::skipped, "this device has no linear filter for that format");
    Shared<VkSampler>& made = samplers_[mode];
    if (!made) made = context_.make_sampler(mode);
    info.sampler = made.get();
  }
  return info;
}

void Dispatcher::record(BuiltShader& built, const DispatchSize& shape,
                        std::span<const Argument> arguments) {
  const DeviceFunctions& call = context_.call;
  const BuiltShader::Pipeline pipeline = built.pipeline_for(shape);
  const std::vector<VkDescriptorSet> sets = batch_.begin_command(built.set_layouts);
  batch_.keep(pipeline.handle);
  Arguments given{built.signature, arguments};
  given.next_value =
      std::ranges::find(arguments, ArgumentKind::value, &Argument::kind) - arguments.begin();
  for (const ShaderBinding& binding : built.shader.bindings) {
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    if (binding.kind < ShaderBinding::Kind::uniform_values) buffer = bind_buffer(binding, given);
    if (binding.kind == ShaderBinding::Kind::uniform_values) buffer = bind_values(binding, given);
    if (binding.kind > ShaderBinding::Kind::uniform_values) image = bind_image(binding, given);
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets[binding.set],
                                     .dstBinding = binding.number,
                                     .descriptorCount = 1,
                                     .descriptorType = descriptor_type(binding.kind),
                                     .pImageInfo = &image,
                                     .pBufferInfo = &buffer};
    call.UpdateDescriptorSets(context_.handle, 1, &write, 0, nullptr);
  }
  VkCommandBuffer commands = batch_.commands();
  call.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
  if (!sets.empty()) {
    call.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, built.layout.get(), 0,
                               static_cast<std::uint32_t>(sets.size()), sets.data(), 0, nullptr);
  }
  if (std::vector<std::byte> pushed(built.push_bytes); !pushed.empty()) {
    given.take_values(built.shader.push_constants, pushed);
    call.CmdPushConstants(commands, built.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          built.push_bytes, pushed.data());
  }
  batch_.timed([&](VkCommandBuffer into) {
    call.CmdDispatch(into, pipeline.groups[0], pipeline.groups[1], pipeline.groups[2]);
  });
}

}  // namespace kerf::vulkan
