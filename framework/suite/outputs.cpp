#include "suite/outputs.hpp"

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

}  // namespace

std::optional<std::string> shown_values(const Resident& resident, std::size_t count) {
  constexpr std::size_t most_shown = 1024;
  if (count == 0 || !resident.operand().is_memory()) return std::nullopt;
  const Array values = resident.read();
  const Argument& argument = resident.argument();
  if (values == resident.initial() && argument.value && !argument.expect) return std::nullopt;
  return first_values(values, std::min(count, most_shown));
}

void save_output(const Resident& resident, const Benchmark& benchmark, const Scope& scope,
                 const DeviceInfo& device) {
  std::vector<Param> params = scope.params();
  params.push_back({"device", as_file_name(device)});
  const Written& name = resident.argument().save;
  const Path path = Scope(params).text(name);
  if (is_read_by(benchmark, scope, path)) {
    name.place.refuse(path.string() + " is also read; save under another name");
  }
  name.place.blame([&] { write_file(path, npy_file(resident.read(), resident.operand().shape)); });
}

}  // namespace kerf::suite
