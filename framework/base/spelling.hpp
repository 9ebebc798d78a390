// Enums to text and back. An enum takes part by having a `spellings` function beside it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace kerf {

template <class Enum>
concept Spelled = requires(Enum value) {
  spellings(value);
};

template <Spelled Enum>
std::string to_string(Enum value) {
  const auto words = spellings(value);
  const auto index = static_cast<std::size_t>(value);
  return std::string(index < words.size() ? words[index] : "unknown");
}

template <Spelled Enum>
Enum parse_enum(std::string_view text) {
  const auto words = spellings(Enum{});
  const auto found = std::find(words.begin(), words.end(), text);
  if (found != words.end()) return static_cast<Enum>(found - words.begin());
  std::string choices;
  for (const auto word : words) choices += fmt::format("{}{}", choices.empty() ? "" : ", ", word);
  throw Error("'{}' is not one of: {}", text, choices);
}

}  // namespace kerf
