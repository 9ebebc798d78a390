// The passes from OpenCL C to CUDA C++, in their order. Each takes tokens whose brackets are
// balanced, and throws CaseError, `skipped`, for what would change its meaning.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "worker/compile/declarations.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::compile {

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
