// Tells from NVRTC's log whether translated OpenCL C has a mistake, or only is not portable.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {

using LeftOut = std::map<std::string, std::string>;  // the reasons, by kernel

// The preprocessed source without what the log shows to be outside the subset. Throws CaseError:
// `failed` for a mistake, and `skipped` if no kernel would be left.
Tokens portable_part(const Tokens& tokens, std::string_view log, LeftOut& left_out);

}  // namespace kerf::compile
