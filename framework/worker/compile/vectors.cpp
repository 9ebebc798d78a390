#include "worker/compile/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "worker/compile/words.hpp"

namespace kerf::compile {
namespace {

// If a vector literal begins at `open`, its type.
const Token* literal_type(std::span<const Token> tokens, std::size_t open, const Names& names) {
  if (!tokens[open].is("(")) return nullptr;
  const Token* type = nullptr;
  std::size_t at = open + 1;
  for (; at < tokens.size() && tokens[at].kind == TokenKind::name; ++at) {
    if (tokens[at].is("const")) continue;
    if (type != nullptr) return nullptr;
    type = &tokens[at];
  }
  if (type == nullptr || at + 2 >= tokens.size() || !tokens[at].is(")") ||
      !tokens[at + 1].is("(")) {
    return nullptr;
  }
  const bool vector = is_vector_type(type->text) || names.vectors.contains(type->text);
  if (!vector && !names.types.contains(type->text)) return nullptr;
  const auto values = tokens.subspan(at + 2, closing(tokens, at + 1) - at - 2);
  // With a typedef of any kind, so that a comma is never taken for the operator.
  if (split_at_commas(values).size() > 1) return type;
  const auto is_name = [](const Token& token) { return token.kind == TokenKind::name; };
  const bool second_cast =
      names.begins_type(tokens[at + 2]) && std::ranges::all_of(values, is_name);
  return vector && !second_cast ? type : nullptr;
}

std::optional<std::string> selector(const std::string& name) {
  if (is_among(name, "lo hi even odd")) return fmt::format("kerf_{}()", name);
  const bool numbered = name.size() > 1 && (name[0] == 's' || name[0] == 'S');
  const std::string letters = numbered ? lower_case(name.substr(1)) : name;
  if (letters.size() > 1 && !is_among(std::to_string(letters.size()), "2 3 4 8 16")) return {};
  std::string_view alphabet = "0123456789abcdef";
  if (!numbered) alphabet = name.find_first_of("xyzw") == 0 ? "xyzw" : "rgba";
  std::vector<std::string> lanes;
  for (const char letter : letters) {
    const std::size_t lane = alphabet.find(letter);
    if (lane == std::string_view::npos) return std::nullopt;
    lanes.push_back(std::to_string(lane));
  }
  return fmt::format("kerf_lanes<{}>()", join(lanes, ","));
}

// Steps of one chain, from the dot or arrow at `at`.
std::vector<std::string> selectors(const Tokens& tokens, std::size_t at, const Names& names) {
  std::vector<std::string> steps;
  if (at == 0 || tokens[at - 1].is("{") || tokens[at - 1].is(",")) return steps;  // a designator
  for (; at + 1 < tokens.size() && (tokens[at].is(".") || tokens[at].is("->")); at += 2) {
    const std::string& name = tokens[at + 1].text;
    // The first four lanes are true members, so that a struct may have fields of their names.
    if (steps.empty() && (names.fields.contains(name) || is_among(name, "x y z w"))) break;
    const std::optional<std::string> step = selector(name);
    if (!step) break;
    steps.push_back(*step);
  }
  return steps;
}

// `open` holds the parentheses that are open before `after`. Those of a call or an `if` end the
// search.
bool is_written(const Tokens& tokens, std::size_t after, std::span<const std::size_t> open) {
  for (; !open.empty() && tokens[after].is(")"); ++after, open = open.first(open.size() - 1)) {
    const Token& before = tokens[std::max<std::size_t>(open.back(), 1) - 1];
    if (before.kind == TokenKind::name && !is_among(before.text, "else do return")) return false;
  }
  return after < tokens.size() &&
         is_among(tokens[after].text, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

}  // namespace

Tokens rewrite_literals(const Tokens& tokens, const Names& names) {
  Tokens out;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token* type = literal_type(tokens, at, names);
    out.push_back(type == nullptr ? tokens[at] : *type);
    if (type != nullptr) at = closing(tokens, at);
  }
  return out;
}

Tokens rewrite_swizzles(const Tokens& tokens, const Names& names) {
  Tokens out;
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    out.push_back(tokens[at]);
    if (tokens[at].is("(")) open.push_back(at);
    if (tokens[at].is(")")) open.pop_back();
    const std::vector<std::string> steps = selectors(tokens, at, names);
    if (steps.empty()) continue;
    at += 2 * steps.size() - 1;
    append(out, tokens[at],
           fmt::format("kerf_{}({})", is_written(tokens, at + 1, open) ? "write" : "read",
                       join(steps, ",")));
  }
  return out;
}

}  // namespace kerf::compile
