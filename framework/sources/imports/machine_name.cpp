#include "sources/imports/machine_name.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/quantity.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace kerf {

std::string machine_name(const Machine& machine) {
  std::vector<std::string> parts;
  if (!machine.cpu_count.empty()) {
    parts.push_back(shortened(machine.cpu_count, 16) +
                    (machine.cpu_count == "1" ? " CPU" : " CPUs"));
  }
  for (const auto& [level, bytes] : machine.caches) {
    if (level != 2 && level != 3) continue;
    const double kib = bytes / 1024;
    parts.push_back(kib < 1024 ? fmt::format("L{} {:.4g} KiB", level, kib)
                               : fmt::format("L{} {:.4g} MiB", level, kib / 1024));
  }
  return parts.empty() ? "imported" : join(parts, ", ");
}

Machine this_machine() {
  Machine machine{std::to_string(sysconf(_SC_NPROCESSORS_ONLN))};
  for (const Path& cache : files_in("/sys/devices/system/cpu/cpu0/cache", "")) {
    const auto level = parse_number<int>(read_if_present(cache / "level").value_or(""));
    const std::string size = read_if_present(cache / "size").value_or("");
    const auto kib = parse_number<double>(size.substr(0, size.find('K')));
    if (level && kib) machine.caches[*level] = *kib * 1024;
  }
  return machine;
}

}  // namespace kerf
