// The work of kerf-shader. Each function throws an exception whose message is for the user.
#pragma once

#include "worker/shaders/requests.hpp"

namespace kerf::shader {

using Words = std::vector<std::uint32_t>;

inline std::string bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

Shader compile(const GlslRequest& request);
Shader reflect(const ReflectionRequest& request);

}  // namespace kerf::shader
