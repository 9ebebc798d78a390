// Turns OpenCL C's kernels and local memory into CUDA's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/compile/declarations.hpp"

namespace kerf::compile {

// Of each kernel that is defined, by its name.
using ParameterNames = std::map<std::string, std::vector<std::string>>;

// A kernel's `local` parameter becomes an offset, and a pointer of the old name in the body.
Tokens rewrite_kernels(const Tokens& tokens, const Names& names, ParameterNames& found);

// `local` becomes __shared__ on a variable, and nothing where it says what a pointer points to.
// Throws CaseError, `skipped`, for a declaration of both.
Tokens rewrite_local(const Tokens& tokens);

}  // namespace kerf::compile
