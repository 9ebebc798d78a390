// The words of a command line.
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/command/program.hpp"

namespace kerf::command {

std::vector<std::string> split_command(std::string_view text) {
  const auto is_among = [](char letter, std::string_view all) {
    return all.find(letter) != all.npos;
  };
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    const bool escapes = letter == '\\' && quote != '\'' && at + 1 < text.size() &&
                         (quote == 0 || is_among(text[at + 1], "\"\\$`\n"));
    if (escapes) letter = text[++at];
    if (escapes && letter == '\n') continue;
    if (!escapes && quote == 0 && is_among(letter, " \t\r\n")) {
      is_in_word = false;
      continue;
    }
    const bool redirects =
        is_in_word && letter == '>' && (words.back() == "1" || words.back() == "2");
    if (!escapes && quote == 0 && (redirects || (!is_in_word && is_among(letter, "|&;<>")))) {
      throw Error(
          "no shell runs the command, so its {} would be an argument; quote it, or write {}",
          letter, shell_word("sh -c " + shell_word(text)));
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (!escapes && (quote == 0 ? is_among(letter, "'\"") : letter == quote)) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw Error("the command has a {} that is never closed", quote);
  return words;
}

std::string_view path_in(std::string_view argument) {
  return argument.starts_with('/') ? argument : argument.substr(argument.find('=') + 1);
}

std::vector<std::string> possible_paths(const Program& program) {
  std::vector<std::string> paths;
  for (const std::string& word : std::span(program.words).subspan(1))
    paths.emplace_back(path_in(word));
  for (const auto& entry : program.variables)
    std::ranges::move(split(entry.second, ':'), std::back_inserter(paths));
  std::erase(paths, "");
  return paths;
}

}  // namespace kerf::command
