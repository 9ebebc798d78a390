#include "sources/imports/import_files.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "base/system/files.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::string first_of(std::vector<std::string> texts, std::string_view separator) {
  constexpr std::size_t most = 20;
  if (const std::size_t count = texts.size(); count > most) {
    texts.resize(most);
    texts.push_back(fmt::format("and {} more", count - most));
  }
  return join(texts, separator);
}

std::vector<std::string> result_files_under(const std::string& folder, const Observer& observer) {
  std::vector<std::string> files;
  std::vector<std::string> others;
  std::error_code failure;
  std::filesystem::recursive_directory_iterator entry(folder, failure);
  for (; !failure && entry != decltype(entry)(); entry.increment(failure)) {
    const std::string name = lower_case(entry->path().filename().string());
    std::error_code dangling;
    const bool is_hidden = name.starts_with('.');
    if (is_hidden) entry.disable_recursion_pending();
    if (!is_hidden && (name.ends_with(".json") || name.ends_with(".csv")) &&
        entry->is_regular_file(dangling)) {
      files.push_back(entry->path());
    } else if (is_hidden || !entry->is_directory(dangling) || entry->is_symlink(dangling)) {
      others.push_back(entry->path());
    }
  }
  if (failure) throw Error("cannot read the folder {}: {}", folder, failure.message());
  std::sort(files.begin(), files.end());
  std::sort(others.begin(), others.end());
  if (!others.empty()) {
    observer.note(
        "a folder gives only its *.json and *.csv files; unless they are named, these are left "
        "out: " +
        first_of(others, ", "));
  }
  if (files.empty()) throw Error("the folder {} holds no *.json or *.csv file", folder);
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
                  text.empty() ? "empty"
                               : "neither Google Benchmark's JSON nor its CSV, nor the JSON of "
                                 "nvbench, pytest-benchmark or github-action-benchmark");
    }
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
  const auto tell = [&](const std::string& what) {
    observer.warn(fmt::format("{}: {}", path, what));
  };
  if (!content) {
    tell("it is not Google Benchmark's, nvbench's or pytest-benchmark's, and is left out");
    return std::nullopt;
  }
  std::ranges::for_each(content->warnings, tell);
  std::set<std::string> told;
  for (const ImportedLaunch& launch : content->launches) {
    for (const std::string& warning : launch.outcome.warnings) {
      if (told.insert(warning).second) tell(fmt::format("{}: {}", launch.case_name, warning));
    }
  }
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
    all += figures_of(launch);
  }
  return all;
}

}  // namespace

bool is_fresh(Date date) {
  return std::chrono::abs(std::chrono::system_clock::now() - date) < std::chrono::hours(24);
}

std::vector<ImportFile> read_import_files(const std::vector<std::string>& paths,
                                          std::optional<DateOrder> order, const Caller& caller) {
  const Observer& observer = caller.observer;
  std::error_code unknown;
  std::vector<std::vector<std::string>> meant;  // by each of the paths
  std::size_t total = 0;
  for (const std::string& given : paths) {
    const bool is_folder = std::filesystem::is_directory(given, unknown);
    total +=
        meant.emplace_back(is_folder ? result_files_under(given, observer) : std::vector{given})
            .size();
  }
  std::vector<ImportFile> files;
  std::vector<std::string> refusals;
  std::set<Path> seen;
  for (std::size_t given = 0, done = 0; given < paths.size(); ++given) {
    const std::ptrdiff_t first = std::ssize(files);
    for (const std::string& path : meant[given]) {
      caller.cancellation.check();
      observer.working("reading file", done++, total);
      const Path real = std::filesystem::canonical(path, unknown);
      try {
        if (!unknown && !seen.insert(real).second) {
          observer.note(fmt::format("{} is given twice, and counts once", path));
        } else if (auto file = read_import_file(path, path == paths[given], order, observer)) {
          files.push_back(std::move(*file));
        }
      } catch (const Error& error) {
        refusals.emplace_back(error.what());
      }
    }
    std::stable_sort(files.begin() + first, files.end(),
                     [](const auto& left, const auto& right) { return left.date < right.date; });
  }
  if (!refusals.empty())
    throw Error("{}{}", first_of(refusals, "\n"), total > 1 ? "\nso no file is stored" : "");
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
