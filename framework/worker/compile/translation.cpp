#include "worker/compile/translation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conversions.cuh.hpp"
#include "functions.cuh.hpp"
#include "maths.cuh.hpp"
#include "scalars.cuh.hpp"
#include "vectors.cuh.hpp"
#include "work_items.cuh.hpp"

namespace kerf::compile {
namespace {

// Gives each token its own file and line. A blank before each keeps neighbours from merging.
std::string written(const Tokens& tokens) {
  constexpr std::size_t longest_gap = 8;
  std::string text;
  const std::string* file = nullptr;
  std::size_t line = 0;
  for (const Token& token : tokens) {
    const bool pragma = token.kind == TokenKind::pragma;
    if (pragma && token.text.starts_with("OPENCL")) continue;
    if (pragma || file == nullptr || *file != *token.file || token.line - line > longest_gap) {
      text += '\n' + line_directive(token.line, *token.file);
    } else {
      text.append(token.line - line, '\n');
    }
    file = pragma ? nullptr : token.file.get();
    line = token.line;
    text += pragma ? "#pragma " : " ";
    text += pragma && token.text == "nounroll" ? "unroll 1" : token.text;
  }
  return text;
}

std::string with_prelude(const std::string& source) {
  std::string text = line_directive(1, prelude_file) + "namespace kerf_cl {\n";
  for (const std::string_view part :
       {embedded::scalars_cuh, embedded::vectors_cuh, embedded::conversions_cuh,
        embedded::functions_cuh, embedded::maths_cuh, embedded::work_items_cuh}) {
    text += part;
  }
  // The inner namespace lets the source's own names hide the prelude's.
  return text + "namespace kerf_source {" + source + "\n}}\n";
}

bool forbids_contraction(const Token& token) {
  return token.kind == TokenKind::pragma && token.text.ends_with("FP_CONTRACT OFF");
}

std::vector<std::string> options_for(const Tokens& tokens) {
  // 174 is a value that is dropped, such as by a vector literal's comma taken for the operator;
  // 1866 is an attribute that is ignored; 83 is a repeated `const`, which `constant const` gives.
  std::vector<std::string> options{"-default-device", "--diag-error=174,1866",
                                   "--diag-suppress=83"};
  // Only where it is needed, as NVRTC 11 has no C++20.
  options.emplace_back(designates_fields(tokens) ? "--std=c++20" : "--std=c++17");
  if (std::ranges::any_of(tokens, forbids_contraction)) {
    options.emplace_back("--fmad=false");
  }
  return options;
}

// The namespace around the source would turn an odd bracket into a message about itself.
void check_brackets(const Tokens& tokens) {
  constexpr std::string_view pairs = "()[]{}";
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (opens(token)) open.push_back(&token);
    if (!token.is(")") && !token.is("]") && !token.is("}")) continue;
    if (open.empty()) mistake(token, fmt::format("'{}' closes nothing", token.text));
    if (pairs.find(open.back()->text + token.text) == std::string_view::npos) {
      mistake(token, fmt::format("'{}' does not match the '{}' on line {}", token.text,
                                 open.back()->text, open.back()->line));
    }
    open.pop_back();
  }
  if (!open.empty()) mistake(*open.back(), fmt::format("'{}' is not closed", open.back()->text));
}

}  // namespace

Translation translate(Tokens tokens) {
  Translation translation;
  check_brackets(tokens);
  refuse_extensions(tokens);
  translation.options = options_for(tokens);
  tokens = hoist_attributes(respell_words(with_group_companions(std::move(tokens))));
  const Names names = declared_names(tokens);
  tokens = rewrite_compound_literals(tokens, names);
  tokens = rewrite_local(rewrite_kernels(tokens, names, translation.kernels));
  tokens = rewrite_swizzles(rewrite_literals(tokens, names), names);
  translation.text = with_prelude(written(tokens));
  return translation;
}

std::string in_opencl_terms(std::string text) {
  for (const auto& [cuda, opencl] : {std::pair{"kerf_cl::", ""},
                                     {"kerf_source::", ""},
                                     {"unsigned char", "uchar"},
                                     {"unsigned short", "ushort"},
                                     {"unsigned int", "uint"},
                                     {"unsigned long", "ulong"},
                                     {"signed char", "char"}}) {
    text = replaced(std::move(text), cuda, opencl);
  }
  constexpr std::string_view vector = "kerf_vector<";
  for (std::size_t at = text.find(vector); at != std::string::npos;
       at = text.find(vector, at + 1)) {
    const std::size_t first = at + vector.size();
    const std::string inside = text.substr(first, text.find('>', first) - first);
    text.replace(at, vector.size() + inside.size() + 1,
                 fmt::format("{}{}", inside.substr(0, inside.find(',')),
                             std::count(inside.begin(), inside.end(), ',')));
  }
  return with_authors_names(std::move(text));
}

}  // namespace kerf::compile
