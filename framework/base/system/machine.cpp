#include "base/system/machine.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include "base/quantity.hpp"
#include "base/text.hpp"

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

bool is_virtual_machine(const Path& root) {
  return read_if_present(root / "proc/cpuinfo").value_or("").find(" hypervisor") !=
         std::string::npos;
}

using CoreMask = std::array<cpu_set_t, 8>;  // for as many cores as Linux can have

}  // namespace

int count_allowed_cores() {
  CoreMask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  return CPU_COUNT_S(sizeof mask, mask.data());
}

Context machine_context() {
  utsname system{};
  uname(&system);
  Context context{{"host", system.nodename},
                  {"os", field_of("/etc/os-release", "PRETTY_NAME").value_or(system.sysname)},
                  {"os_kernel", fmt::format("{} {}", system.release, system.machine)},
                  {"cpu_count", std::to_string(std::thread::hardware_concurrency())}};
  if (const auto cpu = field_of("/proc/cpuinfo", "model name")) context["cpu"] = *cpu;
  if (is_virtual_machine("/")) context["virtual_machine"] = "yes";
  return context;
}

bool has_chosen_cores() {
  int possible = 0;
  // A thread of its own asks for every core, so that the caller's stay as they are.
  std::thread([&] {
    CoreMask all{};
    std::memset(all.data(), 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, all.data());
    possible = count_allowed_cores();
  }).join();
  return count_allowed_cores() < possible;
}

std::vector<Advice> find_noise(const Path& root, const Environment& environment) {
  std::vector<Advice> advice;
  const auto read = [&](const char* file) { return read_if_present(root / file).value_or(""); };
  const auto add = [&](const char* subject, std::string finding, const char* remedy) {
    advice.push_back({"machine", subject, std::move(finding), remedy});
  };

  const std::string loads = read("proc/loadavg");
  const double load = parse_number<double>(loads.substr(0, loads.find(' '))).value_or(0);
  if (load > std::max(0.5, 0.1 * std::thread::hardware_concurrency())) {
    add("load", fmt::format("the load average is {}", format_number(load)),
        "stop other work while measuring, or use `kerf ab`, which cancels most of it");
  }
  const std::string governor = read("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
  if (!governor.empty() && governor != "performance") {
    add("CPU frequency",
        fmt::format("the governor is '{}', so the clock follows the load", governor),
        "run `cpupower frequency-set -g performance`");
  }
  if (read("sys/devices/system/cpu/intel_pstate/no_turbo") == "0" ||
      read("sys/devices/system/cpu/cpufreq/boost") == "1") {
    add("CPU boost", "boost is on, so the clock follows the temperature",
        "write 1 to intel_pstate/no_turbo, or 0 to cpufreq/boost, in /sys/devices/system/cpu");
  }
  if (read("sys/devices/system/cpu/smt/active") == "1") {
    add("SMT", "two hardware threads share each core",
        "for CPU devices, write 'off' to /sys/devices/system/cpu/smt/control");
  }
  if (is_virtual_machine(root)) {
    add("virtual machine", "other guests may share these cores",
        "gate with `kerf ab`, or let `kerf compare` learn the noise from two weeks of nights");
  }
  const std::string quota = read("sys/fs/cgroup/cpu.max");
  if (!quota.empty() && !quota.starts_with("max")) {
    add("CPU quota",
        fmt::format("the container is paused whenever it exceeds its quota ({})", quota),
        "give it whole cores with a cpuset in place of the quota");
  }
  const std::string clock = read("sys/devices/system/clocksource/clocksource0/current_clocksource");
  if (clock == "hpet" || clock == "acpi_pm" || clock == "jiffies") {
    add("host clock", fmt::format("the clock source '{}' is slow or coarse", clock),
        "boot with clocksource=tsc");
  }
  if (variable(environment, "POCL_AFFINITY").value_or("1") != "1") {
    add("POCL_AFFINITY", "it is set so that PoCL's threads move between cores",
        "unset it, and kerf pins them");
  }
  if (advice.empty()) add("this machine", "no known source of noise was found", "");
  return advice;
}

}  // namespace kerf
