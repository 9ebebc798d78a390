// The texts of a suite that depend on its axes, such as `round_up(n, tile) // 4`, and their values
// in one case.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/case.hpp"
#include "base/yaml/yaml.hpp"

namespace kerf::suite {

// Wide enough to hold every 64-bit integer exactly.
using Number = long double;

// The names that an expression uses, other than its functions. Throws Error for bad syntax.
std::vector<std::string> names_in(std::string_view expression);

// None unless the text is an expression without names.
std::optional<Number> constant_in(std::string_view text);

// A whole number in full, and any other in the fewest digits that give the same double.
std::string spell_number(Number number);

// An expression, or a text with expressions in braces. Empty where the suite has none.
struct Written {
  std::string text;
  yaml::Place place;

  bool empty() const { return text.empty(); }
};

// The sizes in "16x8", width first; or in a lone "16".
std::optional<std::vector<std::size_t>> extent_in(std::string_view text);
std::string spell_extent(const std::vector<std::size_t>& sizes);

// Puts `value_of(EXPRESSION)` for each {EXPRESSION} that has a name. Other braces, such as those of
// a C initialiser, stay.
std::string with_braces_filled(const std::string& text,
                               const std::function<std::string(const std::string&)>& value_of);

// Each function throws Error with the text's place.
class Scope {
 public:
  explicit Scope(std::vector<Param> params) : params_(std::move(params)) {}

  const std::vector<Param>& params() const { return params_; }

  // In arithmetic, an extent stands for its product, and `name[0]` for its width.
  Number number(const Written& expression) const;
  std::size_t whole(const Written& expression, std::size_t least) const;
  std::string text(const Written& pattern) const;

  // The text of the axis that the expression merely names; or else the expression itself.
  std::string plain(const std::string& expression) const;

  // Whole numbers from `least` up. An extent gives all of its sizes, reversed for a shape.
  std::vector<std::size_t> sizes(const std::vector<Written>& list, std::size_t least,
                                 bool is_shape) const;

 private:
  Number value_of(const std::string& expression) const;

  std::vector<Param> params_;
};

}  // namespace kerf::suite
