// `kerf compare --by`: each column's results against those of the reference.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/policy.hpp"
#include "base/selection.hpp"
#include "report/views/matrix.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"
#include "results/store/series_entries.hpp"

namespace kerf {

// The runs that a matrix draws from, and what they hold.
struct MatrixSource {
  std::vector<Run> runs;  // of two results, that of the later run counts
  bool named = false;     // the user chose the runs, so nothing in them is out of date
  std::vector<LatestResult> latest_results;
  Renames renames;
};

// The history, the runs that are on the newest one's branch and as much a trial as it is, and
// the `ab` runs of drivers or back ends.
// `runs` are the candidates, oldest first.
std::vector<Run> current_runs(std::vector<Run> runs, const std::optional<std::string>& branch);

MatrixSource read_matrix_source(Database& database, std::vector<Run> runs, bool named,
                                const Policy& policy);

struct MatrixRequest {
  MatrixKind kind = MatrixKind::device;
  Selection which;
  std::optional<std::string> reference;
};

// One matrix of all devices, or one of each device's drivers. None if no result is wanted.
std::vector<Matrix> build_matrices(Database& database, const MatrixSource& source,
                                   const MatrixRequest& request, const Policy& policy);

}  // namespace kerf
