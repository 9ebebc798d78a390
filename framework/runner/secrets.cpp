#include "runner/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.hpp"

namespace kerf {

bool is_secret(const std::string& name, const std::string& value) {
  // Hiding a shorter text would hit ordinary words and numbers.
  if (value.size() < 6) return false;
  const bool is_like_path = value.starts_with('/');
  if (std::error_code absent; is_like_path && std::filesystem::exists(value, absent)) return false;
  const std::string words = "_" + lower_case(name) + "_";
  const auto is_in_name = [&](const std::string& word) {
    return words.find(word) != std::string::npos;
  };
  const char* telling = "token_ secret passw _pass_ phrase pwd_ key_ credential auth_ _pat_ hook";
  if (std::ranges::any_of(split(telling, ' '), is_in_name) ||
      value.find('@', value.find("://")) != std::string::npos)
    return true;
  std::size_t letters = 0;
  std::size_t digits = 0;
  for (const unsigned char each : is_like_path ? "" : value) {
    ++(std::isdigit(each) != 0 ? digits : letters);
    if (std::isalnum(each) == 0) letters = digits = 0;
    if (letters > 0 && digits > 0 && letters + digits >= 12) return true;
  }
  return false;
}

std::string storable_value(const std::string& name, const std::string& value) {
  if (!is_secret(name, value)) return value;
  return "(hidden " + std::to_string(stable_hash(value) % 9973) + ")";
}

void hide_secrets(std::string& text, const Environment& environment) {
  for (const auto& [name, value] : environment) {
    const std::string mark = "${" + name + "}";
    for (auto at = text.find(value); at != std::string::npos && is_secret(name, value);
         at = text.find(value, at + mark.size()))
      text.replace(at, value.size(), mark);
  }
}

}  // namespace kerf
