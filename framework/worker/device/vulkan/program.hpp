// A shader on a device: its layouts, and a pipeline for each size of group that it is called with.
#pragma once

#include <map>

#include "worker/device/vulkan/context.hpp"

namespace kerf::vulkan {

VkDescriptorType descriptor_type(ShaderBinding::Kind kind);

// Its parameters are its buffers, images and samplers by set and binding, then the members of its
// uniform blocks, and last its push constants.
class BuiltShader {
 public:
  BuiltShader(std::shared_ptr<const Context> context, const ProgramSource& source,
              const std::string& name);

  struct Pipeline {
    Shared<VkPipeline> handle;  // it keeps the layouts
    std::array<std::uint32_t, 3> groups;
  };
  // Chooses the size of a group, if the call does not. Throws CaseError if the call cannot be made.
  Pipeline pipeline_for(const DispatchSize& shape);

  Shader shader;
  Signature signature;  // its resources are those of the latest pipeline
  std::vector<VkDescriptorSetLayout> set_layouts;
  Shared<VkPipelineLayout> layout;
  std::uint32_t push_bytes = 0;

 private:
  using Group = std::array<std::size_t, 3>;
  struct Variant {
    Shared<VkPipeline> handle;
    Resources resources;
  };

  void make_layouts();
  Group choose_group(const DispatchSize& shape) const;
  Variant make_variant(const Group& group, std::uint64_t local_bytes) const;
  Resources read_statistics(VkPipeline pipeline) const;

  std::shared_ptr<const Context> context_;
  ProgramSource source_;
  std::map<std::pair<Group, std::uint64_t>, Variant> variants_;
};

class ShaderKernel final : public Kernel {
 public:
  explicit ShaderKernel(BuiltShader& of) : built(of) {}
  const Signature& signature() const override { return built.signature; }

  BuiltShader& built;  // the program's
};

std::unique_ptr<Program> build_program(std::shared_ptr<const Context> context,
                                       const ProgramSource& source);

std::unique_ptr<Queue> open_queue(std::shared_ptr<const PhysicalDevice> physical,
                                  const Device& device);

}  // namespace kerf::vulkan
