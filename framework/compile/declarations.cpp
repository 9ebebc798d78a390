#include "compile/declarations.hpp"

#include <algorithm>

#include "compile/words.hpp"

namespace kerf::compile {
namespace {

void read_typedef(std::span<const Token> declaration, Names& names) {
  bool vector = false;
  bool local = false;
  bool local_pointer = false;
  const Token* first_name =
      declaration.empty() ? nullptr : read_declarator(split_at_commas(declaration).front()).name;
  for (std::size_t at = 0; at < declaration.size() && &declaration[at] != first_name; ++at) {
    const Token& token = declaration[at];
    if (opens(token)) at = closing(declaration, at);
    vector = vector || is_vector_type(token.text) || names.vectors.contains(token.text);
    local_pointer = local_pointer || names.local_pointers.contains(token.text);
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
    if (local || local_pointer) names.local_pointers.insert(name);
  }
}

void read_fields(std::span<const Token> tokens, std::size_t keyword, Names& names) {
  std::size_t at = keyword + 1;
  for (; at < tokens.size() && tokens[at].kind == TokenKind::name; ++at) {
    if (is_attribute(tokens[at])) at = closing(tokens, at + 1);
  }
  if (at >= tokens.size() || !tokens[at].is("{")) return;
  for (const std::size_t end = closing(tokens, at); at < end; ++at) {
    if (tokens[at].kind == TokenKind::name) names.fields.insert(tokens[at].text);
  }
}

}  // namespace

bool is_attribute(const Token& token) {
  return is_among(token.text, "__attribute__ __launch_bounds__ typeof __typeof__");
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
    if (tokens[at].is("struct") || tokens[at].is("union")) read_fields(tokens, at, names);
    if (!tokens[at].is("typedef")) continue;
    std::size_t first = at;  // specifiers may come before the word
    while (first > 0 && tokens[first - 1].kind == TokenKind::name) --first;
    read_typedef(rest_of_declaration(tokens, first), names);
  }
  return names;
}

}  // namespace kerf::compile
