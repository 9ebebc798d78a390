// An ordinary executable of Google Benchmark or nvbench, or a script that starts one.
#include "sources/kind.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/case.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/order_statistics.hpp"
#include "base/program_cases.hpp"
#include "base/quantity.hpp"
#include "base/system/files.hpp"
#include "base/system/supervision.hpp"
#include "base/text.hpp"
#include "runner/job.hpp"
#include "runner/secrets.hpp"
#include "sources/command/listing.hpp"
#include "sources/elf_file.hpp"
#include "sources/imports/file.hpp"
#include "sources/imports/subjects.hpp"
#include "worker/compile/tokens.hpp"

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

struct Executable {
  std::string path;
  Cancellation cancellation;
  bool takes_seconds_suffix = true;              // as from version 1.8 on
  std::map<std::string, std::string> own_names;  // of its cases, whose names are valid UTF-8

  std::string min_time_flag(Nanoseconds time) const {
    return fmt::format("--benchmark_min_time={:.9f}{}", std::chrono::duration<double>(time).count(),
                       takes_seconds_suffix ? "s" : "");
  }

  // Runs the one benchmark, and writes JSON to `report`.
  Command launch(const std::string& case_name, Nanoseconds min_time, std::size_t repetitions,
                 const std::string& report, const Environment& environment) const {
    Command command{
        .arguments = {path, filter_flag(own_names.at(case_name)), min_time_flag(min_time),
                      fmt::format("--benchmark_repetitions={}", repetitions),
                      "--benchmark_list_tests=false", "--benchmark_out=" + report,
                      "--benchmark_out_format=json"},
        .environment = environment,
        .cancellation = cancellation};
    command.environment.erase("BENCHMARK_DRY_RUN");  // its flag is too new to be given to all
    return command;
  }
};

[[noreturn]] void refuse_executable(const std::string& cause, const std::string& output = {}) {
  throw WorkerFault(Status::failed, cause, output);
}

// Lists the benchmarks that pass a filter, and so runs none.
Ending list_matching(const Executable& executable, const ListRequest& request,
                     const std::string& filter) {
  try {
    Command command{.arguments = {executable.path, "--benchmark_list_tests=true", filter,
                                  executable.min_time_flag(std::chrono::seconds(1)),
                                  "--benchmark_format=console"},
                    .environment = request.environment,
                    .cancellation = executable.cancellation};
    // Even a list empties that file, and a main with a file reporter of its own insists on one.
    command.environment["BENCHMARK_OUT"] = "/dev/null";
    Ending ending = supervise(command, request.timeout, limits::message_bytes);
    hide_secrets(ending.err, command.environment);
    if (!ending.is_clean()) hide_secrets(ending.out, command.environment);
    return ending;
  } catch (const Error& error) {
    refuse_executable(access(executable.path.c_str(), X_OK) == 0
                          ? error.what()
                          : "it lacks execute permission; give it that with chmod +x");
  }
}

bool matched_nothing(const Ending& ending) {
  return (ending.out + ending.err).find("Failed to match any benchmarks") != std::string::npos;
}

