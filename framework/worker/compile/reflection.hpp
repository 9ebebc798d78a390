// Learns a program's kernels and their parameters from its PTX, with no driver.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/compile/cuda_compiler.hpp"
#include "worker/compile/kernels.hpp"

namespace kerf::compile {

// The part of the PTX that `reflect` reads.
std::string entry_declarations(std::string_view ptx);

// Sizes come from the PTX and types from the mangled symbols. Resources are left absent.
std::vector<CudaEntry> reflect(std::string_view declarations, const ParameterNames& names);

}  // namespace kerf::compile
