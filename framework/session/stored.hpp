// The uses that read and keep a database: runs, show, export, import, merge and prune.
#pragma once

#include <functional>
#include <map>

#include "report/prune_summary.hpp"
#include "session/options.hpp"
#include "sources/imports/file.hpp"

namespace kerf::session {

struct RunList {
  std::vector<Run> runs;
  std::map<RunId, StatusCounts> counts;
};

RunList runs(const Caller& caller, const std::string& database);

struct WithdrawOptions {
  std::string database = default_database;
  std::string run;
  std::string reason;
  bool undo = false;
};

// Returns the run as it then is.
RunList withdraw(const Caller& caller, const WithdrawOptions& options);

struct ShowOptions {
  std::string database = default_database;
  std::string run = "latest";
  Selection which;
};

Outcome show(const Caller& caller, const ShowOptions& options);

struct StoredSamples {
  Result result;
  std::vector<std::pair<std::int64_t, Times>> by_launch;
};

// Of the results that `show` gives.
std::vector<StoredSamples> samples(const Caller& caller, const ShowOptions& options);

struct ExportOptions : ShowOptions {
  std::optional<Side> side;
  std::optional<bool> as_csv;  // else as the file's name says, or JSON
  std::optional<std::string> file;
};

// Returns the text, which is also written to the file if there is one.
std::string export_run(const Caller& caller, const ExportOptions& options);

struct ImportOptions {
  std::vector<std::string> paths;
  StoreOptions store;
  bool as_launches = false;  // of one run
  std::optional<std::string> device;
  std::optional<DateOrder> date_order;
  std::string key;  // unless empty, the files join the one run that has this key
};

// Both return the runs that they have added or changed.
RunList import_files(const Caller& caller, const ImportOptions& options);
// It also copies the builds that are kept beside the sources.
RunList merge(const Caller& caller, const std::string& database, std::vector<std::string> sources,
              const std::optional<std::string>& builds = {});

struct PruneOptions {
  std::string database = default_database;
  PolicyOptions policy;
  std::size_t keep_samples = 3;  // of so many runs of each series
  std::optional<std::size_t> keep_days;
  std::optional<std::string> builds;  // their folder, if it is not the one beside the database
  bool may_remove = false;
};

// `agree` is shown the plan, and nothing is removed unless it says yes and the options allow it.
PruneSummary prune(const Caller& caller, const PruneOptions& options,
                   const std::function<bool(const PruneSummary&)>& agree);

}  // namespace kerf::session
