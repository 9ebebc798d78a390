#include "base/git/private_files.hpp"

#include <algorithm>
#include <map>

#include "base/git/repository.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

bool is_source_code(const Path& file) {
  const auto endings = split(".py .cl .cu .cuh .ptx .c .cc .cpp .h .hpp .inc", ' ');
  return std::ranges::count(endings, file.extension().string()) > 0;
}

bool is_library(const Path& file) {
  return file.extension() == ".so" || file.filename().string().find(".so.") != std::string::npos;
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
    if (gone || is_library(real)) continue;
    const Path repository = repository_of(real);
    if (!repository.empty()) repositories[repository].emplace(real, file);
    if (!repository.empty() || !is_source_code(real)) found.insert(file);
  }
  for (const auto& [folder, members] : repositories) {
    std::vector<std::string> question =
        split("--literal-pathspecs ls-files -zt --cached --others --exclude-standard --", ' ');
    for (const auto& member : members) question.push_back(member.first);
    const auto listed = Repository{caller, folder}.try_to_ask(question);
    for (const std::string& entry : split(listed.value_or(""), '\0')) {
      if (entry.size() < 3) continue;
      const Path real = folder / entry.substr(2);
      if (entry.starts_with('?') && !is_source_code(real)) continue;
      for (auto [each, end] = members.equal_range(real); each != end; ++each)
        found.erase(each->second);
    }
  }
  return found;
}

}  // namespace kerf
