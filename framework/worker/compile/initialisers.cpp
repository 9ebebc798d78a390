#include "worker/compile/initialisers.hpp"

namespace kerf::compile {
namespace {

bool begins_compound_literal(const Tokens& tokens, std::size_t at, const Names& names) {
  if (!tokens[at].is("(") || at == 0 || !names.begins_type(tokens[at + 1])) return false;
  const Token& before = tokens[at - 1];
  if (before.kind == TokenKind::name && !before.is("return")) return false;
  const std::size_t close = closing(tokens, at);
  return close + 1 < tokens.size() && tokens[close + 1].is("{");
}

bool begins_element(const Tokens& tokens, std::size_t at) {
  return at > 0 && (tokens[at - 1].is("{") || tokens[at - 1].is(","));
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
      if (tokens[at].is("[") || names.arrays.contains(tokens[at].text)) {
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

void refuse_foreign_syntax(const Tokens& tokens) {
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

}  // namespace kerf::compile
