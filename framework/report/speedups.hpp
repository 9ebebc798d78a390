// The table of functions that were compared, for `kerf.compare` and for `kerf run`.
#pragma once

#include <span>

#include "base/result.hpp"
#include "report/table.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf {

struct SpeedupRow {
  std::string problem;  // such as "m:2048/dtype:float16"
  std::string function;
  Status status = Status::ok;
  std::string note;
  std::optional<double> time_ns;
  std::optional<Speedup> speedup;
  std::optional<double> bytes;
  std::optional<double> flops;
  std::optional<double> error;
};

// Over all problems. A function that lacks a speed-up on one has none.
std::vector<std::pair<std::string, double>> mean_speedups(std::span<const SpeedupRow> rows);

// It ends with those means, if there are several problems.
Table speedup_table(std::span<const SpeedupRow> rows);

// Of one device's results, those of `state.compare`.
std::vector<SpeedupRow> speedup_rows(std::span<const Result> results, const Device& device);

}  // namespace kerf
