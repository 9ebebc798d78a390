// As much of C's declarations as the translation needs: which names are types, and which fields.
// Here, as in every step after the preprocessor, the tokens' brackets are known to be balanced.
#pragma once

#include <set>
#include <span>
#include <string>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Whether the token is followed by parentheses that hold no part of a declarator.
bool is_attribute(const Token& token);

// What one declarator declares, with or without the specifiers before it.
struct Declarator {
  const Token* name = nullptr;
  bool is_pointer = false;
  bool is_array = false;
};

Declarator read_declarator(std::span<const Token> tokens);

// From `start` to just before the declaration's semicolon or its function's body.
std::span<const Token> rest_of_declaration(std::span<const Token> tokens, std::size_t start);

// Scopes are not told apart.
struct Names {
  std::set<std::string> types;  // of all typedefs; the next three are among them
  std::set<std::string> vectors;
  std::set<std::string> arrays;
  std::set<std::string> local_pointers;
  std::set<std::string> fields;

  bool begins_type(const Token& token) const;
};

// Throws CaseError, `skipped`, for a typedef that hides `local` from a variable.
Names declared_names(const Tokens& tokens);

// Moves attributes from after a struct's braces, where NVRTC ignores them, to after its keyword.
Tokens hoist_attributes(Tokens tokens);

}  // namespace kerf::compile
