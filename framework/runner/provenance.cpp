#include "runner/provenance.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <array>
#include <ctime>
#include <optional>
#include <random>
#include <thread>

#include "core/shards.hpp"
#include "core/text.hpp"
#include "runner/machine_noise.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace kerf {
namespace {

std::optional<std::string> first_set(const Environment& environment, std::string_view names) {
  for (const std::string& name : split(names, ' ')) {
    if (auto value = variable(environment, name)) return value;
  }
  return std::nullopt;
}

std::optional<std::string> without_remote(std::optional<std::string> branch) {
  if (branch && branch->starts_with("origin/")) branch->erase(0, 7);
  return branch;
}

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

void add_commit(Run& run, const Environment& environment) {
  const auto head = output_of({"git", "rev-parse", "--verify", "HEAD"});
  if (head && !run.commit) {
    run.commit = head;
    const auto changes = output_of({"git", "--no-optional-locks", "status", "--porcelain", "-uno"});
    if (changes && !changes->empty()) run.context["uncommitted_changes"] = "yes";
  }
  if (!run.commit)
    run.commit =
        first_set(environment, "GITHUB_SHA CI_COMMIT_SHA BUILDKITE_COMMIT CIRCLE_SHA1 GIT_COMMIT");
  if (head && !run.branch) run.branch = output_of({"git", "symbolic-ref", "--short", "HEAD"});
  if (!run.branch) {  // CI systems check out a commit, not a branch
    run.branch = without_remote(
        first_set(environment,
                  "GITHUB_HEAD_REF GITHUB_REF_NAME CI_COMMIT_REF_NAME CI_COMMIT_BRANCH "
                  "BUILDKITE_BRANCH CIRCLE_BRANCH BRANCH_NAME GIT_BRANCH"));
  }
  auto main = first_set(environment, "CI_DEFAULT_BRANCH BUILDKITE_PIPELINE_DEFAULT_BRANCH");
  if (!main && head) {
    main =
        without_remote(output_of({"git", "symbolic-ref", "--short", "refs/remotes/origin/HEAD"}));
  }
  if (main) run.context["default_branch"] = *main;
}

std::string_view kerf_version() { return KERF_VERSION; }

std::string new_run_key() {
  std::random_device entropy;
  return fmt::format("{}{:08x}{:08x}{:08x}{:08x}", own_key_prefix, entropy(), entropy(), entropy(),
                     entropy());
}

std::string utc_text(std::chrono::system_clock::time_point time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t whole = std::chrono::system_clock::to_time_t(seconds);
  std::tm parts{};
  gmtime_r(&whole, &parts);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &parts);
  return fmt::format("{}.{:03}Z", text.data(), (time - seconds) / std::chrono::milliseconds(1));
}

void add_provenance(Run& run, const Environment& environment) {
  run.started_at = utc_text(std::chrono::system_clock::now());
  if (run.key.empty()) run.key = new_run_key();
  add_commit(run, environment);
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

std::map<std::string, std::size_t> commit_ranks() {
  std::map<std::string, std::size_t> ranks;
  const auto commits =
      output_of({"git", "rev-list", "--topo-order", "--reverse", "--max-count=100000", "HEAD"});
  for (const std::string& commit : split(commits.value_or(""), '\n')) {
    ranks.emplace(commit, ranks.size());
  }
  return ranks;
}

}  // namespace kerf
