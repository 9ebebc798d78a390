// The keys of each kind of map in a suite file. schemas/suite.schema.json has the same, by the same
// names.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/yaml/keys.hpp"

namespace kerf::suite {

inline constexpr std::string_view pyoclk_keys =
    "suite_name kernel_file kernels timer prefix warmup repeat name suffix definition "
    "global_work_size local_work_size args type dtype shape value method generate";

inline const std::map<std::string, yaml::KeySet>& key_sets() {
  static const std::map<std::string, yaml::KeySet> sets{
      {"suite",
       {"a suite", {"suite_name", "kernel_file", "kernels", "timer", "include", "axes", "pad"}}},
      {"timer", {"a timer", {"prefix", "warmup", "repeat"}}},
      {"kernel",
       {"a kernel",
        {"name", "suffix", "definition", "global_work_size", "local_work_size", "args", "axes",
         "where", "tune", "steps", "reference", "transform", "bytes", "flops", "show", "tags",
         "timing"}}},
      {"step",
       {"a step",
        {"name", "kernel_file", "definition", "global_work_size", "local_work_size", "args",
         "transform"}}},
      {"argument",
       {"an argument",
        {"name", "type", "dtype", "shape", "value", "reset", "expect", "tolerance", "save",
         "channels", "normalized", "linear", "edge", "view", "offset"}}},
      {"value", {"a value", {"method", "generate", "value", "seed", "file"}}},
      {"tolerance", {"a tolerance", {"relative", "absolute", "equal_nan"}}},
      {"range", {"a range", {"from", "to", "step", "times"}}},
      {"transform", {"a transform", {"inputs", "outputs", "scalars", "connect", "types", "fused"}}},
      {"connection", {"a connection", {"to", "use", "code", "inputs", "outputs", "scalars"}}}};
  return sets;
}

}  // namespace kerf::suite
