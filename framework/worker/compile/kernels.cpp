#include "worker/compile/kernels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/compile/words.hpp"

namespace kerf::compile {
namespace {

// The index of the parenthesis that opens the parameters, or else the number of tokens.
std::size_t parameters_after(const Tokens& tokens, std::size_t at) {
  for (; at < tokens.size() && !tokens[at].is(";"); ++at) {
    if (tokens[at].is("(")) return at;
    if (is_attribute(tokens[at])) at = closing(tokens, at + 1);
  }
  return tokens.size();
}

bool is_local(std::span<const Token> parameter, const Token* name, const Names& names) {
  return std::ranges::any_of(parameter, [&](const Token& token) {
    return token.is("local") || (&token != name && names.local_pointers.contains(token.text));
  });
}

struct ParameterList {
  Tokens tokens;
  std::string prologue;
  std::vector<std::string> names;
};

ParameterList rewrite_parameters(std::span<const Token> list, const Names& names) {
  ParameterList made;
  for (const auto parameter : split_at_commas(list)) {
    if (parameter.empty()) mistake(list[0], "a parameter of the kernel is missing");
    if (!made.names.empty()) append(made.tokens, parameter[0], ",");
    const Token* name = read_declarator(parameter).name;
    made.names.push_back(name == nullptr ? "" : name->text);
    const bool local = is_local(parameter, name, names);
    // A function's type lets the compiler work out the pointer, whatever the declarator's form.
    if (local) append(made.tokens, parameter[0], "kerf_local<void(");
    made.tokens.insert(made.tokens.end(), parameter.begin(), parameter.end());
    if (!local) continue;
    append(made.tokens, parameter.back(), fmt::format(")> kerf_offset_{}", made.names.size()));
    made.prologue +=
        fmt::format("auto {} = kerf_offset_{}.pointer();", made.names.back(), made.names.size());
  }
  return made;
}

bool declares_variables(const Tokens& tokens, std::size_t local) {
  const auto pieces = split_at_commas(rest_of_declaration(tokens, local));
  const auto points = [](auto piece) { return read_declarator(piece).is_pointer; };
  if (std::ranges::all_of(pieces, points)) return false;
  if (std::ranges::none_of(pieces, points)) return true;
  not_portable(tokens[local], "one `local` declaration of both pointers and variables");
}

}  // namespace

Tokens rewrite_kernels(const Tokens& tokens, const Names& names, ParameterNames& found) {
  Tokens out;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is("kernel")) {
      out.push_back(tokens[at]);
      continue;
    }
    const std::size_t open = parameters_after(tokens, at);
    const std::size_t close = closing(tokens, open);
    if (close == tokens.size()) mistake(tokens[at], "the kernel's parameters are incomplete");
    const std::span all(tokens);
    const auto copy = [&](std::size_t first, std::size_t end) {
      for (const Token& token : all.subspan(first, end - first)) out.push_back(token);
    };
    append(out, tokens[at], "__global__");
    copy(at + 1, open + 1);
    ParameterList list = rewrite_parameters(all.subspan(open + 1, close - open - 1), names);
    out.insert(out.end(), list.tokens.begin(), list.tokens.end());
    for (at = close; at + 1 < tokens.size() && is_attribute(tokens[at + 1]);) {
      at = std::min(closing(tokens, at + 2), tokens.size() - 1);
    }
    copy(close, at + 1);
    if (at + 1 < tokens.size() && tokens[at + 1].is("{")) {
      append(out, tokens[++at], "{" + list.prologue);
      found[with_authors_names(tokens[open - 1].text)] = std::move(list.names);
    }
  }
  return out;
}

Tokens rewrite_local(const Tokens& tokens) {
  Tokens out;
  int depth = 0;  // in parentheses are only parameters, casts and the variables of a loop
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is("(")) ++depth;
    if (tokens[at].is(")")) --depth;
    if (!tokens[at].is("local")) {
      out.push_back(tokens[at]);
    } else if (depth == 0 && declares_variables(tokens, at)) {
      append(out, tokens[at], "__shared__");
    }
  }
  return out;
}

}  // namespace kerf::compile
