#include "sources/suite/parse/scope.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"

namespace kerf::suite {
namespace {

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
  std::string text;
  for (const std::size_t size : sizes) text += fmt::format("{}{}", text.empty() ? "" : "x", size);
  return text;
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
