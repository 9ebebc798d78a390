#include "runner/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/program_cases.hpp"
#include "base/text.hpp"

namespace kerf {

namespace {

bool may_be_secret(const std::string& value) {
  // Hiding a shorter text would hit ordinary words and numbers.
  std::error_code absent;
  return value.size() >= 6 && !(value.starts_with('/') && std::filesystem::exists(value, absent));
}

// Or by a URL's password.
bool is_secret_by_name(const std::string& name, const std::string& value) {
  const std::string words = "_" + lower_case(name) + "_";
  const auto is_in_name = [&](const std::string& word) {
    return words.find(word) != std::string::npos;
  };
  const char* telling = "token_ secret passw _pass_ phrase pwd_ key_ credential auth_ _pat_ hook";
  return std::ranges::any_of(split(telling, ' '), is_in_name) ||
         value.find('@', value.find("://")) != std::string::npos;
}

}  // namespace

bool is_secret(const std::string& name, const std::string& value) {
  if (!may_be_secret(value)) return false;
  if (is_secret_by_name(name, value)) return true;
  const bool is_like_path = value.starts_with('/');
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

std::string storable_source(std::string source, const Environment& environment) {
  if (!is_command_source(source)) return source;
  hide_secrets(source, environment);
  std::vector<std::string> words = split(source, ' ');
  std::string option;  // the word before
  for (std::string& word : words) {
    const std::size_t start = word.find('=') + 1;
    std::string name = start > 0 ? word.substr(0, start - 1) : option;
    std::ranges::replace(name, '-', '_');
    option = word.starts_with("--") && start == 0 ? word : "";
    const std::string value = word.substr(start);
    if (option.empty() && value.find("${") == value.npos && may_be_secret(value) &&
        is_secret_by_name(name, value))
      word = word.substr(0, start) + "${" + (start > 0 && name[0] != '_' ? name : "SECRET") + "}";
  }
  return join(words, " ");
}

}  // namespace kerf
