// Builds kerf's own kernels, which it has in OpenCL C and in GLSL.
#pragma once

#include "worker/device/backends.hpp"
#include "worker/device/queue.hpp"

namespace kerf {

inline Language own_language(const Queue& queue) {
  return choose_language(queue.device(), {Language::opencl, Language::glsl});
}

inline std::unique_ptr<Program> build_own(Queue& queue, std::string_view opencl,
                                          std::string_view glsl, const std::string& options = {}) {
  const Language language = own_language(queue);
  return queue.build({std::string(language == Language::glsl ? glsl : opencl), options, language});
}

}  // namespace kerf
