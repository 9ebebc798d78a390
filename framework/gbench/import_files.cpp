#include "gbench/import_files.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/result.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "system/files.hpp"
#include "system/text_file.hpp"

namespace kerf {
namespace {

std::vector<std::string> result_files_under(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code failure;
  std::filesystem::recursive_directory_iterator entry(folder, failure);
  for (; !failure && entry != decltype(entry)(); entry.increment(failure)) {
    const std::string name = lower_case(entry->path().filename().string());
    std::error_code dangling;
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((name.ends_with(".json") || name.ends_with(".csv")) &&
               entry->is_regular_file(dangling)) {
      files.push_back(entry->path());
    }
  }
  if (failure) throw Error("cannot read the folder {}: {}", folder, failure.message());
  if (files.empty()) throw Error("the folder {} holds no *.json or *.csv file", folder);
  std::sort(files.begin(), files.end());
  return files;
}

// Today's files keep the order in which they are given, whichever was copied last.
Date date_by_age(const std::string& path) {
  using namespace std::chrono;
  std::error_code unknown;
  const auto written = std::filesystem::last_write_time(path, unknown);
  const Date now = system_clock::now();
  if (unknown) return now;
  const Date date = time_point_cast<Date::duration>(file_clock::to_sys(written));
  // Archives that are built to be reproducible date their files at the epoch.
  return date > now || is_fresh(date) || date < Date(years(20)) ? now : date;
}

std::optional<ImportFile> read_import_file(const std::string& path, bool was_named,
                                           std::optional<DateOrder> order,
                                           const Observer& observer) {
  const std::string text = read_text_file(path, limits::import_bytes);
  std::optional<BenchmarkFile> content;
  try {
    content = parse_google_benchmark(text, order);
    if (!content && was_named) {
      throw Error("it is {}; write one with --benchmark_out=FILE",
                  text.empty() ? "empty" : "neither Google Benchmark's JSON nor its CSV");
    }
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
  const auto tell = [&](const std::string& what) {
    observer.warn(fmt::format("{}: {}", path, what));
  };
  if (!content) {
    tell("it is not Google Benchmark's, and is left out");
    return std::nullopt;
  }
  std::ranges::for_each(content->warnings, tell);
  if (content->launches.empty()) {
    tell(content->cut_off ? "it is cut off before its first whole row" : "it holds no benchmark");
    return std::nullopt;
  }
  if (content->cut_off) {
    tell(fmt::format("it is cut off, as by a killed run; its whole rows give {}",
                     counted(content->launches.size(), "case")));
  }
  const Date date = content->date ? *content->date : date_by_age(path);
  return ImportFile{path, date, std::move(*content)};
}

std::string measurements_in(const BenchmarkFile& file) {
  std::string all =
      file.date ? std::to_string(file.date->time_since_epoch() / std::chrono::milliseconds(1)) : "";
  for (const ImportedLaunch& launch : file.launches) {
    const LaunchOutcome& outcome = launch.outcome;
    all += fmt::format("\n{}\n{}\n{}", launch.case_name, launch.device, to_string(outcome.status));
    for (const Times& sample : launch.samples)
      all += fmt::format(" {}", time_on(outcome.clock, sample).value_or(0));
    for (const Metric& metric : outcome.metrics)
      all += fmt::format(" {}={}", metric.name, metric.value);
  }
  return all;
}

}  // namespace

bool is_fresh(Date date) {
  return std::chrono::abs(std::chrono::system_clock::now() - date) < std::chrono::hours(24);
}

std::vector<ImportFile> read_import_files(const std::vector<std::string>& paths,
                                          std::optional<DateOrder> order,
                                          const Observer& observer) {
  std::vector<ImportFile> files;
  std::set<Path> seen;
  for (const std::string& given : paths) {
    std::error_code unknown;
    const bool is_folder = std::filesystem::is_directory(given, unknown);
    const std::ptrdiff_t first = std::ssize(files);
    for (const std::string& path : is_folder ? result_files_under(given) : std::vector{given}) {
      const Path real = std::filesystem::canonical(path, unknown);
      if (!unknown && !seen.insert(real).second) {
        observer.note(fmt::format("{} is given twice, and counts once", path));
      } else if (auto file = read_import_file(path, !is_folder, order, observer)) {
        files.push_back(std::move(*file));
      }
    }
    std::stable_sort(files.begin() + first, files.end(),
                     [](const auto& left, const auto& right) { return left.date < right.date; });
  }
  if (files.empty()) throw Error("there is no benchmark to store");
  return files;
}

std::string import_key(std::span<const ImportFile> files, const std::string& testbed) {
  std::vector<std::string> parts;
  for (const ImportFile& file : files) parts.push_back(measurements_in(file.content));
  std::sort(parts.begin(), parts.end());
  const std::string all = join(parts, "\n\n") + "\n\n" + testbed;
  return fmt::format("{:016x}{:016x}", stable_hash(all),
                     stable_hash(std::string(all.rbegin(), all.rend())));
}

}  // namespace kerf
