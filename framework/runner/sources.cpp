#include "runner/sources.hpp"

#include <set>

#include "core/error.hpp"
#include "core/selection.hpp"
#include "system/files.hpp"

namespace kerf {

std::vector<PluginFile> find_plugins(const std::vector<std::string>& sources) {
  std::vector<PluginFile> plugins;
  std::set<Path> seen;
  for (const std::string& source : sources) {
    const Path given =
        source == built_in_source ? program_folder() / "../lib/kerf/plugins" : Path(source);
    std::error_code failure;
    const Path path = std::filesystem::canonical(given, failure);
    if (failure) throw Error("cannot find {}: {}", given.string(), failure.message());
    const bool is_folder = std::filesystem::is_directory(path, failure);
    const std::vector<Path> files = is_folder ? files_in(path, ".so") : std::vector{path};
    if (files.empty()) throw Error("the folder {} holds no plugin (*.so)", given.string());
    for (const Path& file : files) {
      if (seen.insert(std::filesystem::weakly_canonical(file, failure)).second) {
        plugins.push_back({source, file});
      }
    }
  }
  return plugins;
}

}  // namespace kerf
