// The uses that judge stored runs: compare, explain, history, report and accept.
#pragma once

#include <utility>

#include "base/explanation.hpp"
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

struct ExplainOptions : CompareOptions {
  bool with_assembly = false;
};

// What differs between a result and the one that it is judged against: for the cases that the
// filter matches, the worst first, or with no filter, for those that have changed.
std::vector<Explanation> explain(const Caller& caller, ExplainOptions options);

// The worst changes of an outcome that is stored, for a comment or a page. A failure costs only a
// warning.
std::vector<Explanation> explain_news(const Caller& caller, const std::string& database,
                                      const PolicyOptions& policy, const Outcome& outcome,
                                      const std::optional<std::string>& builds, std::size_t most);

// Writes the page, and returns its size.
std::size_t report(const Caller& caller, const CompareOptions& options, const std::string& file);

struct AcceptOptions : HistoryOptions {
  std::string reason;
  std::optional<std::string> run;  // else the newest on the main branch
  bool only_noise = false;
};

using NamePairs = std::vector<std::pair<std::string, std::string>>;

std::vector<Acceptance> accept(const Caller& caller, const AcceptOptions& options);

Undone undo_acceptance(const Caller& caller, const std::string& path);

// Returns the old and new name of each case.
NamePairs rename(const Caller& caller, const AcceptOptions& options, const std::string& from,
                 const std::string& to);

}  // namespace kerf::session
