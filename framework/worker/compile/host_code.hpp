// A file that was written for nvcc has host code and standard headers, and NVRTC takes neither.
#pragma once

#include "base/kernel.hpp"

namespace kerf::compile {

// With its host functions blanked, and a stand-in for each standard header that it includes. Every
// line stays where it was.
ProgramSource without_host_code(ProgramSource source);

}  // namespace kerf::compile