// A main of the user's own may print lines before and after the list: as many as `others` has,
// though not always the same.
void drop_other_output(std::vector<std::string>& lines, std::vector<std::string> others,
                       const std::function<Ending(const std::string&)>& list) {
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

std::vector<std::string> printed_lines(const Ending& ending) {
  std::vector<std::string> lines = split(ending.out, '\n');
  std::erase(lines, "");
  return lines;
}

// Throws WorkerFault unless it exited with 0.
void require_clean(const Ending& ending, Nanoseconds timeout) {
  if (ending.is_clean()) return;
  if (ending.exit)
    throw WorkerFault(Status::crashed, "the executable " + describe(*ending.exit), ending.output());
  throw WorkerFault(Status::timeout, "still running after " + format_time(timeout), ending.output(),
                    timeout_advice);
}

// Asks it for its benchmarks, and fills in the rest of `executable`. A name that it lists twice is
// one case. Nothing if it is nvbench's. Throws WorkerFault, also if it is neither library's.
std::optional<std::vector<Case>> list_benchmarks(Executable& executable,
                                                 const ListRequest& request) {
  const auto list = std::bind_front(list_matching, std::cref(executable), std::cref(request));
  // How it answers a filter that nothing passes shows that it is the library's, and which version.
  const std::string nothing = filter_flag("no benchmark has this name");
  Ending probe = list(nothing);
  if (probe.err.find("expected to be a double") != std::string::npos) {
    executable.takes_seconds_suffix = false;
    probe = list(nothing);
  }
  if (!matched_nothing(probe)) {
    if (probe.output().find("NVBench") != std::string::npos) return std::nullopt;
    if (!probe.exit || probe.exit->signal != 0) require_clean(probe, request.timeout);
    refuse_executable(
        fmt::format("it is a program, but does not answer --benchmark_list_tests as a Google "
                    "Benchmark executable does; it {}. To time any program, give it as --command",
                    describe(*probe.exit)),
        probe.output());
  }
  const Ending listed = list("--benchmark_filter=.");
  require_clean(listed, request.timeout);
  std::vector<std::string> names = names_in_reporters_list(listed.out);
  if (names.empty()) {
    names = printed_lines(listed);
    drop_other_output(names, printed_lines(probe), list);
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

constexpr const char* warm_up_key = "warm_up_call";
constexpr const char* divisor_key = "min_time_divided_by";

// Corrections to the library's search for a number of iterations, where a benchmark misleads it.
// A case's first launch finds them, and they reach the later ones through the result's context.
struct SearchCorrections {
  bool warms_up = false;
  std::int64_t divisor = 1;  // of the time that a repetition must add up to

  explicit SearchCorrections(const Context& context) : warms_up(context.contains(warm_up_key)) {
    if (const auto found = context.find(divisor_key); found != context.end())
      divisor = std::max<std::int64_t>(parse_number<std::int64_t>(found->second).value_or(1), 1);
  }

  void add_to(Context& context) const {
    if (warms_up) context[warm_up_key] = "yes";
    if (divisor > 1) context[divisor_key] = std::to_string(divisor);
  }
};

// The search ends at once if the first call pays for an initialisation. The other repetitions then
// have so few iterations that they time little but the library's clock.
bool first_repetition_stands_out(std::span<const Times> samples) {
  if (samples.size() < 2) return false;
  const auto time_of = [](const Times& times) {
    return times.device_ns.value_or(times.wall_ns.value_or(0));
  };
  std::vector<double> others(samples.size() - 1);
  std::ranges::transform(samples.subspan(1), others.begin(), time_of);
  return time_of(samples.front()) > 10 * median(others);
}

struct Trial {
  double iteration_ns = 0;  // as the benchmark reports it
  Nanoseconds taken{};      // by the whole process
};

// Under manual time, the search goes on until the reported times add up to `min_time`, however long
// the rest of each iteration takes. This gives the power of ten by which to divide `min_time`.
// `try_out` runs one repetition, and gives nothing if that does not end soon.
std::int64_t find_divisor(Nanoseconds min_time,
                          const std::function<std::optional<Trial>(Nanoseconds)>& try_out) {
  const std::optional<Trial> one = try_out(Nanoseconds(1));
  if (!one) return 1;
  std::int64_t divisor = 1;
  while (static_cast<double>(min_time.count()) / static_cast<double>(divisor) >
         std::max(one->iteration_ns, 10.0))
    divisor *= 10;
  for (; divisor > 1; divisor /= 10) {
    const std::optional<Trial> more = try_out(min_time / (divisor / 10));
    if (!more || more->taken - one->taken > 10 * min_time) break;
  }
  return divisor;
}

// Throws Error if the report does not have the case.
ImportedLaunch reported_launch(const std::string& report, const std::string& case_name) {
  auto file = parse_google_benchmark(read_file(report, limits::import_bytes));
  if (!file) throw Error("it wrote no JSON to the file of --benchmark_out");
  if (file->cut_off) throw Error("it exited before its report was complete");
  for (ImportedLaunch& launch : file->launches) {
    if (launch.case_name != case_name) continue;
    launch.outcome.context.merge(file->context);
    for (const char* in_the_run : {"host", "cpu_count"}) launch.outcome.context.erase(in_the_run);
    return std::move(launch);
  }
  throw Error("its report has no benchmark of this name; does its main set a filter of its own?");
}

// One process, from its start to its exit.
class ProcessLaunch final : public ActiveLaunch {
 public:
  ProcessLaunch(const LaunchStart& start, const Executable& executable)
      : pool_(start.pool), job_(start.job), timeout_(start.timeout), executable_(executable) {}

  bool can_pause() const override { return false; }

  std::span<const Times> take(const Slice& slice) override {
    try {
      measure(slice);
    } catch (const WorkerFault& fault) {
      attempt_.end_by(fault);
      attempt_.samples.clear();
      if (fault.status == Status::timeout && uses_manual_time(job_.result.definition.name)) {
        attempt_.outcome.message +=
            "; under manual time the library goes on until the reported times add up, so the "
            "benchmark may need `Iterations`";
      }
    } catch (const Error& error) {
      attempt_.outcome = {.status = Status::failed, .message = error.what()};
    }
    return attempt_.samples;
  }

  Attempt finish() override {
    pool_.spent.measuring += spent_;
    hide_secrets(attempt_.outcome.message, job_.target->environment);
    hide_secrets(attempt_.output, job_.target->environment);
    return std::move(attempt_);
  }

 private:
  void measure(const Slice& slice) {
    using namespace std::chrono_literals;
    if (pool_.options().launch.once) {
      launch(1ns, 1, timeout_);
      return;
    }
    // The library's search for a number of iterations is the warm-up.
    const std::size_t repetitions =
        std::min(job_.cost > 1s + 2 * slice.time ? slice.fewest_samples : 5, slice.most_samples);
    const Nanoseconds min_time = slice.time / static_cast<std::int64_t>(repetitions);
    const auto launch_in_full = [&] {
      launch(std::max<Nanoseconds>(min_time / corrections_.divisor, 1ns), repetitions, timeout_);
    };
    const Nanoseconds time_limit = std::min<Nanoseconds>(timeout_ / 3, 2s + 20 * slice.time);
    if (!job_.result.launches.empty() || !uses_manual_time(job_.result.definition.name)) {
      launch_in_full();
    } else if (!ends_within(min_time, repetitions, time_limit)) {
      corrections_.divisor = find_divisor(min_time, [&](Nanoseconds time) -> std::optional<Trial> {
        if (!ends_within(time, 1, time_limit / 2) || attempt_.samples.empty()) return std::nullopt;
        return Trial{attempt_.samples.front().device_ns.value_or(0), attempt_.cost};
      });
      launch_in_full();
    }
    if (!corrections_.warms_up && first_repetition_stands_out(attempt_.samples) &&
        attempt_.cost < timeout_ / 2) {
      corrections_.warms_up = true;
      launch_in_full();
      if (first_repetition_stands_out(attempt_.samples)) {
        attempt_.outcome.warnings.emplace_back(
            "its first repetition takes over ten times as long as the others, even with a warm-up, "
            "so they may have too few iterations; do any initialisation before the loop");
      }
    }
    corrections_.add_to(attempt_.outcome.context);
  }

  void launch(Nanoseconds min_time, std::size_t repetitions, Nanoseconds timeout) {
    const Descriptor scratch = make_scratch_file();
    const std::string report = path_for_children(scratch);
    require_same_build(*job_.listing);
    const Ending ending =
        supervise(command_for(min_time, repetitions, report), timeout, limits::output_tail_bytes);
    attempt_.cost = ending.taken;
    spent_ += ending.taken;
    attempt_.output = ending.output();
    require_same_build(*job_.listing);
    try {
      ImportedLaunch reported = reported_launch(report, job_.result.definition.name);
      attempt_.outcome = std::move(reported.outcome);
      attempt_.samples = std::move(reported.samples);
    } catch (const Error&) {
      require_clean(ending, timeout);
      throw;
    }
    // An error that the benchmark reported says more than the exit status that follows from it.
    if (attempt_.outcome.status != Status::failed) require_clean(ending, timeout);
  }

  bool ends_within(Nanoseconds min_time, std::size_t repetitions, Nanoseconds time_limit) {
    try {
      launch(min_time, repetitions, time_limit);
      return true;
    } catch (const WorkerFault& fault) {
      if (fault.status != Status::timeout) throw;
      return false;
    }
  }

  Command command_for(Nanoseconds min_time, std::size_t repetitions,
                      const std::string& report) const {
    const MeasureOptions& options = pool_.options();
    Command command = executable_.launch(job_.result.definition.name, min_time, repetitions, report,
                                         job_.target->environment);
    // Versions before 1.7 would refuse the flag, but pass over the variable.
    if (corrections_.warms_up)
      command.environment.emplace("BENCHMARK_MIN_WARMUP_TIME", "0.000000001");
    if (options.launch.once) show_output(command, options.wrapper);
    return command;
  }

  WorkerPool& pool_;
  const Job& job_;
  Nanoseconds timeout_;
  const Executable& executable_;
  Attempt attempt_;
  SearchCorrections corrections_{job_.result.context};
  Nanoseconds spent_{};  // by all of its processes
};

bool may_use_gpu(const Listing& listing, const ElfFile& file) {
  return file.has_cuda_code || std::ranges::any_of(listing.files, [](const Path& library) {
           return compile::starts_with_any(library.filename().string(),
                                           "libOpenCL libcuda libcublas libcufft");
         });
}

// A benchmark's own launches have no tracer, and its kernels are timed in runs of their own.
void add_kernels(Listing& listing, const Executable& executable, const ListRequest& request) {
  std::vector<command::Program> programs;
  for (const Case& each : listing.cases) {
    const Nanoseconds min_time = std::chrono::milliseconds(uses_manual_time(each.name) ? 1 : 10);
    programs.push_back(
        {.whole = each,
         .words = executable.launch(each.name, min_time, 1, "/dev/null", {}).arguments,
         .folder = std::filesystem::current_path()});
  }
  command::add_programs(listing, std::move(programs), request);
}

// It runs as a whole, on each card, and its report names its benchmarks.
void list_nvbench(Listing& listing, const ListRequest& request) {
  const std::string name = valid_utf8(Path(listing.path).filename().string());
  listing.cases = {{.name = name, .family = name, .tags = {program_tag}}};
  listing.has_user_code = false;
  command::add_programs(listing,
                        {{.whole = listing.cases[0],
                          .words = {listing.path},
                          .folder = std::filesystem::current_path(),
                          .report_flag = "--json",
                          .backend = cuda_backend}},
                        request);
}

class GbenchKind final : public SourceKind {
  bool claims(const Path& file) const override {
    std::error_code absent;
    if (!is_regular_file(file, absent)) return false;  // a pipe would block
    if (const auto elf = read_elf(file)) return elf->is_program;
    std::ifstream script(file);
    return script.get() == '#' && script.get() == '!';
  }

  std::string subject(const Path& file) const override { return "executable " + file.string(); }

  void list(Listing& listing, const ListRequest& request) const override {
    Executable executable{listing.path, request.caller.cancellation};
    const auto elf = read_elf(listing.path);
    if (!elf) listing.build_gap = "a script's build cannot be kept";
    const auto cases = list_benchmarks(executable, request);
    listing.files = linked_libraries(listing.path, request);
    if (!cases) return list_nvbench(listing, request);
    listing.cases = *cases;
    listing.start = [executable](const LaunchStart& start) {
      return std::make_unique<ProcessLaunch>(start, executable);
    };
    listing.needs_device = false;
    if (elf && may_use_gpu(listing, *elf)) add_kernels(listing, executable, request);
  }
};

}  // namespace

const SourceKind& gbench_kind = GbenchKind();

}  // namespace kerf
