// Guesses from a function's body how it depends on a work-item's position.
#pragma once

#include <cstddef>
#include <span>

#include "sources/suite/parse/signatures.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {

// All three, if a dimension is not written as a number.
std::size_t dimensions_asked(std::span<const compile::Token> body);

// Sets each parameter's `indexed_by`.
void read_indexing(std::span<const compile::Token> body, KernelSignature& kernel);

// Sets each parameter's `overshoot`.
void read_overshoots(std::span<const compile::Token> body, KernelSignature& kernel);

}  // namespace kerf::suite
