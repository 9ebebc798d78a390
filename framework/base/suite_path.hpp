// Tells the kinds of SOURCE that their names give away.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kerf {

inline bool is_suite_path(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".yaml") || name.ends_with(".yml");
}

inline bool is_cuda_path(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".cu") || name.ends_with(".cuh");
}

inline bool is_python_path(std::string_view path) { return path.ends_with(".py"); }

}  // namespace kerf
