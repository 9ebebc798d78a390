// Names the commits between a good and a bad one at which a case changed.
#pragma once

#include "report/bisection.hpp"
#include "session/measuring.hpp"

namespace kerf::session {

// The selection's sources are relative to the repository's root.
struct BisectOptions : MeasuringOptions {
  std::string repository;                   // any folder in it; empty for the working folder
  std::string database = default_database;  // if it exists, it tells of renamed cases
  std::string good;
  std::string bad;
  std::string build;  // for a shell, in the root of a copy
  Nanoseconds build_timeout = std::chrono::hours(1);
};

// It writes to kerf's cache folder alone. Throws Error if either end cannot be measured. After
// Cancelled or any other sudden end, a call with the same options goes on from where this one was.
Bisection bisect(const Caller& caller, const BisectOptions& options);

}  // namespace kerf::session
