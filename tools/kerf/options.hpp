// The groups of options that several subcommands share.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "command_line.hpp"
#include "core/policy.hpp"
#include "core/run.hpp"
#include "core/selection.hpp"
#include "report/run_document.hpp"
#include "runner/station.hpp"
#include "store/database.hpp"

namespace kerf {

struct FormatOption {
  bool json = false;
  void declare(CommandLine& line);
};

// For the commands that print a run or verdicts, which CI shows in formats of its own.
struct RunFormatOption {
  enum class Kind { text, json, markdown, junit };
  Kind kind = Kind::text;
  void declare(CommandLine& line);

  // `text` is what the command prints for people.
  std::string render(const RunDocument& document, const std::string& text) const;
};

constexpr auto spellings(RunFormatOption::Kind /*tag*/) {
  return std::to_array<std::string_view>({"text", "json", "markdown", "junit"});
}

struct DatabaseOption {
  std::string path = "kerf.db";
  void declare(CommandLine& line);

  // While another process holds the file, it says so and waits until it is interrupted.
  Database open(Access access) const;
};

struct PolicyOptions {
  std::optional<std::string> file;
  std::optional<double> threshold;
  std::optional<double> enqueue_threshold;
  std::optional<std::string> main_branch;
  void declare(CommandLine& line);
  void declare_file_and_branch(CommandLine& line);

  bool any_given() const { return file || threshold || enqueue_threshold || main_branch; }

  // The file given, or else kerf.yaml if it is there, under the options.
  Policy load() const;
};

struct DriverOptions {
  std::vector<std::string> icds;
  std::vector<std::string> required;
  void declare(CommandLine& line, Selection& selection);
};

struct MeasuringOptions {
  MeasureOptions measure;
  std::optional<std::size_t> launches;
  bool concurrent = false;
  void declare(CommandLine& line, const char* launches_help);

  // Throws Error for a combination under which every case would be blamed.
  void check() const;
};

// --filter, --tag, --param and --cache.
void declare_case_options(CommandLine& line, Selection& selection);

void declare_filter(CommandLine& line, Selection& selection);
void declare_device(CommandLine& line, Selection& selection);
void declare_sources(CommandLine& line, Selection& selection);
void declare_shard(CommandLine& line, Selection& selection);
void declare_large(CommandLine& line, Selection& selection);

// --label, --commit, --branch and --testbed.
void declare_run_labels(CommandLine& line, Run& run);

void declare_icd(CommandLine& line, std::vector<std::string>& icds);
void declare_concurrent(CommandLine& line, bool& concurrent);
void declare_timeout(CommandLine& line, Nanoseconds& timeout);

// Several patterns keep what any of them matches.
Reader into_filter(Selection& selection);
Reader into_backends(std::vector<std::string>& backends);
std::size_t parse_count(const std::string& text, std::size_t most);

}  // namespace kerf
