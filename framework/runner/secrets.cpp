#include "runner/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "base/text.hpp"

namespace kerf {

bool is_secret(const std::string& name, const std::string& value) {
  constexpr std::size_t shortest = 6;  // hiding a shorter text would hit ordinary words and numbers
  constexpr std::size_t shortest_run = 12;
  if (value.size() < shortest) return false;
  const bool is_like_path = value.starts_with('/');
  if (std::error_code absent; is_like_path && std::filesystem::exists(value, absent)) return false;
  const std::string words = "_" + lower_case(name) + "_";
  for (const std::string& word : split(
           "token_ secret passw _pass_ passphrase pwd_ key_ credential auth_ _pat_ cookie webhook",
           ' ')) {
    if (words.find(word) != std::string::npos) return true;
  }
  if (const auto host = value.find("://"); host != std::string::npos)
    if (value.find('@', host) != std::string::npos) return true;
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  for (auto run = value.begin(); !is_like_path && run != value.end();) {
    const auto end =
        std::find_if(run, value.end(), [](unsigned char c) { return std::isalnum(c) == 0; });
    if (std::cmp_greater_equal(end - run, shortest_run) && std::any_of(run, end, is_digit) &&
        !std::all_of(run, end, is_digit))
      return true;
    run = std::max(end, run + 1);
  }
  return false;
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
