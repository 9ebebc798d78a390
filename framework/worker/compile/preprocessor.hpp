// Preprocesses OpenCL C. NVRTC cannot hand back what its own preprocessor makes, and only after
// that step is it plain what is a qualifier, a kernel or a vector literal.
#pragma once

#include "base/kernel.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// No directive is left but pragmas, each as one token. Throws CaseError for a mistake.
Tokens preprocess(const ProgramSource& source);

}  // namespace kerf::compile
