#include "sources/imports/subjects.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <vector>

#include "base/quantity.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace kerf {

Case benchmark_case(const std::string& name) {
  Case definition{.name = name};
  std::vector<std::string> family;
  bool in_arguments = false;
  for (const std::string& part : split(name, '/')) {
    const std::size_t colon = part.find(':');
    const bool named = colon != part.npos && colon > 0 && part.find("::") == part.npos;
    const bool bare = part.find_first_not_of("-0123456789") == part.npos || part.ends_with("_time");
    in_arguments = in_arguments || (!family.empty() && (named || bare));
    if (!in_arguments) family.push_back(part);
    // That one parameter would make it a case in kerf's cold mode.
    if (in_arguments && named && part.substr(0, colon) != cache_param) {
      definition.params.push_back({part.substr(0, colon), part.substr(colon + 1)});
    }
  }
  definition.family = join(family, "/");
  return definition;
}

Device named_device(const std::string& name, DeviceType type) {
  const std::string valid = valid_utf8(name);
  return {.id = {import_backend, "", valid}, .type = type, .reported_name = valid};
}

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
