// Works out the integer expression of an #if.
#pragma once

#include <span>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// The tokens have had their macros expanded. Throws CaseError, at `directive`, for a mistake.
bool holds(std::span<const Token> condition, const Token& directive);

}  // namespace kerf::compile
