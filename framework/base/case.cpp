#include "base/case.hpp"

#include <algorithm>
#include <set>

#include "base/compared_cases.hpp"
#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

Param sustained() { return {"load", "sustained"}; }

Case with_param(Case definition, const Param& param) {
  definition.params.push_back(param);
  definition.name = case_name(definition.name, {param});
  return definition;
}

}  // namespace

std::string case_name(const std::string& family, const std::vector<Param>& params) {
  std::string name = family;
  for (const Param& param : params) name += fmt::format("/{}:{}", param.name, param.value);
  return valid_utf8(name);
}

Case in_cold_mode(Case definition) {
  return with_param(std::move(definition), {cache_param, "cold"});
}

bool is_cold(const Case& definition) {
  return find_param(definition.params, cache_param) != nullptr;
}

Case in_sustained_mode(Case definition) { return with_param(std::move(definition), sustained()); }

bool is_sustained(const Case& definition) {
  return !definition.params.empty() && definition.params.back() == sustained();
}

Case with_function(Case definition, const std::string& function) {
  const std::size_t modes = (is_sustained(definition) ? 1 : 0) + (is_cold(definition) ? 1 : 0);
  definition.params.insert(definition.params.end() - static_cast<std::ptrdiff_t>(modes),
                           {function_param, function});
  definition.name = case_name(definition.family, definition.params);
  std::ranges::replace(definition.tags, std::string(comparing_tag), std::string(function_tag));
  return definition;
}

Case without_function(Case definition) {
  if (!has_tag(definition, function_tag)) return definition;
  const std::string part = case_name("", {{function_param, function_of(definition)}});
  if (const std::size_t at = definition.name.rfind(part); at != std::string::npos)
    definition.name.erase(at, part.size());
  std::erase_if(definition.params, [](const Param& each) { return each.name == function_param; });
  std::ranges::replace(definition.tags, std::string(function_tag), std::string(comparing_tag));
  return definition;
}

std::string function_of(const Case& definition) {
  const Param* param = find_param(definition.params, function_param);
  return param != nullptr && has_tag(definition, function_tag) ? param->value : "";
}

std::string registered_name(const Case& definition) {
  std::string name = without_function(definition).name;
  if (is_sustained(definition)) name.erase(name.rfind('/'));
  if (is_cold(definition)) name.erase(name.rfind('/'));
  return name;
}

bool has_tag(const Case& definition, std::string_view tag) {
  return std::find(definition.tags.begin(), definition.tags.end(), tag) != definition.tags.end();
}

const Param* find_param(const std::vector<Param>& params, std::string_view name) {
  const auto found = std::ranges::find(params, name, &Param::name);
  return found == params.end() ? nullptr : &*found;
}

ParamOverride parse_override(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos || equals + 1 == text.size()) {
    throw Error("'{}' is not of the form NAME=VALUE or NAME=VALUE,VALUE", text);
  }
  refuse_grouped_digits(text.substr(equals + 1));
  ParamOverride change{std::string(text.substr(0, equals)), {}};
  std::set<std::string> seen;
  for (const std::string& piece : split(text.substr(equals + 1), ',')) {
    const std::string value = trimmed(piece);
    if (value.empty()) throw Error("'{}' has an empty value", text);
    if (seen.insert(value).second) change.values.push_back(value);
  }
  return change;
}

std::string to_string(const ParamOverride& change) {
  return fmt::format("{}={}", change.name, join(change.values, ","));
}

std::vector<std::string> tagged_settings(const Case& definition) {
  constexpr std::string_view lead = "tune:";
  std::vector<std::string> tagged;
  for (const std::string& tag : definition.tags) {
    if (tag.starts_with(lead)) tagged.push_back(tag.substr(lead.size()));
  }
  return tagged;
}

std::vector<std::string> usual_settings() {
  return split("group group_size local local_size work_group wg tile unroll", ' ');
}

}  // namespace kerf
