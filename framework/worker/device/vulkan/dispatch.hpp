// Binds a call's arguments to a shader's descriptors and push constants, and records the dispatch.
#pragma once

#include "worker/device/vulkan/batch.hpp"
#include "worker/device/vulkan/program.hpp"

namespace kerf::vulkan {

class Dispatcher {
 public:
  Dispatcher(const Context& context, Batch& batch) : context_(context), batch_(batch) {}

  // The call has passed check_call. Throws CaseError if an argument does not suit its binding.
  void record(BuiltShader& built, const DispatchSize& shape, std::span<const Argument> arguments);

 private:
  // One call's arguments, taken in the order of its shader's parameters.
  struct Arguments {
    const Signature& signature;
    std::span<const Argument> all;
    std::size_t next_handle = 0;
    std::size_t next_value = 0;

    const Argument& take_handle() { return all[next_handle++]; }
    std::string last_name() const { return name_argument(signature, next_handle - 1); }
    void take_values(const std::vector<ShaderMember>& members, std::span<std::byte> block);
  };

  VkDescriptorBufferInfo bind_buffer(const ShaderBinding& binding, Arguments& arguments);
  VkDescriptorBufferInfo bind_values(const ShaderBinding& binding, Arguments& arguments);
  VkDescriptorImageInfo bind_image(const ShaderBinding& binding, Arguments& arguments);

  const Context& context_;
  Batch& batch_;
  std::map<SamplerMode, Shared<VkSampler>> samplers_;
};

}  // namespace kerf::vulkan
