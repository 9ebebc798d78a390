#include "formats/machine_name.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/quantity.hpp"
#include "core/selection.hpp"
#include "core/text.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

// In doubt a name counts as made up. At worst that joins machines of equal hardware, whereas
// keeping such a name would make every night a first night, which always passes.
bool is_made_up_host(const std::string& host) {
  static const NameFilter matches = compile_filter(join(
      {
          "^(localhost|ip-[0-9]|fv-az|pkrvm|runnervm|runner-|buildkitsandbox|travis-job)",
          "(^|-)(?=[a-f]*[0-9])[0-9a-f]{6,}(-|$)",          // a container's id, a UUID, a hash
          "(^|-)[0-9]{4,}(-|$)",                            // a job's number
          "[0-9][a-z]+[0-9]+[a-z]|[a-z][0-9]+[a-z]+[0-9]",  // random letters and digits
          "-[bcdfghjklmnpqrstvwxz2456789]{5}$",             // a Kubernetes pod
      },
      "|"));
  const std::string name = lower_case(host);
  // Windows makes these up, but once.
  return !name.starts_with("desktop-") && !name.starts_with("laptop-") && matches(name);
}

}  // namespace

std::string hardware_text(const Machine& machine) {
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
  return join(parts, ", ");
}

std::string machine_name(const Machine& machine) {
  // A laptop's domain follows the network that it is in.
  const std::string host = shortened(machine.host.substr(0, machine.host.find('.')), 64);
  const std::string hardware = hardware_text(machine);
  if (host.empty() || is_made_up_host(host)) return hardware.empty() ? "imported" : hardware;
  return hardware.empty() ? host : fmt::format("{} ({})", host, hardware);
}

Machine this_machine() {
  utsname system{};
  uname(&system);
  Machine machine{system.nodename, std::to_string(sysconf(_SC_NPROCESSORS_ONLN))};
  for (const Path& cache : files_in("/sys/devices/system/cpu/cpu0/cache", "")) {
    const auto level = parse_number<int>(read_if_present(cache / "level").value_or(""));
    const std::string size = read_if_present(cache / "size").value_or("");
    const auto kib = parse_number<double>(size.substr(0, size.find('K')));
    if (level && kib) machine.caches[*level] = *kib * 1024;
  }
  return machine;
}

}  // namespace kerf
