// Parses arithmetic, which is C's in a kernel and more like Python's in a suite, and works out C's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {

struct Expression {
  enum class Kind { literal, name, operation, call, element };

  Kind kind = Kind::literal;
  std::string word;  // of an operation, its sign; `?` has three operands
  std::vector<Expression> operands;
};

// Each text is a list of signs with spaces between them.
struct Grammar {
  // From the loosest. The last level groups to the right, and binds more tightly than a prefix.
  std::span<const std::string_view> infixes;
  std::string_view prefixes;
  bool has_choice = false;  // a ? b : c
  std::size_t deepest = 0;
};

// Throws Error with the cause alone.
Expression parse_expression(std::string_view text, const Grammar& grammar);

// For an #if whose macros are expanded. Throws CaseError, at `directive`, for a mistake.
bool holds(Span condition, const Token& directive);

// None unless the tokens are a positive constant of C that has no names in it.
std::optional<std::uint64_t> positive_constant(Span tokens);

}  // namespace kerf::compile
