// Small operations on text that may hold any bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

// Spells NUL and each byte that is not valid UTF-8 as \xNN, so that unlike names stay unlike.
std::string valid_utf8(std::string_view text);

// Like valid_utf8, and spells out control characters too: the result is inert in a terminal.
std::string printable(std::string_view text);

// Valid UTF-8 from at most the first `bytes` bytes, with a mark if something was cut.
std::string shortened(std::string_view text, std::size_t bytes);

// Drops all but the last `bytes` bytes. True if that cut something off.
bool keep_end(std::string& text, std::size_t bytes);

std::size_t count_characters(std::string_view utf8);

// Drops white space and NULs from both ends.
std::string trimmed(std::string_view text);

// As in C: letters, digits and _, with no digit first.
bool is_name(std::string_view text);

std::string lower_case(std::string_view text);
bool contains_ignoring_case(std::string_view text, std::string_view part);

// Keeps empty pieces; an empty text has none.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

// "1 case", "2 cases", "2 launches".
std::string counted(std::size_t count, std::string_view noun);

// One word of a POSIX shell command, whatever it holds.
std::string shell_word(std::string_view text);

// The same on every machine and in every release: shards and stored hashes depend on it.
std::uint64_t stable_hash(std::string_view text);

// None if no word is near enough to be a likely guess.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& valid);

// "did you mean 'shape'?", or else "the choices are: a, b".
std::string spelling_hint(std::string_view word, const std::vector<std::string>& valid);

// How a character is spelled out: \x3a, \u003a or &#x3a;. The last two keep the document's value.
enum class Escape { text, json, xml };

// Spells out one character of each `::` that begins a line (GitHub), and of each `##[` or
// `##word[` anywhere (GitHub, Azure Pipelines, TeamCity).
std::string without_log_commands(const std::string& text, Escape escape = Escape::text);

}  // namespace kerf
