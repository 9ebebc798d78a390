// Which devices and drivers a matrix shows, and which results each has of each case.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/views/matrices.hpp"

namespace kerf {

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

using Columns = std::vector<ColumnResults>;

// The columns of each matrix, the reference first. Throws Error if `reference` fits none of them,
// or several in one matrix.
std::vector<Columns> choose_columns(Database& database, const MatrixSource& source,
                                    const MatrixRequest& request);

}  // namespace kerf
