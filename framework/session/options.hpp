// The options and the outcome that several uses of the library share.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "base/qualification.hpp"
#include "base/quantity.hpp"
#include "base/system/caller.hpp"

namespace kerf::session {

inline constexpr const char* default_database = "kerf.db";

struct PolicyOptions {
  std::optional<std::string> file;  // else kerf.yaml, if it is there; the others override it
  std::optional<double> threshold;
  std::optional<double> enqueue_threshold;
  std::optional<std::string> main_branch;
  bool operator==(const PolicyOptions&) const = default;
};

struct DriverOptions {
  std::vector<std::string> icds;      // drivers beside the installed ones
  std::vector<std::string> required;  // it is an error unless each matches a device
};

// Where a new run goes, and what it is called there.
struct StoreOptions {
  std::string database = default_database;
  std::optional<std::string> label;
  std::optional<std::string> commit;
  std::optional<std::string> branch;
  std::string testbed;
  bool no_history = false;
};

// A run with its results, its verdicts or both.
struct Outcome {
  Run run;
  std::optional<Run> base;
  std::optional<std::vector<Result>> results;
  std::optional<std::vector<Comparison>> comparisons;
  std::optional<Qualification> qualification;  // where the sides are drivers
  std::string heading;  // whole lines on what the verdicts hold the run against

  // What kept it from a conclusion, such as a cancellation or a full disk. The rest is what had
  // been found by then.
  std::exception_ptr error;

  // Throws that error, if there is one.
  Conclusion conclusion() const;
};

}  // namespace kerf::session
