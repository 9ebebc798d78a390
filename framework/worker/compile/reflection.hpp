// Learns a program's kernels from its PTX and from the log of NVIDIA's assembler, with no driver.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/kernel.hpp"
#include "worker/compile/cuda_compiler.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::compile {

// Sizes come from the PTX and types from the mangled symbols. Resources are left absent.
std::vector<CudaEntry> reflect(std::string_view ptx, const ParameterNames& names);

// By symbol, from a verbose log. Lines of any other kind are ignored.
std::map<std::string, Resources> read_ptxas_log(std::string_view log);

}  // namespace kerf::compile
