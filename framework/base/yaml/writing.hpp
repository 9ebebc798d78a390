// Writes the YAML of the suites that kerf makes.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/yaml/yaml.hpp"

namespace kerf {

inline std::string yaml_list(std::vector<std::string> texts) {
  for (std::string& text : texts) text = yaml::spelled(text);
  return "[" + join(texts, ", ") + "]";
}

inline std::string yaml_or_nothing(const std::string& text) {
  return text.empty() ? "" : yaml::spelled(text);
}

// Keys with values that are YAML already. One with an empty value is left out.
using YamlEntries = std::vector<std::pair<std::string, std::string>>;

inline std::string yaml_map(const YamlEntries& entries, std::string_view separator) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : entries) {
    if (!value.empty())
      lines.push_back(fmt::format("{}:{}{}", key, value[0] == '\n' ? "" : " ", value));
  }
  return join(lines, separator);
}

inline std::string flow_map(const YamlEntries& entries) {
  const std::string inside = yaml_map(entries, ", ");
  return inside.empty() ? "" : "{" + inside + "}";
}

}  // namespace kerf
