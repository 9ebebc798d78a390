// Translates OpenCL C into CUDA C++ that means the same behind the prelude.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/kernel.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Where the prelude's lines are, in the compiler's messages.
inline constexpr std::string_view prelude_file = "kerf-prelude";

// Of each kernel that is defined, by its name.
using ParameterNames = std::map<std::string, std::vector<std::string>>;

struct Translation {
  std::string text;  // with #line directives that lead back to the author's lines
  ParameterNames kernels;
  std::vector<std::string> options;  // that NVRTC needs for it
};

// Throws CaseError: `failed` for a mistake, and `skipped` for what would change its meaning.
Translation translate(const ProgramSource& source);
Translation translate_preprocessed(Tokens tokens);

// The whole program for NVRTC.
std::string with_prelude(const Translation& translation);

// Drops the prelude's namespaces from a type or a message, and spells vectors as OpenCL does.
std::string in_opencl_terms(std::string text);

using LeftOut = std::map<std::string, std::string>;  // the reasons, by kernel

// The preprocessed source without what NVRTC's log shows to be outside the subset. Throws
// CaseError: `failed` for a mistake, and `skipped` if no kernel would be left.
Tokens portable_part(const Tokens& tokens, std::string_view log, LeftOut& left_out);

}  // namespace kerf::compile
