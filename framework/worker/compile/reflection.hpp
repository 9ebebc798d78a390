// Learns a program's kernels and their parameters from its PTX, with no driver.
#pragma once

#include <string_view>
#include <vector>

#include "worker/compile/cuda_compiler.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::compile {

// Sizes come from the PTX and types from the mangled symbols. Resources are left absent.
std::vector<CudaEntry> reflect(std::string_view ptx, const ParameterNames& names);

}  // namespace kerf::compile
