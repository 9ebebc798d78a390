// Turns OpenCL C's vector literals and swizzles into calls that the prelude answers.
#pragma once

#include "worker/compile/declarations.hpp"

namespace kerf::compile {

// `(float2)(a, b)` becomes `float2(a, b)`.
Tokens rewrite_literals(const Tokens& tokens, const Names& names);

// `v.hi.s0` becomes one call with a selector for each step. A name that is a struct's field stays.
Tokens rewrite_swizzles(const Tokens& tokens, const Names& names);

}  // namespace kerf::compile
