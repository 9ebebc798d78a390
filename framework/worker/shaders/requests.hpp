// What kerf asks of kerf-shader, in MessagePack. That is a program of its own, so that glslang and
// SPIRV-Cross are in no other, and a crash of theirs is a message.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "worker/shaders/shader.hpp"

namespace kerf {

// `kerf-shader compile` answers with a Shader that has only its SPIR-V and its compile time.
struct GlslRequest {
  std::string name;
  std::string preamble;
  std::uint32_t vulkan_minor = 2;
  std::map<std::string, std::string> texts;  // by the files' names
  // For each file, the names of the files that its #include lines mean.
  std::map<std::string, std::map<std::string, std::string>> included;
};

// `kerf-shader reflect` answers with the whole Shader.
struct ReflectionRequest {
  std::string spirv;
  std::string kernel;
  std::vector<std::string> constants;
  bool optimises = false;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GlslRequest, name, preamble, vulkan_minor, texts, included)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReflectionRequest, spirv, kernel, constants, optimises)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderField, kind, bytes, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderMember, name, type, offset, bytes, count, fields, is_read,
                                   is_written, has_atomics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderBinding, kind, set, number, members, least_bytes,
                                   asks_length, dimensions, format, is_normalized)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShaderConstant, id, bytes, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GroupSide, size, is_free, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shader, spirv, assembly, entry, bindings, push_constants,
                                   constants, group, takes_local_bytes, shared_bytes, capabilities,
                                   extensions, float_atomics, dimensions, most_dimensions, has_loop,
                                   compile_ns)

inline std::string as_message(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

}  // namespace kerf
