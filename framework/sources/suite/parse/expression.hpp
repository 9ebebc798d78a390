// Arithmetic on a case's parameters, such as `round_up(n, tile) // 4`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf::suite {

// Wide enough to hold every 64-bit integer exactly.
using Number = long double;

// The value of `name`, or of `name[part]`. It throws Error for a name that it does not know.
using Lookup = std::function<Number(const std::string& name, std::optional<Number> part)>;

// Throws Error for bad syntax. A division by zero gives infinity or NaN, for the caller to refuse.
Number evaluate(std::string_view expression, const Lookup& lookup);

// The names that an expression uses, other than its functions. Throws Error for bad syntax.
std::vector<std::string> names_in(std::string_view expression);

// None unless the text is an expression without names.
std::optional<Number> constant_in(std::string_view text);

bool is_name(std::string_view text);

// A whole number in full, and any other in the fewest digits that give the same double.
std::string spell_number(Number number);

}  // namespace kerf::suite
