// `kerf compare --by`: each column's results against those of the reference.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/policy.hpp"
#include "base/selection.hpp"
#include "report/views/matrix.hpp"
#include "report/views/matrix_columns.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct MatrixRequest {
  MatrixKind kind = MatrixKind::device;
  Selection which;
  std::optional<std::string> reference;
};

// One matrix of all devices, or one of each device's drivers. None if no result is wanted.
std::vector<Matrix> build_matrices(Database& database, const MatrixSource& source,
                                   const MatrixRequest& request, const Policy& policy);

}  // namespace kerf
