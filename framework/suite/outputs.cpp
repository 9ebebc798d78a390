#include "suite/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "suite/checks.hpp"
#include "suite/data_file.hpp"

namespace kerf::suite {
namespace {

std::string as_file_name(const DeviceInfo& device) {
  std::string name = fmt::format("{}-{}", device.backend, device.name);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char each) { return std::isalnum(each) == 0; }, '-');
  return name;
}

bool is_read_by(const Benchmark& benchmark, const Scope& scope, const Path& path) {
  std::vector<Path> files;
  for (const Step& step : benchmark.steps) files.push_back(step.file);
  for (const Argument& argument : benchmark.arguments) {
    for (const auto* content : {&argument.value, &argument.expect}) {
      if (!*content || (*content)->file.empty()) continue;
      files.push_back(data_path(**content, scope, benchmark.folder));
    }
  }
  std::error_code absent;
  return std::any_of(files.begin(), files.end(), [&](const Path& file) {
    return std::filesystem::equivalent(file, path, absent);
  });
}

Path save_path(const Written& name, const Benchmark& benchmark, const Scope& scope,
               const std::string& device) {
  std::vector<Param> params = scope.params();
  params.push_back({"device", device});
  Path path = Scope(params).text(name);
  if (is_read_by(benchmark, scope, path)) {
    name.place.refuse(path.string() + " is also read; save under another name");
  }
  return path;
}

}  // namespace

std::optional<std::string> shown_values(const Resident& resident, std::size_t count) {
  constexpr std::size_t most_shown = 1024;
  if (count == 0 || !resident.operand().is_memory()) return std::nullopt;
  const Array values = resident.read();
  const Argument& argument = resident.argument();
  if (values == resident.initial() && argument.value && !argument.expect) return std::nullopt;
  return first_values(values, std::min(count, most_shown));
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

void save_output(const Resident& resident, const Benchmark& benchmark, const Scope& scope,
                 const DeviceInfo& device) {
  const Written& name = resident.argument().save;
  const Path path = save_path(name, benchmark, scope, as_file_name(device));
  name.place.blame([&] { write_file(path, npy_file(resident.read(), resident.operand().shape)); });
}

}  // namespace kerf::suite
