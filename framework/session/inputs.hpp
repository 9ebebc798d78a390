// From options to what they name. For this folder's own use.
#pragma once

#include "base/policy.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"
#include "session/options.hpp"

namespace kerf::session {

// While another process holds the file, it says so and waits until it is cancelled.
Database open_as_stored(const Caller& caller, const std::string& path, Access access);

// The same, and whoever reads or updates the file sees the finished shards of a key as one run.
Database open_database(const Caller& caller, const std::string& path, Access access);

void warn_if_incomplete(const Run& run, const Observer& observer);

// Warns of a file that looks meant as the policy, but is not read.
Policy load_policy(const PolicyOptions& options, const Observer& observer = {});

// Those of the policy, and of the database if there is one.
Renames renames_for(const Caller& caller, const PolicyOptions& policy, const std::string& database);

// It also matches the earlier and the later names of the cases that it matches.
std::string with_other_names(const std::string& filter, const Renames& renames);

// With the built-in plugins if it has no source.
Selection with_sources(Selection selection);

Run labelled_run(const StoreOptions& options);

// Before the work whose result write_output would refuse.
void refuse_to_overwrite(const std::string& database, const std::string& out,
                         const PolicyOptions& policy = {});

}  // namespace kerf::session
