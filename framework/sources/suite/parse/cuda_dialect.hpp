// Lets the reader of OpenCL C's signatures read CUDA C++ too.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sources/suite/parse/signatures.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {

// Preprocessed CUDA C++ with OpenCL's words for kernels, positions, typedefs and alignments. What
// stood in a namespace or an `extern "C"` block is at file scope, a kernel with its full name.
compile::Tokens in_opencl_words(const compile::Tokens& tokens);

// Those of a declaration that begins with `template`.
std::vector<TemplateParameter> template_parameters(std::span<const compile::Token> declaration);

// "float" and "4" of "fill<float, 4>".
std::vector<std::string> template_arguments(const std::string& instance);

// A file's `extern __shared__` arrays, by the names through which code can reach them: an array at
// file scope, or a function or a class that has or uses one.
class SharedArrays {
 public:
  using Tokens = std::span<const compile::Token>;

  // Each declaration at file scope that is no kernel, in order.
  void note(Tokens declaration);
  // The declaration of the array that this code has or reaches; empty if there is none.
  Tokens used_by(Tokens code) const;

 private:
  std::map<std::string, Tokens> by_name_;
};

}  // namespace kerf::suite
