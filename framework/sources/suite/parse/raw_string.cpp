#include "sources/suite/parse/raw_string.hpp"

#include <algorithm>
#include <cctype>

namespace kerf::suite {

std::string without_raw_string(const std::string& text) {
  constexpr std::size_t longest_delimiter = 16;
  const auto after = [&](const std::string& end, std::size_t from) {
    return std::min(text.find(end, from), text.size()) + end.size();
  };
  std::string inside;
  std::size_t taken = 0;
  for (std::size_t at = 0; at < text.size();) {
    const bool follows_name =
        at > 0 &&
        (std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0 || text[at - 1] == '_');
    if (text.compare(at, 2, "//") == 0 || text.compare(at, 2, "/*") == 0) {
      at = after(text[at + 1] == '/' ? "\n" : "*/", at + 2);
    } else if (text[at] == '"') {
      at = std::min(text.find_first_of("\"\n", at + 1), text.size()) + 1;
    } else if (text.compare(at, 2, "R\"") == 0 && !follows_name) {
      const std::size_t first = after("(", at);
      if (first - at - 3 > longest_delimiter || first > text.size()) return text;
      const std::string end = ")" + text.substr(at + 2, first - at - 3) + '"';
      const std::size_t last = text.find(end, first);
      if (last == std::string::npos) return text;
      inside.append(std::ranges::count(text.substr(taken, first - taken), '\n'), '\n');
      inside.append(text, first, last - first);
      at = taken = last + end.size();
    } else {
      ++at;
    }
  }
  return taken == 0 ? text : inside;
}

}  // namespace kerf::suite
