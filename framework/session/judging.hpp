// The uses that judge stored runs: compare, history, report and accept.
#pragma once

#include <utility>

#include "report/views/overview.hpp"
#include "results/store/decisions.hpp"
#include "session/options.hpp"

namespace kerf::session {

struct HistoryOptions {
  std::string database = default_database;
  PolicyOptions policy;
  Selection which;
  std::optional<std::string> testbed;
};

std::vector<SeriesHistory> history(const Caller& caller, const HistoryOptions& options);

struct CompareOptions : HistoryOptions {
  // Each is an id, latest, latest~N, a label, a commit or a branch.
  std::optional<std::string> base;  // else the recent history
  std::optional<std::string> run;   // else the latest
  // The columns of matrices that the others are divided by.
  std::optional<std::string> reference_device;
  std::optional<std::string> reference_driver;
  std::optional<std::string> builds;  // their folder, if it is not the one beside the database
  bool only_look = false;             // `compare` then records nothing
};

// Against the history, it records what it flags.
Outcome compare(const Caller& caller, const CompareOptions& options);

std::vector<Matrix> compare_by(const Caller& caller, const CompareOptions& options,
                               MatrixKind kind);

// Writes the page, and returns its size.
std::size_t report(const Caller& caller, const CompareOptions& options, const std::string& file);

struct AcceptOptions : HistoryOptions {
  std::string reason;
  std::optional<std::string> run;  // else the newest on the main branch
  bool only_noise = false;
};

using NamePairs = std::vector<std::pair<std::string, std::string>>;

struct Accepted {
  RunId run = 0;
  NamePairs series;  // cases and devices
};

Accepted accept(const Caller& caller, const AcceptOptions& options);

Undone undo_acceptance(const Caller& caller, const std::string& path);

// Returns the old and new name of each case.
NamePairs rename(const Caller& caller, const AcceptOptions& options, const std::string& from,
                 const std::string& to);

}  // namespace kerf::session
