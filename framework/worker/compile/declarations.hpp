// Reads the declarations of preprocessed OpenCL C or CUDA C++, for the translation to CUDA and for
// a suite's view of its kernels.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/kernel.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Whether the token at `at` is followed by parentheses that hold no part of a declarator.
bool is_attribute(Span tokens, std::size_t at);

// Splits at the commas what lies between the `<` at `at` and its `>`, where `at` is left.
std::vector<Span> template_list(Span tokens, std::size_t& at);

// A function, or any other declaration at file scope or in a namespace.
struct Definition {
  Span tokens;
  std::vector<std::string> names;  // that it declares; a function's own comes first
  std::string scope;               // "outer::inner::"
  std::vector<Span> template_parameters;
  Span parameters;
  Span body;  // of a function that is defined here, with its braces
  bool is_kernel = false;

  // Without the body or the semicolon.
  Span head() const;
};

// These point into `tokens`. The first takes one token at least, and ends the head of a namespace
// or of `extern "C"` with its brace. The second gives what stands inside those instead.
Definition first_definition(Span tokens, Language language = Language::opencl);
std::vector<Definition> definitions_in(Span tokens, Language language = Language::opencl);

// The three sizes of a kernel's reqd_work_group_size; or what stands in their place.
std::vector<Span> required_group(const Definition& kernel);

// The words of a type, with "*" for a pointer, "[" for an array and "(" for a parenthesis.
using TypeWords = std::vector<std::string>;
using Typedefs = std::map<std::string, TypeWords>;

bool has_word(const TypeWords& type, std::string_view words);

// One of the names that a declaration declares.
struct Declarator {
  Span tokens;
  std::string name;
  TypeWords type;           // with typedefs written out, and without its own brackets
  bool is_pointer = false;  // these two are by its own tokens, and not by a typedef
  bool is_array = false;

  TypeWords whole_type() const;
};

// `body` is the word that stands for the braces of a struct, a union or an enum.
std::vector<Declarator> declarators_in(Span declaration, const Typedefs& typedefs = {},
                                       const std::string& body = "{");

}  // namespace kerf::compile
