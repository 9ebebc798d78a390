#include "base/git/private_files.hpp"

#include <algorithm>
#include <map>

#include "base/git/repository.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

bool is_source_code(const Path& file) {
  const auto endings = split(".py .cl .opencl .cu .cuh .ptx .c .cc .cpp .h .hpp .inc", ' ');
  return std::ranges::count(endings, file.extension().string()) > 0;
}

// Empty outside a repository. Git itself would say the same of one that it refuses to read.
Path repository_of(const Path& file) {
  for (Path folder = file; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (std::error_code absent; exists(folder / ".git", absent)) return folder;
  }
  return {};
}

}  // namespace

std::set<std::string> private_files(const Caller& caller, const std::set<std::string>& files) {
  std::set<std::string> found;
  std::map<Path, std::multimap<Path, std::string>> repositories;  // real paths, to the given ones
  for (const std::string& file : files) {
    std::error_code gone;
    const Path real = std::filesystem::canonical(file, gone);
    if (gone || file_starts_with(real, "\177ELF")) continue;  // a library
    // A link that git ignores may lead to a secret anywhere.
    const Path link =
        std::filesystem::canonical(Path(file).parent_path(), gone) / Path(file).filename();
    for (const Path& place : std::set{real, link}) {
      const Path repository = repository_of(place);
      if (!repository.empty()) repositories[repository].emplace(place, file);
      if (repository.empty() && !is_source_code(place)) found.insert(file);
    }
  }
  for (auto& [folder, members] : repositories) {
    std::vector<std::string> question =
        split("--literal-pathspecs ls-files -zt --cached --others --exclude-standard --", ' ');
    for (const auto& member : members) question.push_back(member.first);
    const auto listed = Repository{caller, folder}.try_to_ask(question);
    for (const std::string& entry : split(listed.value_or(""), '\0')) {
      if (entry.size() < 3) continue;
      const Path real = folder / entry.substr(2);
      if (!entry.starts_with('?') || is_source_code(real)) members.erase(real);
    }
    for (const auto& member : members) found.insert(member.second);
  }
  return found;
}

}  // namespace kerf
