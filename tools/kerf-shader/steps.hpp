// The work of kerf-shader. Each function throws an exception whose message is for the user.
#pragma once

#include "worker/shaders/requests.hpp"

namespace kerf::shader {

using Words = std::vector<std::uint32_t>;

inline std::string bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

inline constexpr std::size_t header_words = 5;

// A copy for reflection, in which each cooperative matrix is an array.
struct PlainModule {
  Words words;
  Words capabilities;  // of the original
};
PlainModule without_matrices(const Words& words);

Shader compile(const GlslRequest& request);
Shader reflect(const ReflectionRequest& request);

}  // namespace kerf::shader
