// Chooses the columns of a matrix, and the results that may fill them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/selection.hpp"
#include "report/views/matrix.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"
#include "results/store/latest_results.hpp"

namespace kerf {

// The runs that a matrix draws from, and what they hold.
struct MatrixSource {
  std::vector<Run> runs;  // of two results, that of the later run counts
  bool named = false;     // the user chose the runs, so nothing in them is out of date
  std::vector<LatestResult> latest_results;
};

// The history, and the runs that are on the newest one's branch and as much a trial as it is.
// `runs` are the candidates, oldest first.
std::vector<Run> current_runs(std::vector<Run> runs, const std::optional<std::string>& branch);

MatrixSource read_matrix_source(Database& database, std::vector<Run> runs, bool named);

// One case in one column.
struct Candidates {
  const LatestResult* newest = nullptr;
  std::map<std::string, const LatestResult*> ok_by_hash;
};

// One device under one driver version.
struct ColumnResults {
  Device device;
  std::size_t first_run = 0;  // positions in the source
  std::size_t last_run = 0;
  std::map<std::string, Candidates> cases;  // by their current names
};

// The columns of each matrix, the reference first. Throws Error if `reference` fits none of them,
// or several in one matrix.
std::vector<std::vector<ColumnResults>> choose_columns(Database& database,
                                                       const MatrixSource& source, MatrixKind kind,
                                                       const Selection& which,
                                                       const std::optional<std::string>& reference);

}  // namespace kerf
