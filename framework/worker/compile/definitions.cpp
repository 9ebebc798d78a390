#include "worker/compile/definitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kerf::compile {

std::vector<Definition> definitions_in(std::span<const Token> tokens) {
  std::vector<Definition> found;
  Definition open;
  bool has_parameters = false;
  bool has_value = false;
  for (std::size_t first = 0, at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const std::string_view next =
        at + 1 < tokens.size() ? std::string_view(tokens[at + 1].text) : "";
    open.is_kernel = open.is_kernel || token.is("kernel") || token.is("__kernel");
    has_value = has_value || token.is("=");
    if (token.kind == TokenKind::name && !has_value &&
        (is_among(next, "( [ { = , ;") || next.starts_with("__attribute")) &&
        !token.text.starts_with("__attribute") &&
        !is_among(token.text, "struct union enum kernel __kernel void static inline")) {
      has_parameters = has_parameters || next == "(";
      // Before a function's name, such a word is a part of its type.
      if (next == "(") open.names.clear();
      open.names.push_back(token.text);
    }
    const bool ends = token.is(";") || (token.is("{") && has_parameters && !has_value);
    if (opens(token)) at = std::min(closing(tokens, at), tokens.size() - 1);
    if (!ends && at + 1 < tokens.size()) continue;
    open.tokens = tokens.subspan(first, at + 1 - first);
    open.is_kernel = open.is_kernel && has_parameters;
    found.push_back(std::exchange(open, {}));
    first = at + 1;
    has_parameters = has_value = false;
  }
  return found;
}

bool PartialSource::leave_out(const std::string& place, const std::string& reason) {
  std::vector<Definition> kept = definitions_in(tokens_);
  std::set<std::string> gone;
  const auto is_affected = [&](const Token& token) {
    return gone.contains(token.text) || fmt::format("{}:{}", *token.file, token.line) == place;
  };
  // A function may be used before it is defined, so one pass is not enough.
  for (std::size_t dropped = 1; dropped > 0;) {
    dropped = std::erase_if(kept, [&](const Definition& each) {
      if (std::ranges::none_of(each.tokens, is_affected)) return false;
      gone.insert(each.names.begin(), each.names.end());
      if (each.is_kernel) reasons_.emplace(each.names.front(), reason);
      return true;
    });
  }
  Tokens rest;
  for (const Definition& each : kept)
    rest.insert(rest.end(), each.tokens.begin(), each.tokens.end());
  const bool is_less = rest.size() < tokens_.size();
  tokens_ = std::move(rest);
  return is_less;
}

bool PartialSource::has_kernel() const {
  return std::ranges::any_of(definitions_in(tokens_), &Definition::is_kernel);
}

}  // namespace kerf::compile
