// Tells from NVRTC's log whether translated OpenCL C has a mistake, or only is not portable.
#pragma once

#include <string_view>

namespace kerf::compile {

// Throws CaseError, `failed` or `skipped` by the first error, in the author's terms and lines.
[[noreturn]] void reject_translation(std::string_view log);

}  // namespace kerf::compile
