#include "sources/executable/executable.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "sources/imports/file.hpp"
#include "sources/imports/subjects.hpp"

namespace kerf {
namespace {

// The library's patterns are POSIX extended ones, in which \] and \} are errors.
std::string filter_flag(std::string_view name) {
  std::string flag = "--benchmark_filter=^";
  for (const char letter : name) {
    if (std::string_view(R"(\^$.|?*+()[{)").find(letter) != name.npos) flag += '\\';
    flag += letter;
  }
  return flag + "$";
}

std::string min_time_flag(const Executable& executable, Nanoseconds time) {
  return fmt::format("--benchmark_min_time={:.9f}{}", std::chrono::duration<double>(time).count(),
                     executable.takes_seconds_suffix ? "s" : "");
}

[[noreturn]] void refuse_executable(const std::string& cause, const std::string& output = {}) {
  throw WorkerFault(Status::failed, cause, output);
}

// Lists the benchmarks that pass a filter, and so runs none.
class Lister {
 public:
  Lister(const Executable& executable, const Environment& environment, Nanoseconds timeout)
      : executable_(executable), environment_(environment), timeout_(timeout) {}

  Ending list(const std::string& filter) const {
    try {
      Command command{.arguments = {executable_.path, "--benchmark_list_tests=true", filter,
                                    min_time_flag(executable_, std::chrono::seconds(1)),
                                    "--benchmark_format=console"},
                      .environment = environment_,
                      .cancellation = executable_.cancellation};
      // Even a list empties that file, and a main with a file reporter of its own insists on one.
      command.environment["BENCHMARK_OUT"] = "/dev/null";
      return supervise(command, timeout_, limits::message_bytes);
    } catch (const Error& error) {
      refuse_executable(access(executable_.path.c_str(), X_OK) == 0
                            ? error.what()
                            : "it lacks execute permission; give it that with chmod +x");
    }
  }

  static bool matched_nothing(const Ending& ending) {
    return (ending.out + ending.err).find("Failed to match any benchmarks") != std::string::npos;
  }

  // A main of the user's own may print lines before and after the list: as many as `others` has,
  // though not always the same.
  void drop_other_output(std::vector<std::string>& lines, std::vector<std::string> others) const {
    std::erase_if(others, [](const std::string& line) { return matched_nothing({.out = line}); });
    const auto most = std::min(std::ssize(others), std::ssize(lines));
    std::ptrdiff_t before = 0;
    while (before < most &&
           (lines[before] == others[before] || matched_nothing(list(filter_flag(lines[before]))))) {
      ++before;
    }
    lines.erase(lines.end() - (most - before), lines.end());
    lines.erase(lines.begin(), lines.begin() + before);
  }

 private:
  const Executable& executable_;
  const Environment& environment_;
  Nanoseconds timeout_;
};

std::vector<std::string> printed_lines(const Ending& ending) {
  std::vector<std::string> lines = split(ending.out, '\n');
  std::erase(lines, "");
  return lines;
}

}  // namespace

Command Executable::launch(const std::string& case_name, Nanoseconds min_time,
                           std::size_t repetitions, const std::string& report,
                           const Environment& environment) const {
  Command command{
      .arguments = {path, filter_flag(own_names.at(case_name)), min_time_flag(*this, min_time),
                    fmt::format("--benchmark_repetitions={}", repetitions),
                    "--benchmark_list_tests=false", "--benchmark_out=" + report,
                    "--benchmark_out_format=json"},
      .environment = environment,
      .cancellation = cancellation};
  command.environment.erase("BENCHMARK_DRY_RUN");  // its flag is too new to be given to all
  return command;
}

void require_clean(const Ending& ending, Nanoseconds timeout) {
  if (ending.is_clean()) return;
  if (ending.exit)
    throw WorkerFault(Status::crashed, "the executable " + describe(*ending.exit), ending.output());
  throw WorkerFault(Status::timeout, "still running after " + format_time(timeout), ending.output(),
                    timeout_advice);
}

std::vector<Case> list_benchmarks(Executable& executable, const Environment& environment,
                                  Nanoseconds timeout) {
  const Lister lister(executable, environment, timeout);
  // How it answers a filter that nothing passes shows that it is the library's, and which version.
  const std::string nothing = filter_flag("no benchmark has this name");
  Ending probe = lister.list(nothing);
  if (probe.err.find("expected to be a double") != std::string::npos) {
    executable.takes_seconds_suffix = false;
    probe = lister.list(nothing);
  }
  if (!Lister::matched_nothing(probe)) {
    if (!probe.exit || probe.exit->signal != 0) require_clean(probe, timeout);
    refuse_executable(
        fmt::format("it is a program, but does not answer --benchmark_list_tests as a Google "
                    "Benchmark executable does; it {}",
                    describe(*probe.exit)),
        probe.output());
  }
  const Ending listed = lister.list("--benchmark_filter=.");
  require_clean(listed, timeout);
  std::vector<std::string> names = names_in_reporters_list(listed.out);
  if (names.empty()) {
    names = printed_lines(listed);
    lister.drop_other_output(names, printed_lines(probe));
  }
  if (listed.out_is_cut || names.size() > limits::cases_in_plugin) {
    refuse_executable(fmt::format("it is above the limit of {} cases", limits::cases_in_plugin));
  }
  std::vector<Case> cases;
  for (const std::string& own_name : names) {
    const std::string name = valid_utf8(own_name);
    if (name.size() > limits::name_bytes) {
      refuse_executable(fmt::format("the name '{}' is above the limit of {} bytes",
                                    shortened(name, 60), limits::name_bytes));
    }
    if (executable.own_names.emplace(name, own_name).second) cases.push_back(benchmark_case(name));
  }
  return cases;
}

}  // namespace kerf
