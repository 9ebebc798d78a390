// `kerf compare --by`: each column's results against those of the reference.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/policy.hpp"
#include "core/selection.hpp"
#include "store/database.hpp"
#include "views/matrix.hpp"
#include "views/matrix_columns.hpp"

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
