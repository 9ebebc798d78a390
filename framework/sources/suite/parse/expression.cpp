#include "sources/suite/parse/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/error.hpp"
#include "base/nearest.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"

namespace kerf::suite {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

struct Operation {
  std::string_view name;
  int rank;  // of an operator, how tightly it binds; of a function, how many values it takes
  Number (*apply)(Number, Number);
};

constexpr int power_rank = 7;

// A sign comes before any other that begins it.
constexpr std::array<Operation, 17> operators{{
    {"||", 1, [](Number a, Number b) -> Number { return a != 0 || b != 0; }},
    {"&&", 2, [](Number a, Number b) -> Number { return a != 0 && b != 0; }},
    {"<<", 4, [](Number a, Number b) { return a * std::exp2(b); }},
    {">>", 4, [](Number a, Number b) { return std::floor(a / std::exp2(b)); }},
    {"==", 3, [](Number a, Number b) -> Number { return a == b; }},
    {"!=", 3, [](Number a, Number b) -> Number { return a != b; }},
    {"<=", 3, [](Number a, Number b) -> Number { return a <= b; }},
    {">=", 3, [](Number a, Number b) -> Number { return a >= b; }},
    {"<", 3, [](Number a, Number b) -> Number { return a < b; }},
    {">", 3, [](Number a, Number b) -> Number { return a > b; }},
    {"+", 5, [](Number a, Number b) { return a + b; }},
    {"-", 5, [](Number a, Number b) { return a - b; }},
    {"**", power_rank, [](Number a, Number b) { return std::pow(a, b); }},
    {"*", 6, [](Number a, Number b) { return a * b; }},
    {"//", 6, [](Number a, Number b) { return std::floor(a / b); }},
    {"/", 6, [](Number a, Number b) { return a / b; }},
    {"%", 6, [](Number a, Number b) { return a - b * std::floor(a / b); }},
}};

constexpr std::array<Operation, 7> functions{{
    {"min", 2, [](Number a, Number b) { return std::min(a, b); }},
    {"max", 2, [](Number a, Number b) { return std::max(a, b); }},
    {"round_up", 2, [](Number a, Number b) { return std::ceil(a / b) * b; }},
    {"ceil", 1, [](Number a, Number) { return std::ceil(a); }},
    {"floor", 1, [](Number a, Number) { return std::floor(a); }},
    {"sqrt", 1, [](Number a, Number) { return std::sqrt(a); }},
    {"log2", 1, [](Number a, Number) { return std::log2(a); }},
}};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool continues_name(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

// As C, Python and YAML spell numbers: 0x10, 1_000, 2.5f, 1e6, .inf.
std::optional<Number> read_literal(std::string word) {
  std::erase(word, '_');
  word = lower_case(word);
  if (word.starts_with("0x")) {
    std::uint64_t value = 0;
    const char* end = word.data() + word.size();
    const auto parsed = std::from_chars(word.data() + 2, end, value, 16);
    if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
    return value;
  }
  if (const auto whole = parse_number<std::uint64_t>(word)) return *whole;
  if (word == ".inf" || word == ".nan") return parse_number<double>(word.substr(1));
  if (word.ends_with('f')) word.pop_back();
  return parse_number<double>(word);
}

class Evaluator {
 public:
  Evaluator(std::string_view text, const Lookup& lookup)
      : text_(text), rest_(text), lookup_(lookup) {}

  Number whole() {
    const Number value = operation(0);
    if (rest_.starts_with(',')) refuse("a comma is no decimal sign; write a point, or a list");
    if (rest_.starts_with('^')) refuse("a power is written **");
    if (!rest_.empty()) refuse(fmt::format("'{}' is unexpected", shortened(rest_, 20)));
    return value;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error("'{}' is no number or expression: {}", shortened(text_, 60), cause);
  }

  bool take(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  Number closed_by(std::string_view sign) {
    const Number value = operation(0);
    if (!take(sign)) refuse(fmt::format("a '{}' is missing", sign));
    return value;
  }

  Number operation(int weakest) {
    if (++depth_ > most_expression_depth) {
      refuse(fmt::format("its nesting is above the limit of {}", most_expression_depth));
    }
    Number value = operand();
    for (take("");; take("")) {
      const auto* next = std::ranges::find_if(
          operators, [&](const Operation& each) { return rest_.starts_with(each.name); });
      if (next == operators.end() || next->rank < weakest) break;
      take(next->name);
      value = next->apply(value, operation(std::min(next->rank + 1, power_rank)));
    }
    --depth_;
    return value;
  }

  Number operand() {
    if (take("-")) return -operation(power_rank);
    if (take("+")) return operation(power_rank);
    if (take("!")) return operation(power_rank) == 0;
    if (take("(")) return closed_by(")");
    if (rest_.empty()) refuse("it ends too soon");
    const bool is_literal = is_digit(rest_[0]) || rest_[0] == '.';
    const std::string word = take_word(is_literal);
    if (word.empty()) refuse(fmt::format("'{}' is unexpected", shortened(rest_, 20)));
    if (is_literal) {
      if (const auto value = read_literal(word)) return *value;
      refuse(fmt::format("'{}' is no number", shortened(word, 20)));
    }
    if (word == "inf" || word == "nan") return parse_number<double>(word).value();
    if (take("(")) return call(word);
    return lookup_(word, take("[") ? std::optional(closed_by("]")) : std::nullopt);
  }

  std::string take_word(bool is_literal) {
    const bool is_decimal = is_literal && !rest_.starts_with("0x");
    std::size_t end = 0;
    for (; end < rest_.size(); ++end) {
      const bool signs_exponent = is_decimal && (rest_[end] == '-' || rest_[end] == '+') &&
                                  (rest_[end - 1] == 'e' || rest_[end - 1] == 'E');
      if (!continues_name(rest_[end]) && !(is_literal && rest_[end] == '.') && !signs_exponent)
        break;
    }
    std::string word(rest_.substr(0, end));
    rest_.remove_prefix(end);
    return word;
  }

  Number call(const std::string& name) {
    std::vector<std::string> known;
    for (const Operation& function : functions) {
      known.emplace_back(function.name);
      if (function.name != name) continue;
      const Number first = function.rank == 2 ? closed_by(",") : closed_by(")");
      return function.apply(first, function.rank == 2 ? closed_by(")") : 0);
    }
    refuse(fmt::format("'{}' is no function; {}", shortened(name, 20), spelling_hint(name, known)));
  }

  std::string_view text_;
  std::string_view rest_;
  const Lookup& lookup_;
  std::size_t depth_ = 0;
};

}  // namespace

Number evaluate(std::string_view expression, const Lookup& lookup) {
  return Evaluator(expression, lookup).whole();
}

std::vector<std::string> names_in(std::string_view expression) {
  std::vector<std::string> names;
  evaluate(expression, [&](const std::string& name, std::optional<Number> /*part*/) {
    names.push_back(name);
    return Number{1};
  });
  return names;
}

std::optional<Number> constant_in(std::string_view text) {
  try {
    if (names_in(text).empty()) return evaluate(text, {});
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, continues_name);
}

std::string spell_number(Number number) {
  if (number != std::floor(number) || number < -0x1p63L || number >= 0x1p64L) {
    return fmt::format("{}", static_cast<double>(number));
  }
  return number < 0 ? std::to_string(static_cast<std::int64_t>(number))
                    : std::to_string(static_cast<std::uint64_t>(number));
}

}  // namespace kerf::suite
