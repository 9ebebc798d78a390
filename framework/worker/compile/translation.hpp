// Translates OpenCL C into CUDA C++ that means the same behind the prelude.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "worker/compile/declarations.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Where the prelude's lines are, in the compiler's messages.
inline constexpr std::string_view prelude_file = "kerf-prelude";

// Of each kernel that is defined, by its name.
using ParameterNames = std::map<std::string, std::vector<std::string>>;

struct Translation {
  std::string text;  // the whole program, with #line directives that lead to the author's lines
  ParameterNames kernels;
  std::vector<std::string> options;  // that NVRTC needs for it
};

// Of preprocessed source. Throws CaseError: `failed` for a mistake, and `skipped` for what would
// change its meaning.
Translation translate(Tokens tokens);

// Drops the prelude's namespaces from a type or a message, and spells vectors as OpenCL does.
std::string in_opencl_terms(std::string text);

using LeftOut = std::map<std::string, std::string>;  // the reasons, by kernel

// The preprocessed source without what NVRTC's log shows to be outside the subset. Throws
// CaseError: `failed` for a mistake, and `skipped` if no kernel would be left.
Tokens portable_part(const Tokens& tokens, std::string_view log, LeftOut& left_out);

// The passes from OpenCL C to CUDA C++, in their order. Each takes tokens whose brackets are
// balanced, and throws CaseError, `skipped`, for what would change its meaning.
// For the extensions of C that NVRTC would report as syntax errors.
void refuse_extensions(const Tokens& tokens);

// Whether an initialiser names a field, as in `{.x = 1}`.
bool designates_fields(const Tokens& tokens);

// NVRTC knows only a limit on a group's product. So each kernel with reqd_work_group_size gets an
// empty companion that has the sizes in its parameters' types, where the compiler works them out.
inline constexpr std::string_view companion_prefix = "kerf_group_of_";
Tokens with_group_companions(Tokens tokens);

// What can be respelled one word at a time. It leaves `kernel` and `local`, in that spelling.
Tokens respell_words(const Tokens& tokens);

// Undoes that pass's renaming of the identifiers that C++ reserves, anywhere in `text`.
std::string with_authors_names(std::string text);

bool is_scalar_type(std::string_view name);
bool is_vector_type(std::string_view name);

// Moves attributes from after a struct's braces, where NVRTC ignores them, to after its keyword.
Tokens hoist_attributes(Tokens tokens);

// Scopes are not told apart, so a typedef that is made twice has the words of both.
struct Names {
  Typedefs types;
  std::set<std::string> fields;

  bool begins_type(const Token& token) const;
  bool is_vector(const std::string& name) const;
};

Names declared_names(const Tokens& tokens);

// `(Pair){a, b}` becomes a temporary. An array is refused, as in C it would outlive the expression.
Tokens rewrite_compound_literals(const Tokens& tokens, const Names& names);

// A kernel's `local` parameter becomes an offset, and a pointer of the old name in the body.
Tokens rewrite_kernels(const Tokens& tokens, const Names& names, ParameterNames& found);

// `local` becomes __shared__ on a variable, and nothing where it says what a pointer points to.
Tokens rewrite_local(const Tokens& tokens);

// `(float2)(a, b)` becomes `float2(a, b)`.
Tokens rewrite_literals(const Tokens& tokens, const Names& names);

// `v.hi.s0` becomes one call with a selector for each step. A name that is a struct's field stays.
Tokens rewrite_swizzles(const Tokens& tokens, const Names& names);

}  // namespace kerf::compile
