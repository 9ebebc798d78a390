#include "runner/sources.hpp"

#include <set>

#include "core/error.hpp"
#include "core/selection.hpp"
#include "core/text.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

// A folder may also hold a policy, or another tool's YAML. This does not parse, so that a suite
// with a mistake in it is reported, and not passed over.
bool looks_like_a_suite(const Path& file) {
  std::string text = read_if_present(file).value_or("");
  std::erase_if(text, [](char each) { return each == '\0' || each == '"' || each == ' '; });
  const auto has = [&](const char* key) { return text.find(key) != std::string::npos; };
  return has("kernel_file:") || (has("suite_name:") && has("kernels:"));
}

std::vector<Path> sources_in(const Path& folder) {
  std::vector<Path> files = files_in(folder, ".so");
  for (const char* extension : {".yaml", ".yml"}) {
    for (const Path& file : files_in(folder, extension)) {
      if (looks_like_a_suite(file)) files.push_back(file);
    }
  }
  return files;
}

}  // namespace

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
    const std::vector<Path> files = is_folder ? sources_in(path) : std::vector{path};
    if (files.empty()) {
      throw Error("the folder {} holds no plugin (*.so) and no suite (*.yaml)", given.string());
    }
    if (!is_folder && path.extension() == ".cl") {
      throw Error(
          "{} is a kernel file; time it with `kerf exec {}`, whose --emit-suite writes a suite for "
          "the other commands",
          source, shell_word(source));
    }
    for (const Path& file : files) {
      if (seen.insert(std::filesystem::weakly_canonical(file, failure)).second) {
        plugins.push_back({source, file});
      }
    }
  }
  return plugins;
}

}  // namespace kerf
