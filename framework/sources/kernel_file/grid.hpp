// The grid of `kerf exec`: from its flags, or else from the data.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sources/kernel_file/data.hpp"

namespace kerf {

// Sizes are expressions for a suite.
struct ExecGrid {
  std::vector<ParamOverride> axes;  // the kernel's, `global` if that is fixed, and a swept `local`
  std::vector<std::string> global;
  std::vector<std::string> local;
  std::vector<std::string> sides;  // the global size in each dimension
  std::vector<std::string> shape;  // of an array that has none of its own
  bool is_known = true;            // or else --global is needed

  std::string items() const;

  // The size that an integer such as `n` or `width` stands for; empty for any other parameter.
  std::string size_named(const ExecData& data) const;
};

ExecGrid find_grid(const ExecKernel& kernel, std::span<const ExecData> data, const ExecFlags& flags,
                   std::vector<std::string>& assumptions);

// The sizes of --shape in NumPy's order. As in a grid, "640x480" has the width first.
std::vector<std::string> shape_in(const std::string& text);

}  // namespace kerf
