// The cases of a program that kerf runs as it is: one for the whole, and parts that its runs yield.
// Their tags tell them from other cases, and its source is its command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/case.hpp"
#include "base/text.hpp"

namespace kerf {

inline constexpr std::string_view command_prefix = "--command ";

inline bool is_command_source(std::string_view source) {
  return source.starts_with(command_prefix);
}

// As it is typed after `kerf run`.
inline std::string typed_source(const std::string& source) {
  if (is_command_source(source))
    return std::string(command_prefix) + shell_word(source.substr(command_prefix.size()));
  return shell_word(source.starts_with('-') ? "./" + source : source);
}

inline constexpr const char* program_tag = "kerf:program";
inline constexpr const char* kernel_tag = "kerf:kernel";       // such a part may come and go
inline constexpr std::string_view part_tag = "kerf:part-of:";  // and the whole's name

inline constexpr const char* calls_metric = "calls";
// Keys of a result's context: the command line, and where its figures come from.
inline constexpr const char* command_key = "command";
inline constexpr const char* figures_key = "figures";
inline constexpr const char* from_patterns = "patterns";

// The name of the case whose runs yield this one.
inline std::optional<std::string> whole_of(const Case& definition) {
  for (const std::string& tag : definition.tags) {
    if (tag.starts_with(part_tag)) return tag.substr(part_tag.size());
  }
  return std::nullopt;
}

inline bool is_from_program(const Case& definition) {
  return has_tag(definition, program_tag) || whole_of(definition);
}

// What its parts' names begin with. A program's axes come after the kernel.
inline const std::string& stem_of(const Case& whole) {
  return has_tag(whole, program_tag) ? whole.family : whole.name;
}

}  // namespace kerf
