// Reads the JSON and the CSV that Google Benchmark writes, old and new, and the JSON of nvbench,
// pytest-benchmark and github-action-benchmark.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/launch.hpp"
#include "sources/imports/subjects.hpp"

namespace kerf {

// How to read 01/02/31 23:59:59, which old versions write on Windows.
enum class DateOrder { day_first, month_first };

constexpr auto spellings(DateOrder /*tag*/) {
  return std::to_array<std::string_view>({"day-first", "month-first"});
}

using Date = std::chrono::system_clock::time_point;

// The library's own second clock, which is kept as a metric of this name.
inline constexpr const char* cpu_time_metric = "cpu_time";

// One benchmark's repetitions, which are the samples of one launch.
struct ImportedLaunch {
  std::string case_name;
  LaunchOutcome outcome;
  std::vector<Times> samples;
  std::string device;             // Google Benchmark names none
  std::string driver_version;     // only `kerf export` names one
  std::string stated_figures;     // figures_of it before kerf corrected them, if it did
  std::optional<double> mean_ns;  // nvbench's
  std::optional<Metric> figure;   // github-action-benchmark's, as it is stated
};

// Its times and counters as the file states them, for a run's key.
std::string figures_of(const ImportedLaunch& launch);

// What `kerf export` tells of its run, which decides the history that the run belongs to.
struct RunOrigin {
  std::optional<std::string> commit;
  std::optional<std::string> branch;
  std::string testbed;
  bool in_history = true;
};

struct BenchmarkFile {
  std::optional<Date> date;
  std::string executable;  // without its folder; for pytest, with the interpreter
  Machine machine;
  Context context;  // host, cpu_count, library_version, the user's own keys
  std::optional<RunOrigin> origin;
  std::vector<ImportedLaunch> launches;
  bool cut_off = false;
  // Each executable of nvbench, and pytest under each interpreter, means its own thing by a name.
  bool names_are_local = false;
  std::vector<std::string> warnings;
};

// Nothing if the text is something else altogether. Throws Error, with the line where there is one,
// if it is damaged, ambiguous or above a limit.
std::optional<BenchmarkFile> parse_google_benchmark(std::string_view text,
                                                    std::optional<DateOrder> order = {});

// After 1.9.5, an executable whose main shows JSON or CSV also lists its benchmarks in that format.
// None if `printed` is in neither. Other lines may stand around the list.
std::vector<std::string> names_in_reporters_list(std::string_view printed);

bool uses_manual_time(const std::string& case_name);

}  // namespace kerf
