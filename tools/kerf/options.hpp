// The groups of options that several subcommands share.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "command_line.hpp"
#include "session/measuring.hpp"

namespace kerf {

// --format text|json. Returns whether it is JSON, once the command line is read.
const bool& declare_format(CommandLine& line);

// For the commands that print a run or verdicts, which CI shows in formats of its own.
struct RunFormatOption {
  enum class Kind { text, json, markdown, junit };
  Kind kind = Kind::text;
  bool every_row = false;
  void declare(CommandLine& line);

  // Where an outcome is stored, so that Markdown can explain its changes.
  struct Stored {
    std::string database;
    session::PolicyOptions policy;
    std::optional<std::string> builds;
  };

  // `text` is what the command prints for people.
  void print(const session::Outcome& outcome, const std::string& text,
             const Stored& stored = {}) const;
};

constexpr auto spellings(RunFormatOption::Kind /*tag*/) {
  return std::to_array<std::string_view>({"text", "json", "markdown", "junit"});
}

void declare_every_row(CommandLine& line, RunFormatOption& format);
void declare_database(CommandLine& line, std::string& path);
void declare_builds(CommandLine& line, std::optional<std::string>& folder);
void declare_policy(CommandLine& line, session::PolicyOptions& policy);
void declare_policy_file(CommandLine& line, session::PolicyOptions& policy);
void declare_drivers(CommandLine& line, session::DriverOptions& drivers, Selection& selection);

// The sections Devices and Measuring. With no `launches_help` there is no --launches.
void declare_measuring(CommandLine& line, session::MeasuringOptions& options,
                       const char* launches_help);

// --filter, --tag, --param and --cache.
void declare_case_options(CommandLine& line, Selection& selection);

void declare_filter(CommandLine& line, Selection& selection);
void declare_device(CommandLine& line, Selection& selection);
void declare_command(CommandLine& line, const Reader& add_source);
void declare_sources(CommandLine& line, Selection& selection);
void declare_shard(CommandLine& line, Selection& selection);
void declare_winners(CommandLine& line, Selection& selection);
void declare_large(CommandLine& line, Selection& selection);

// --label, --commit, --branch, --testbed and --db.
void declare_storing(CommandLine& line, session::StoreOptions& store);

void declare_icd(CommandLine& line, std::vector<std::string>& icds);
void declare_concurrent(CommandLine& line, bool& concurrent);
void declare_timeout(CommandLine& line, Nanoseconds& timeout);

// Several patterns keep what any of them matches.
Reader into_filter(Selection& selection);
std::string backend_choices();  // "opencl|cuda"
Reader into_backends(std::vector<std::string>& backends);
std::size_t parse_count(const std::string& text, std::size_t most);

Reader into_count(auto& count, std::size_t most) {
  return [&count, most](const std::string& text) { count = parse_count(text, most); };
}

Reader into(auto& value, auto parse) {
  return [&value, parse](const std::string& text) { value = parse(text); };
}

}  // namespace kerf
