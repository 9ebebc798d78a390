// What C writes with braces and C++ does not, and the extensions of C that NVRTC cannot parse.
#pragma once

#include "worker/compile/declarations.hpp"

namespace kerf::compile {

// `(Pair){a, b}` becomes a temporary. Throws CaseError, `skipped`, for an array, which in C would
// outlive the expression.
Tokens rewrite_compound_literals(const Tokens& tokens, const Names& names);

// Whether an initialiser names a field, as in `{.x = 1}`.
bool designates_fields(const Tokens& tokens);

// Throws CaseError, `skipped`, for valid syntax that NVRTC would report as a syntax error.
void refuse_foreign_syntax(const Tokens& tokens);

}  // namespace kerf::compile
