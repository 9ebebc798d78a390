// Keeps a CI runner, which reads kerf's output, from taking a name or a message for a command.
#pragma once

#include <string>

namespace kerf {

// How a character is spelled out: \x3a, \u003a or &#x3a;. The last two keep the document's value.
enum class Escape { text, json, xml };

// Spells out one character of each `::` that begins a line (GitHub), and of each `##[` or
// `##word[` anywhere (GitHub, Azure Pipelines, TeamCity).
std::string without_log_commands(const std::string& text, Escape escape = Escape::text);

}  // namespace kerf
