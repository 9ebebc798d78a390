// Writes runs and results. Each call is one transaction, so a killed run keeps all before it.
#pragma once

#include <span>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Inside a transaction. Returns the id of this set, which is stored once.
std::int64_t store_context(Database& database, const Context& context);

// The run is incomplete until finish_run.
RunId begin_run(Database& database, const Run& run);

// Stores the selection and the context of a stored run as they now stand.
void widen_run(Database& database, const Run& run);

// Stores the result as it now stands. If there are samples, they are those of its last launch,
// which is added.
void store_result(Database& database, RunId run, const Result& result,
                  std::span<const Times> samples);

void finish_run(Database& database, RunId run, const TimeSpent& spent = {});

}  // namespace kerf
