// Lets the reader of OpenCL C's signatures read CUDA C++ too.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compile/tokens.hpp"
#include "suite/parse/signatures.hpp"

namespace kerf::suite {

// Preprocessed CUDA C++ with OpenCL's words for kernels, positions, typedefs and alignments. What
// stood in a namespace or an `extern "C"` block is at file scope, a kernel with its full name.
compile::Tokens in_opencl_words(const compile::Tokens& tokens);

// Those of a declaration that begins with `template`.
std::vector<TemplateParameter> template_parameters(std::span<const compile::Token> declaration);

// "float" and "4" of "fill<float, 4>".
std::vector<std::string> template_arguments(const std::string& instance);

// The declaration of the body's `extern __shared__` array; empty if it has none.
std::span<const compile::Token> dynamic_shared_array(std::span<const compile::Token> body);

}  // namespace kerf::suite
