// Guesses from a function's body how it uses its parameters and a work-item's position.
#pragma once

#include <cstddef>

#include "sources/suite/parse/signatures.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {

// All three, if a dimension is not written as a number.
std::size_t dimensions_asked(compile::Span body);

// Sets the kernel's dimensions, and all that `Declared` tells of each parameter's use.
void read_body(compile::Span body, KernelSignature& kernel);

}  // namespace kerf::suite
