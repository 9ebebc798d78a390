// Lets the sizes of `kerf exec` use its kernel's scalar arguments by name.
#pragma once

#include <string>

#include "sources/kernel_file/kernel.hpp"

namespace kerf {

// With each name that `values` has written out, also within those values.
std::string with_values(const std::string& expression, const ByParameter& values);

// The same for the grid, the shapes and the amounts, with the scalars that --arg gives. An axis
// hides a scalar of its name.
ExecFlags with_given_scalars(ExecFlags flags, const ExecKernel& kernel);

}  // namespace kerf
