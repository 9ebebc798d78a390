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
  std::string words = "_" + lower_case(name) + "_";
  std::ranges::replace_if(
      words, [](char each) { return each == '-' || each == ':'; }, '_');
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
  std::string before;  // the word, if it may name what follows
  for (std::string& word : words) {
    const std::size_t first = std::min(word.find_first_not_of("'\""), word.size());
    const std::string text = word.substr(first, word.find_last_not_of("'\"") + 1 - first);
    const bool is_label = text.starts_with('-') || text.ends_with(':');
    const std::size_t equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const std::string value = equals == text.npos ? "" : text.substr(equals + 1);
    const bool is_variable = name.find_first_of("-/:.") == name.npos && name != lower_case(name);
    if (text.find("${") != text.npos) {
      before.clear();
    } else if (!is_label && may_be_secret(text) && is_secret_by_name(before, text)) {
      word.replace(first, text.size(), "${SECRET}");
    } else if (is_variable ? is_secret(name, value)
                           : may_be_secret(value) && is_secret_by_name(name, value)) {
      word.replace(first + equals + 1, value.size(), "${SECRET}");
    }
    before = text == "Bearer" || text == "Basic" ? "token"
             : is_label && equals == text.npos   ? text
                                                 : "";
  }
  return join(words, " ");
}

}  // namespace kerf
