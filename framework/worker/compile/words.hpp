// The first step from OpenCL C to CUDA C++: what can be respelled one word at a time.
#pragma once

#include <string>
#include <string_view>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Leaves `kernel` and `local`, in that spelling. Throws CaseError, `skipped`, for an attribute
// whose meaning would be lost.
Tokens respell_words(const Tokens& tokens);

// Undoes the renaming of identifiers that C++ reserves, anywhere in `text`.
std::string with_authors_names(std::string text);

bool is_scalar_type(std::string_view name);
bool is_vector_type(std::string_view name);

}  // namespace kerf::compile
