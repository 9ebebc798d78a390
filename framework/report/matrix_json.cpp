// Matrices for programs.
#include "base/spelling.hpp"
#include "report/json_values.hpp"
#include "report/matrix_formats.hpp"

namespace kerf {
namespace {

Json of_cell(const MatrixRow& row, const MatrixCell& cell) {
  const Comparison held = cell.comparison.value_or(Comparison());
  const auto if_known = [](double peak) { return peak > 0 ? Json(peak) : Json(); };
  return {{"run", cell.run},
          {"status", to_string(cell.status)},
          {"message", cell.message},
          {"clock", to_string(cell.clock)},
          {"time_ns", or_null(cell.time_ns)},
          {"gb_per_s", or_null(cell.gb_per_s)},
          {"gflop_per_s", or_null(cell.gflop_per_s)},
          {"bound", cell.bound ? Json(to_string(cell.bound->limit)) : Json()},
          {"share_of_bound", cell.bound ? Json(cell.bound->share) : Json()},
          {"limit_gb_per_s", if_known(cell.peaks.gb_per_s)},
          {"limit_gflop_per_s", if_known(cell.peaks.gflop_per_s)},
          {"ratio", or_null(held.ratio)},
          {"ratio_low", or_null(held.ratio_low)},
          {"ratio_high", or_null(held.ratio_high)},
          {"code_changed", cell.code_changed},
          {"note", cell_note(row, cell)}};
}

Json of_row(const MatrixRow& row) {
  return {{"case", row.definition.name},
          {"family", row.definition.family},
          {"params", of_params(row.definition.params)},
          {"cells", array_of(row.cells, [&](const std::optional<MatrixCell>& cell) {
             return cell ? of_cell(row, *cell) : Json();
           })}};
}

Json of_column(const MatrixColumn& column) {
  return {{"device", column.device_name},
          {"driver_version", column.driver_version},
          {"mean", or_null(column.mean)},
          {"mean_low", or_null(column.mean_low)},
          {"mean_high", or_null(column.mean_high)},
          {"code_changed", column.code_changed},
          {"context_changes", of_changes(column.changes)}};
}

}  // namespace

Json of_matrix(const Matrix& matrix) {
  return {{"by", to_string(matrix.kind)},
          {"columns", array_of(matrix.columns, of_column)},
          {"shared_cases", matrix.shared_cases},
          {"rows", array_of(matrix.rows, of_row)}};
}

std::string matrices_json(std::span<const Matrix> matrices) {
  Json comparisons = Json::array();
  for (const Matrix& matrix : matrices) {
    for (const MatrixRow& row : matrix.rows) {
      for (const std::optional<MatrixCell>& cell : row.cells) {
        if (cell && cell->comparison) comparisons.push_back(of_comparison(*cell->comparison));
      }
    }
  }
  return dump({{"matrices", array_of(matrices, of_matrix)}, {"comparisons", comparisons}});
}

}  // namespace kerf
