// Unified diffs of two sets of texts.
#pragma once

#include <string>

#include "base/system/caller.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf {

// Files face those of the same name, and the others face each other in their order. A long diff is
// cut. Throws Error if the program `diff` cannot be run.
std::string diff_of(const Caller& caller, CodeTexts::Files before, CodeTexts::Files after);

// "saxpy.cl, line 3" for the first changed line; empty if there is none.
std::string first_change_in(const std::string& diff);

}  // namespace kerf
