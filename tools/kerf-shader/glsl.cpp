// GLSL to SPIR-V, by glslang.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <chrono>
#include <deque>
#include <limits>

#include "base/error.hpp"
#include "steps.hpp"

namespace kerf::shader {
namespace {

class GivenFiles final : public glslang::TShader::Includer {
 public:
  explicit GivenFiles(const GlslRequest& request) : request_(request) {}

  // glslang asks this for "name" too, when nothing local is found.
  IncludeResult* includeSystem(const char* name, const char* from, std::size_t depth) override {
    constexpr std::size_t deepest = 200;
    const auto names = request_.included.find(from);
    if (depth > deepest || names == request_.included.end() || !names->second.contains(name))
      return nullptr;
    const auto& [file, text] = *request_.texts.find(names->second.at(name));
    return &results_.emplace_back(file, text.data(), text.size(), nullptr);
  }
  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  const GlslRequest& request_;
  std::deque<IncludeResult> results_;
};

// The device's own limits are checked later.
TBuiltInResource without_group_limits() {
  TBuiltInResource limits = *GetDefaultResources();
  limits.maxComputeWorkGroupSizeX = limits.maxComputeWorkGroupSizeY =
      limits.maxComputeWorkGroupSizeZ = std::numeric_limits<int>::max();
  return limits;
}

}  // namespace

Shader compile(const GlslRequest& request) {
  using namespace glslang;
  constexpr std::array targets{std::pair{EShTargetVulkan_1_0, EShTargetSpv_1_0},
                               std::pair{EShTargetVulkan_1_1, EShTargetSpv_1_3},
                               std::pair{EShTargetVulkan_1_2, EShTargetSpv_1_5},
                               std::pair{EShTargetVulkan_1_3, EShTargetSpv_1_6}};
  constexpr int usual_version = 450;
  const auto start = std::chrono::steady_clock::now();
  InitializeProcess();
  TShader stage(EShLangCompute);
  const char* text = request.texts.at(request.name).c_str();
  const char* name = request.name.c_str();
  const std::string preamble =
      "#extension GL_GOOGLE_include_directive : enable\n" + request.preamble;
  stage.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
  stage.setPreamble(preamble.c_str());
  stage.setEnvInput(EShSourceGlsl, EShLangCompute, EShClientVulkan, 100);
  stage.setEnvClient(EShClientVulkan, targets.at(request.vulkan_minor).first);
  stage.setEnvTarget(EShTargetSpv, targets.at(request.vulkan_minor).second);

  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  const TBuiltInResource limits = without_group_limits();
  GivenFiles files(request);
  if (!stage.parse(&limits, usual_version, false, rules, files)) {
    const std::string_view log = stage.getInfoLog();
    if (log.find("extension not supported") == std::string_view::npos)
      throw Error("the shader does not compile:\n{}", log);
    throw Error(
        "the shader needs more than kerf's glslang {}.{} knows; give kerf the SPIR-V that a newer "
        "compiler makes of it:\n{}",
        GetVersion().major, GetVersion().minor, log);
  }
  TProgram program;
  program.addShader(&stage);
  if (!program.link(rules)) throw Error("the shader does not link:\n{}", program.getInfoLog());
  Words words;
  GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  return {.spirv = bytes_of(words), .compile_ns = took.count()};
}

}  // namespace kerf::shader
