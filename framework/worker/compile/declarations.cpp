#include "worker/compile/declarations.hpp"

#include <algorithm>
#include <optional>

#include "worker/compile/words.hpp"

namespace kerf::compile {
namespace {

void read_typedef(std::span<const Token> declaration, Names& names) {
  bool vector = false;
  bool array = false;
  bool local = false;
  bool local_pointer = false;
  const Token* first_name =
      declaration.empty() ? nullptr : read_declarator(split_at_commas(declaration).front()).name;
  for (std::size_t at = 0; at < declaration.size() && &declaration[at] != first_name; ++at) {
    const Token& token = declaration[at];
    if (opens(token)) at = closing(declaration, at);
    vector = vector || is_vector_type(token.text) || names.vectors.contains(token.text);
    local_pointer = local_pointer || names.local_pointers.contains(token.text);
    array = array || names.arrays.contains(token.text);
    local = local || token.is("local");
  }
  for (const auto piece : split_at_commas(declaration)) {
    const Declarator declarator = read_declarator(piece);
    if (declarator.name == nullptr) continue;
    const std::string& name = declarator.name->text;
    if (local && !declarator.is_pointer) {
      not_portable(*declarator.name, "`local` in the typedef " + name + ", which is no pointer");
    }
    const bool is_vector = vector && !declarator.is_pointer && !declarator.is_array;
    if (names.types.insert(name).second && is_vector) names.vectors.insert(name);
    if (!is_vector) names.vectors.erase(name);
    if (array || declarator.is_array) names.arrays.insert(name);
    if (local || local_pointer) names.local_pointers.insert(name);
  }
}

// If a struct or union is defined at `keyword`, the index of its opening brace.
std::optional<std::size_t> fields_start(std::span<const Token> tokens, std::size_t keyword) {
  if (!tokens[keyword].is("struct") && !tokens[keyword].is("union")) return std::nullopt;
  std::size_t at = keyword + 1;
  for (; at < tokens.size() && tokens[at].kind == TokenKind::name; ++at) {
    if (is_attribute(tokens[at])) at = closing(tokens, at + 1);
  }
  return at < tokens.size() && tokens[at].is("{") ? std::optional(at) : std::nullopt;
}

void read_fields(std::span<const Token> tokens, std::size_t open, Names& names) {
  for (const Token& token : tokens.subspan(open, closing(tokens, open) - open)) {
    if (token.kind == TokenKind::name) names.fields.insert(token.text);
  }
}

}  // namespace

bool is_attribute(const Token& token) {
  return token.is("__attribute__") || token.is("__launch_bounds__");
}

bool Names::begins_type(const Token& token) const {
  return is_scalar_type(token.text) || is_vector_type(token.text) || types.contains(token.text) ||
         is_among(token.text, "const volatile signed unsigned bool enum struct union");
}

Declarator read_declarator(std::span<const Token> tokens) {
  Declarator declarator;
  for (std::size_t at = 0; at < tokens.size() && !tokens[at].is("="); ++at) {
    const Token& token = tokens[at];
    if (is_attribute(token)) {
      at = closing(tokens, at + 1);
    } else if (token.is("{") || token.is("[")) {
      declarator.is_array = token.is("[");
      at = closing(tokens, at);
    } else if (token.is("*")) {
      declarator.is_pointer = true;
      declarator.name = nullptr;
    } else if (token.kind == TokenKind::name &&
               !is_among(token.text, "const volatile __restrict__ local")) {
      declarator.name = &token;
    }
  }
  return declarator;
}

std::span<const Token> rest_of_declaration(std::span<const Token> tokens, std::size_t start) {
  bool initialised = false;
  std::size_t at = start;
  for (; at < tokens.size() && !tokens[at].is(";"); ++at) {
    initialised = initialised || tokens[at].is("=");
    if (is_attribute(tokens[at])) {
      at = closing(tokens, at + 1);
    } else if (opens(tokens[at])) {
      const bool parameters = tokens[at].is("(") && !initialised;
      at = closing(tokens, at);
      if (parameters && at + 1 < tokens.size() && tokens[at + 1].is("{")) {
        return tokens.subspan(start, at + 1 - start);
      }
    }
  }
  return tokens.subspan(start, std::min(at, tokens.size()) - start);
}

Names declared_names(const Tokens& tokens) {
  Names names;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (const auto open = fields_start(tokens, at)) read_fields(tokens, *open, names);
    if (!tokens[at].is("typedef")) continue;
    std::size_t first = at;  // specifiers may come before the word
    while (first > 0 && tokens[first - 1].kind == TokenKind::name) --first;
    read_typedef(rest_of_declaration(tokens, first), names);
  }
  return names;
}

Tokens hoist_attributes(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto open = fields_start(tokens, at);
    if (!open) continue;
    const std::size_t first = closing(tokens, *open) + 1;
    std::size_t end = first;
    while (end < tokens.size() && is_attribute(tokens[end])) end = closing(tokens, end + 1) + 1;
    std::rotate(tokens.data() + at + 1, tokens.data() + first, tokens.data() + end);
  }
  return tokens;
}

}  // namespace kerf::compile
