#include "sources/suite/parse/expression.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "worker/compile/expression.hpp"

namespace kerf::suite {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

constexpr auto infixes = std::to_array<std::string_view>(
    {"||", "&&", "== != <= >= < >", "<< >>", "+ -", "* // / %", "**"});

struct Operation {
  std::string_view name;
  std::size_t operands;
  Number (*apply)(Number, Number);
};

constexpr auto operations = std::to_array<Operation>({
    {"||", 2, [](Number a, Number b) -> Number { return a != 0 || b != 0; }},
    {"&&", 2, [](Number a, Number b) -> Number { return a != 0 && b != 0; }},
    {"<<", 2, [](Number a, Number b) { return a * std::exp2(b); }},
    {">>", 2, [](Number a, Number b) { return std::floor(a / std::exp2(b)); }},
    {"==", 2, [](Number a, Number b) -> Number { return a == b; }},
    {"!=", 2, [](Number a, Number b) -> Number { return a != b; }},
    {"<=", 2, [](Number a, Number b) -> Number { return a <= b; }},
    {">=", 2, [](Number a, Number b) -> Number { return a >= b; }},
    {"<", 2, [](Number a, Number b) -> Number { return a < b; }},
    {">", 2, [](Number a, Number b) -> Number { return a > b; }},
    {"+", 2, [](Number a, Number b) { return a + b; }},
    {"-", 2, [](Number a, Number b) { return a - b; }},
    {"**", 2, [](Number a, Number b) { return std::pow(a, b); }},
    {"*", 2, [](Number a, Number b) { return a * b; }},
    {"//", 2, [](Number a, Number b) { return std::floor(a / b); }},
    {"/", 2, [](Number a, Number b) { return a / b; }},
    {"%", 2, [](Number a, Number b) { return a - b * std::floor(a / b); }},
    {"min", 2, [](Number a, Number b) { return std::min(a, b); }},
    {"max", 2, [](Number a, Number b) { return std::max(a, b); }},
    {"round_up", 2, [](Number a, Number b) { return std::ceil(a / b) * b; }},
    {"ceil", 1, [](Number a, Number) { return std::ceil(a); }},
    {"floor", 1, [](Number a, Number) { return std::floor(a); }},
    {"sqrt", 1, [](Number a, Number) { return std::sqrt(a); }},
    {"log2", 1, [](Number a, Number) { return std::log2(a); }},
    {"+", 1, [](Number a, Number) { return a; }},
    {"-", 1, [](Number a, Number) { return -a; }},
    {"!", 1, [](Number a, Number) -> Number { return a == 0; }},
});

// The value of `name`, or of `name[part]`. It throws Error for a name that it does not know.
using Lookup = std::function<Number(const std::string& name, std::optional<Number> part)>;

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

[[noreturn]] void refuse_expression(std::string_view text, std::string_view cause) {
  throw Error("'{}' is no number or expression: {}", shortened(text, 60), cause);
}

Number value_in(const compile::Expression& part, std::string_view whole, const Lookup& lookup) {
  using Kind = compile::Expression::Kind;
  const auto& [kind, word, operands] = part;
  if (kind == Kind::literal) {
    if (const auto value = read_literal(word)) return *value;
    refuse_expression(whole, fmt::format("'{}' is no number", shortened(word, 20)));
  }
  if (kind == Kind::name) {
    if (word == "inf" || word == "nan") return parse_number<double>(word).value();
    if (compile::is_among(lower_case(word), "true false")) return lower_case(word) == "true";
    return lookup(word, std::nullopt);
  }
  // Python would test both ends, and C would compare a truth with the last.
  if (compile::is_among(word, "< <= > >=") && compile::is_among(operands[0].word, "< <= > >="))
    refuse_expression(whole, "comparisons do not chain; write a < b && b < c");
  const Number first = value_in(operands[0], whole, lookup);
  if (kind == Kind::element) return lookup(word, first);
  for (const Operation& each : operations) {
    if (each.name == word && each.operands == operands.size())
      return each.apply(first, each.operands == 2 ? value_in(operands[1], whole, lookup) : 0);
  }
  std::vector<std::string> functions;
  for (const Operation& each : operations) {
    if (each.name == word)
      refuse_expression(whole, fmt::format("{} takes {}", word, counted(each.operands, "value")));
    if (is_name(each.name)) functions.emplace_back(each.name);
  }
  refuse_expression(whole, fmt::format("'{}' is no function; {}", shortened(word, 20),
                                       spelling_hint(word, functions)));
}

// A division by zero gives infinity or NaN, for the caller to refuse.
Number evaluate(std::string_view text, const Lookup& lookup) {
  compile::Expression tree;
  try {
    tree = compile::parse_expression(text, {infixes, "+ - !", false, most_expression_depth});
  } catch (const Error& error) {
    refuse_expression(text, error.what());
  }
  return value_in(tree, text, lookup);
}

bool has_names(const std::string& text) {
  try {
    return !names_in(text).empty();
  } catch (const Error&) {
    return false;
  }
}

Number value_of_param(const Param& param, std::optional<Number> part) {
  const auto extent = extent_in(param.value);
  Number product = 1;
  for (std::size_t at = 0; extent && at < extent->size(); ++at) {
    if (part == at) return (*extent)[at];
    product *= (*extent)[at];
  }
  if (part) {
    throw Error("{} is '{}', which has no part {}", param.name, param.value, spell_number(*part));
  }
  if (extent) return product;
  if (const auto value = constant_in(param.value)) return *value;
  throw Error("{} is '{}', which is no number", param.name, shortened(param.value, 60));
}

}  // namespace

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

