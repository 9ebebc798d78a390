#include "sources/imports/threads.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <optional>
#include <string>

#include "base/quantity.hpp"

namespace kerf {
namespace {

using LibraryVersion = std::array<int, 3>;

// Files state a version from 1.8.4 on, together with their schema's. A build that does not know its
// version states none, v0.0.0, or a tag of the project around it.
std::optional<LibraryVersion> library_version(const Fields& context) {
  if (!context.has("library_version") && !context.has("json_schema_version"))
    return context.has("num_cpus") ? std::optional(LibraryVersion{1, 8, 3}) : std::nullopt;
  const std::string text = context.text("library_version");
  LibraryVersion version{};
  auto& [first, second, third] = version;
  const char* digits = text.c_str() + (text.starts_with('v') ? 1 : 0);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): four digits cannot overflow
  if (std::sscanf(digits, "%4d.%4d.%4d", &first, &second, &third) != 3 || first < 1) return {};
  return version;
}

// The library puts this last, but so may an argument that is called `threads`.
bool seems_threaded(const std::string& name) {
  const std::string_view last = std::string_view(name).substr(name.rfind('/') + 1);
  return last.starts_with("threads:") && parse_number<int>(last.substr(8)) > 1;
}

}  // namespace

void correct_for_threads(ImportedLaunch& launch, const Fields& row, const Fields& context) {
  const std::optional<double> threads = row.number("threads");
  constexpr double most_threads = 1e6;
  if (launch.outcome.status != Status::ok || row.has("kerf_clock") || threads > most_threads ||
      !(threads ? *threads > 1 : seems_threaded(launch.case_name))) {
    return;
  }
  const auto version = library_version(context);
  if (!threads || !version) {
    launch.outcome.warnings.emplace_back(
        "its time is kept as the file has it: Google Benchmark before 1.9 divides it by the "
        "threads, and the file does not tell whether that was done; JSON with a library_version "
        "does");
    return;
  }
  const auto has = [&](const char* part) {
    return launch.case_name.find(part) != std::string::npos;
  };
  const bool divided_times = *version < LibraryVersion{1, 9, 0};
  // A rate was taken over the sum of the threads' times, unless that time had been divided.
  const bool divided_rates =
      divided_times ? !has("/real_time/") && !has("/manual_time/") && !has("/process_time/")
                    : *version < LibraryVersion{1, 9, 5};
  if (!divided_times && !divided_rates) return;
  launch.stated_figures = figures_of(launch);
  for (Metric& metric : launch.outcome.metrics) {
    if ((divided_rates && metric.better == Better::higher) ||
        (divided_times && metric.name == cpu_time_metric && has("/process_time/")))
      metric.value *= *threads;
  }
  if (!divided_times) return;
  for (Times& sample : launch.samples) {
    for (const auto time : each_time) {
      if (auto& value = sample.*time) *value *= *threads;
    }
  }
  launch.outcome.context["real_time"] = fmt::format("multiplied by its {} threads", *threads);
}

}  // namespace kerf
