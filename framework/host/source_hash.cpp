#include "host/source_hash.hpp"

#include <fmt/core.h>

#include <iomanip>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

#include "core/text.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

std::vector<Path> include_folders(const std::string& options) {
  std::vector<Path> folders;
  std::istringstream words(options);
  for (char first = 0; words >> first;) {
    std::string word;
    if (first == '-' && words.peek() == 'I') {
      words.get();
      if (words >> std::quoted(word)) folders.emplace_back(word);
    } else {
      words.unget() >> word;
    }
  }
  folders.emplace_back(".");
  return folders;
}

std::optional<std::string> included_name(const std::string& line) {
  std::string rest = trimmed(line);
  if (!rest.starts_with('#')) return std::nullopt;
  rest = trimmed(rest.substr(1));
  if (!rest.starts_with("include")) return std::nullopt;
  const std::size_t open = rest.find_first_of("\"<");
  const std::size_t close = rest.find_first_of("\">", open + 1);
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  return rest.substr(open + 1, close - open - 1);
}

struct Unit {
  std::string text;
  Path folder;
};

}  // namespace

SourceHash hash_source(const std::string& source, const std::string& options) {
  std::vector<Path> folders = include_folders(options);
  folders.insert(folders.begin(), Path());  // stands for the including file's own folder
  std::vector<Unit> units{{source, folders[1]}};
  std::set<Path> seen;
  std::string all;
  for (std::size_t next = 0; next < units.size(); ++next) {
    all += units[next].text;
    folders.front() = units[next].folder;
    for (const std::string& line : split(units[next].text, '\n')) {
      const auto name = included_name(line);
      if (!name) continue;
      for (const Path& folder : folders) {
        std::error_code absent;
        const Path path = std::filesystem::canonical(folder / *name, absent);
        if (absent) continue;
        if (seen.insert(path).second) {
          units.push_back({read_if_present(path).value_or(""), path.parent_path()});
        }
        break;
      }
    }
  }
  return {fmt::format("{:016x}", stable_hash(all)), units.size() > 1};
}

}  // namespace kerf
