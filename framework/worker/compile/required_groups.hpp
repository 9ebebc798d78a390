// Carries reqd_work_group_size through NVRTC, which knows only a limit on a group's product. Each
// such kernel gets an empty companion with the sizes in its parameters' types, so that the compiler
// works them out.
#pragma once

#include <vector>

#include "worker/compile/cuda_compiler.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Adds the companions to preprocessed OpenCL C.
Tokens with_group_companions(Tokens tokens);

// Takes them out again, and gives their sizes to their kernels.
void read_group_companions(std::vector<CudaEntry>& kernels);

}  // namespace kerf::compile
