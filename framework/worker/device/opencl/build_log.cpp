#include "worker/device/opencl/build_log.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.hpp"

namespace kerf::opencl {
namespace {

// Of "file:1:2: error: message", or PoCL's "error: file:1:2: message", in lower case.
std::optional<std::string> error_message(const std::string& line) {
  constexpr std::string_view label = "error: ";
  const std::string text = lower_case(line);
  const std::size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  const std::string rest = text.substr(at + label.size());
  const std::size_t colon = rest.find(": ");
  const bool has_place = at == 0 && colon != std::string::npos && colon > 0 &&
                         std::isdigit(static_cast<unsigned char>(rest[colon - 1])) != 0;
  return has_place ? rest.substr(colon + 2) : rest;
}

// Whether a word of it is the type, its extension, or one of its functions or constants.
bool speaks_of(std::string message, bool of_half) {
  std::ranges::replace_if(
      message, [](unsigned char each) { return std::isalnum(each) == 0 && each != '_'; }, ' ');
  return std::ranges::any_of(split(message, ' '), [&](std::string word) {
    if (word.ends_with(of_half ? "fp16" : "fp64")) return true;
    if (word.starts_with("m_")) return of_half ? word.ends_with("_h") : !word.ends_with("_f");
    if (word.starts_with(of_half ? "half_" : "dbl_") || (of_half && word.ends_with("_imageh")))
      return true;
    if (word.starts_with("convert_") || word.starts_with("as_")) word = split(word, '_').at(1);
    word.erase(word.find_last_not_of("0123456789") + 1);
    return word == (of_half ? "half" : "double");
  });
}

bool mentions(const std::string& message, std::string_view part) {
  return message.find(part) != std::string::npos;
}

bool names_unknown(const std::string& message) {
  return mentions(message, "undeclared identifier") || mentions(message, "unknown type name");
}

}  // namespace

std::optional<std::string> explaining_lack(std::string_view log, std::string_view source,
                                           const Capabilities& has) {
  // Loading and storing halves needs no extension, so without it they are only a mistake.
  const bool lacks_half = !has.fp16 && source.find("cl_khr_fp16") != std::string_view::npos;
  std::optional<std::string> lack;
  for (const std::string& line : split(log, '\n')) {
    const auto message = error_message(line);
    if (!message) continue;
    const bool is_half = lacks_half && speaks_of(*message, true);
    if (is_half || (!has.fp64 && speaks_of(*message, false))) {
      if (!lack) lack = is_half ? "arithmetic in half precision" : "fp64";
      // With a type unknown, so is all that it declares, and later errors tell nothing.
      if (names_unknown(*message)) break;
    } else if (!lack || names_unknown(*message) || message->starts_with("expected ")) {
      return std::nullopt;
    }
  }
  return lack;
}

}  // namespace kerf::opencl