std::string spell_number(Number number) {
  if (number != std::floor(number) || number < -0x1p63L || number >= 0x1p64L) {
    return fmt::format("{}", static_cast<double>(number));
  }
  return number < 0 ? std::to_string(static_cast<std::int64_t>(number))
                    : std::to_string(static_cast<std::uint64_t>(number));
}

std::optional<std::vector<std::size_t>> extent_in(std::string_view text) {
  if (text.empty() || text.starts_with("0x")) return std::nullopt;
  std::vector<std::size_t> sizes;
  for (const std::string& piece : split(text, 'x')) {
    const auto size = parse_number<std::size_t>(piece);
    if (!size || *size > most_array_bytes) return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

std::string spell_extent(const std::vector<std::size_t>& sizes) {
  return fmt::format("{}", fmt::join(sizes, "x"));
}

std::string with_braces_filled(const std::string& text,
                               const std::function<std::string(const std::string&)>& value_of) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t end = text[at] == '{' ? text.find_first_of("{}", at + 1) : std::string::npos;
    const bool closed = end != std::string::npos && text[end] == '}';
    const std::string inside = closed ? trimmed(text.substr(at + 1, end - at - 1)) : "";
    if (closed && has_names(inside)) {
      out += value_of(inside);
      at = end;
    } else {
      out += text[at];
    }
  }
  return out;
}

std::string Scope::plain(const std::string& expression) const {
  const Param* param = find_param(params_, expression);
  return param == nullptr ? expression : param->value;
}

Number Scope::value_of(const std::string& expression) const {
  return evaluate(expression, [&](const std::string& name, std::optional<Number> part) {
    const Param* param = find_param(params_, name);
    if (param == nullptr) throw Error("'{}' is no axis", name);
    return value_of_param(*param, part);
  });
}

Number Scope::number(const Written& expression) const {
  return expression.place.blame([&] { return value_of(expression.text); });
}

std::size_t Scope::whole(const Written& expression, std::size_t least) const {
  const Number value = number(expression);
  if (value == std::floor(value) && value >= least && value <= most_array_bytes) {
    return static_cast<std::size_t>(value);
  }
  const std::string spelled = spell_number(value);
  const bool is_fraction = std::isfinite(value) && value != std::floor(value);
  expression.place.refuse(fmt::format(
      "{} is no whole number from {} to 2**48{}",
      spelled == expression.text ? spelled
                                 : fmt::format("{} = {}", shortened(expression.text, 60), spelled),
      least, is_fraction ? "; round with //, ceil() or round_up()" : ""));
}

std::string Scope::text(const Written& pattern) const {
  if (params_.empty()) return pattern.text;
  return pattern.place.blame([&] {
    return with_braces_filled(pattern.text, [&](const std::string& inside) {
      return find_param(params_, inside) != nullptr ? plain(inside)
                                                    : spell_number(value_of(inside));
    });
  });
}

std::vector<std::size_t> Scope::sizes(const std::vector<Written>& list, std::size_t least,
                                      bool is_shape) const {
  std::vector<std::size_t> all;
  for (const Written& each : list) {
    auto parts = extent_in(plain(each.text)).value_or(std::vector<std::size_t>());
    if (parts.size() < 2) parts = {whole(each, least)};
    if (is_shape) std::reverse(parts.begin(), parts.end());
    for (const std::size_t part : parts)
      all.push_back(whole({std::to_string(part), each.place}, least));
  }
  return all;
}

}  // namespace kerf::suite
