#include "runner/provenance.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <optional>
#include <random>
#include <thread>

#include "base/shards.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "runner/machine_noise.hpp"

namespace kerf {
namespace {

// The value of the first line "KEY = VALUE" or "KEY : VALUE", without quotes.
std::optional<std::string> field_of(const char* file, std::string_view key) {
  for (const std::string& line : split(read_if_present(file).value_or(""), '\n')) {
    if (!line.starts_with(key)) continue;
    std::string value = trimmed(line.substr(line.find_first_of("=:") + 1));
    std::erase(value, '"');
    return value;
  }
  return std::nullopt;
}

}  // namespace

std::string new_run_key() {
  std::random_device entropy;
  return fmt::format("{}{:08x}{:08x}{:08x}{:08x}", own_key_prefix, entropy(), entropy(), entropy(),
                     entropy());
}

void add_provenance(Run& run) {
  run.started_at = utc_text(std::chrono::system_clock::now());
  if (run.key.empty()) run.key = new_run_key();
  utsname system{};
  uname(&system);
  run.context["kerf_version"] = kerf_version();
  run.context["host"] = system.nodename;
  run.context["os"] = field_of("/etc/os-release", "PRETTY_NAME").value_or(system.sysname);
  run.context["os_kernel"] = fmt::format("{} {}", system.release, system.machine);
  run.context["cpu_count"] = std::to_string(std::thread::hardware_concurrency());
  if (const auto cpu = field_of("/proc/cpuinfo", "model name")) run.context["cpu"] = *cpu;
  if (is_virtual_machine("/")) run.context["virtual_machine"] = "yes";
}

}  // namespace kerf
