// The passes over initialisers, vector literals and swizzles.
#include <fmt/core.h>
#include <algorithm>
#include <optional>
#include "base/text.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::compile {
namespace {

bool begins_compound_literal(const Tokens& tokens, std::size_t at, const Names& names) {
  if (!tokens[at].is("(") || at == 0 || !names.begins_type(tokens[at + 1])) return false;
  const Token& before = tokens[at - 1];
  if (before.kind == TokenKind::name && !before.is("return")) return false;
  return has_at(tokens, closing(tokens, at) + 1, "{");
}

bool begins_element(const Tokens& tokens, std::size_t at) { return has_at(tokens, at - 1, "{ ,"); }

// If a vector literal begins at `open`, its type.
const Token* literal_type(Span tokens, std::size_t open, const Names& names) {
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
  const bool vector = names.is_vector(type->text);
  if (!vector && !names.types.contains(type->text)) return nullptr;
  const auto values = inside(tokens, at + 1);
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
  if (at == 0 || begins_element(tokens, at)) return steps;  // a designator
  for (; at + 1 < tokens.size() && has_at(tokens, at, ". ->"); at += 2) {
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
  return has_at(tokens, after, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

}  // namespace

Tokens rewrite_compound_literals(const Tokens& tokens, const Names& names) {
  Tokens out;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!begins_compound_literal(tokens, at, names)) {
      out.push_back(tokens[at]);
      continue;
    }
    const std::size_t close = closing(tokens, at);
    append(out, tokens[at], "kerf_just<");
    for (++at; at < close; ++at) {
      const auto type = names.types.find(tokens[at].text);
      if (tokens[at].is("[") || (type != names.types.end() && has_word(type->second, "["))) {
        not_portable(tokens[at], "a compound literal that is an array");
      }
      out.push_back(tokens[at]);
    }
    append(out, tokens[close], ">");
  }
  return out;
}

bool designates_fields(const Tokens& tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is(".") && begins_element(tokens, at)) return true;
  }
  return false;
}

void refuse_extensions(const Tokens& tokens) {
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const Token& next = tokens[at + 1];
    if (begins_element(tokens, at) &&
        (token.is("[") || (token.is(".") && !tokens[at + 2].is("=")))) {
      not_portable(token, "a designator other than one field's name");
    }
    if (token.is("(") && next.is("{")) not_portable(token, "a statement as an expression");
    if (token.is("?") && next.is(":")) not_portable(token, "`?:` without its middle operand");
    if (token.is("...") && !next.is(")")) not_portable(token, "a range of cases");
    if ((token.is("(") && next.is("^")) || (token.is("^") && next.is("{"))) {
      not_portable(token, "a block");
    }
  }
}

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
