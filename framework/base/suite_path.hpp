// How a source's kind shows in its path, and what a suite adds to a result's context.
#pragma once

#include <string>
#include <string_view>

#include "base/kernel.hpp"
#include "base/text.hpp"

namespace kerf {

inline bool is_suite_path(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".yaml") || name.ends_with(".yml");
}

// Of a kernel file. Any ending but these means OpenCL C.
inline Language language_of(std::string_view path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".cu") || name.ends_with(".cuh")) return Language::cuda;
  if (name.ends_with(".comp") || name.ends_with(".glsl")) return Language::glsl;
  return name.ends_with(".spv") ? Language::spirv : Language::opencl;
}

inline bool is_cuda_path(std::string_view path) { return language_of(path) == Language::cuda; }
inline bool is_shader_path(std::string_view path) { return is_shader(language_of(path)); }

inline bool is_python_path(std::string_view path) { return path.ends_with(".py"); }

// The names of the parameters that are settings to choose among, separated by spaces.
inline constexpr const char* tuning_key = "tuning";

// Followed by an argument's name: the first values of that output.
inline constexpr std::string_view output_key = "output:";

}  // namespace kerf
