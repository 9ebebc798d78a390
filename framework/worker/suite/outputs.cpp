#include "worker/suite/outputs.hpp"

#include <algorithm>
#include <cctype>

#include "base/system/build_files.hpp"
#include "base/system/output_file.hpp"
#include "sources/suite/parse/data_file.hpp"
#include "sources/suite/parse/saving.hpp"
#include "worker/suite/checks.hpp"

namespace kerf::suite {
namespace {

std::string as_file_name(const DeviceInfo& device) {
  std::string name = fmt::format("{}-{}", device.backend, device.name);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char each) { return std::isalnum(each) == 0; }, '-');
  return name;
}

}  // namespace

std::optional<std::string> shown_values(const DeviceOperand& on_device, std::size_t count) {
  constexpr std::size_t most_shown = 1024;
  if (count == 0 || !on_device.operand().is_memory()) return std::nullopt;
  const Array values = on_device.read();
  const Argument& argument = on_device.argument();
  if (values == on_device.initial() && argument.value && !argument.expect) return std::nullopt;
  return first_values(values, std::min(count, most_shown));
}

void save_output(const DeviceOperand& on_device, const Benchmark& benchmark, const Scope& scope,
                 const DeviceInfo& device) {
  if (is_kept_build()) return;  // the file is for tonight's output
  const Written& name = on_device.argument().save;
  const Path path = save_path(name, benchmark, scope, as_file_name(device));
  name.place.blame(
      [&] { write_output(path, npy_file(on_device.read(), on_device.operand().shape)); });
}

}  // namespace kerf::suite
