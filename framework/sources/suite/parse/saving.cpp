#include "sources/suite/parse/saving.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/system/output_file.hpp"
#include "sources/suite/parse/instance.hpp"

namespace kerf::suite {
namespace {

bool is_read_by(const Benchmark& benchmark, const Scope& scope, const Path& path) {
  std::vector<Path> files;
  for (const Step& step : benchmark.steps) files.push_back(step.file);
  for (const Argument& argument : benchmark.arguments) {
    for (const Content* content : argument.contents()) {
      if (!content->file.empty()) files.push_back(data_path(*content, scope, benchmark.folder));
    }
  }
  std::error_code absent;
  return std::ranges::any_of(
      files, [&](const Path& file) { return std::filesystem::equivalent(file, path, absent); });
}

// A case also reads headers, its suite and a policy, and nothing here has the list of those.
bool holds_no_array(const Path& path) {
  std::error_code absent;
  return path.extension() != ".npy" && is_regular_file(path, absent) && !is_empty(path, absent) &&
         !file_starts_with(path, "\x93NUMPY");
}

}  // namespace

Path save_path(const Written& name, const Benchmark& benchmark, const Scope& scope,
               const std::string& device) {
  std::vector<Param> params = scope.params();
  params.push_back({"device", device});
  Path path = Scope(params).text(name);
  if (is_read_by(benchmark, scope, path)) {
    name.place.refuse(path.string() + " is also read; save under another name");
  }
  if (holds_no_array(path)) {
    name.place.refuse(path.string() + " exists, and is no .npy file; save under another name");
  }
  return path;
}

void check_saving(const Benchmark& benchmark, const Scope& scope) {
  for (const Argument& argument : benchmark.arguments) {
    if (argument.save.empty()) continue;
    const Path path = save_path(argument.save, benchmark, scope, "DEVICE");
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (folder.string().find("DEVICE") != std::string::npos) continue;
    const auto refuse = [&](const std::string& cause) {
      argument.save.place.refuse(fmt::format("cannot write {}: {}", path.string(), cause));
    };
    std::error_code absent;
    if (!std::filesystem::is_directory(folder, absent))
      refuse("there is no folder " + folder.string());
    if (std::filesystem::is_directory(path, absent)) refuse("it is a folder");
    if (access((std::filesystem::exists(path, absent) ? path : folder).c_str(), W_OK) != 0)
      refuse("it is read-only");
  }
}

}  // namespace kerf::suite
