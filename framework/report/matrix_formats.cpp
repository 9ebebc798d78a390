// A matrix for programs, and as tables for people: a key to its columns, its cells, and why some
// are empty.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/device.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/json.hpp"
#include "report/json_values.hpp"
#include "report/markdown.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

constexpr const char* code_changed_note = "the code changed too";

// Why a cell that is ok has no ratio, or what its ratio must be read with. It may be empty.
std::string cell_note(const MatrixRow& row, const MatrixCell& cell) {
  if (cell.status != Status::ok) return "";
  std::vector<std::string> notes;
  const std::optional<MatrixCell>& base = row.cells.front();
  const bool other_clock = base && base->status == Status::ok && base->clock != cell.clock;
  if (!is_device_time(cell.clock) || other_clock) notes.push_back(to_string(cell.clock) + " time");
  if (cell.comparison && !cell.comparison->ratio) notes.emplace_back("not compared");
  if (cell.code_changed) notes.emplace_back(code_changed_note);
  if (cell.other_base) notes.push_back(fmt::format("against run {}", *cell.other_base));
  return join(notes, ", ");
}

// A to Z, then AA: device names are far too long to head a column.
std::string column_letter(std::size_t index) {
  const std::string last(1, static_cast<char>('A' + index % 26));
  return index < 26 ? last : column_letter(index / 26 - 1) + last;
}

std::string ratio_text(const Finding& finding, const std::string& note) {
  const std::string text = factor_cell(finding);
  return text + (text.empty() || note.empty() ? "" : ", ") + note;
}

Table key_table(const Matrix& matrix) {
  Table table({"column", matrix.kind == MatrixKind::device ? "device" : "driver", "runs",
               "geometric mean", "also changed"});
  for (std::size_t index = 0; index < matrix.columns.size(); ++index) {
    const MatrixColumn& column = matrix.columns[index];
    std::vector<RunId> runs;
    for (const MatrixRow& row : matrix.rows) {
      if (row.cells[index]) runs.push_back(row.cells[index]->run);
    }
    const auto [first, last] = std::minmax_element(runs.begin(), runs.end());
    table.add(
        {column_letter(index),
         matrix.kind == MatrixKind::device ? device_title(column.device_name, column.driver_version)
                                           : column.driver_version,
         *first == *last ? std::to_string(*first) : fmt::format("{} to {}", *first, *last),
         index == 0          ? "the reference"
         : column.mean.ratio ? ratio_text(column.mean, column.code_changed ? code_changed_note : "")
                             : "none",
         changes_text(column.changes)});
  }
  return table;
}

Table cell_table(const Matrix& matrix) {
  std::vector<std::string> headings{"case"};
  for (std::size_t index = 0; index < matrix.columns.size(); ++index) {
    const std::string letter = column_letter(index);
    headings.insert(headings.end(), {">" + letter, index == 0 ? "" : letter + " / A"});
  }
  Table table(headings);
  for (const MatrixRow& row : matrix.rows) {
    std::vector<std::string> cells{row.definition.name};
    for (const std::optional<MatrixCell>& cell : row.cells) {
      if (!cell || cell->status != Status::ok) {
        cells.insert(cells.end(), {cell ? to_string(cell->status) : "not run", ""});
        continue;
      }
      cells.push_back(time_cell(cell->time_ns));
      cells.push_back(ratio_text(cell->comparison.value_or(Comparison()), cell_note(row, *cell)));
    }
    table.add(cells);
  }
  return table;
}

Table cause_table(const Matrix& matrix) {
  Table table({"case", "column", "status", "message"});
  for (const MatrixRow& row : matrix.rows) {
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const std::optional<MatrixCell>& cell = row.cells[index];
      if (!cell || cell->status == Status::ok) continue;
      table.add({row.definition.name, column_letter(index), to_string(cell->status),
                 first_line(cell->message)});
    }
  }
  return table;
}

std::string reading_help(const Matrix& matrix) {
  if (matrix.columns.size() == 1) return "There is only one column, and so no ratio.";
  return fmt::format("Ratios are times over A's, so below 1 is faster. {}",
                     matrix.shared_cases == 0
                         ? "No case has a ratio in every column, so there is no mean."
                         : fmt::format("The means are over the {} of {} that all ran.",
                                       matrix.shared_cases, counted(matrix.rows.size(), "case")));
}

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
          {"mean", or_null(column.mean.ratio)},
          {"mean_low", or_null(column.mean.ratio_low)},
          {"mean_high", or_null(column.mean.ratio_high)},
          {"code_changed", column.code_changed},
          {"context_changes", of_changes(column.changes)}};
}

}  // namespace

std::string matrices_text(std::span<const Matrix> matrices) {
  std::vector<std::string> parts;
  for (const Matrix& matrix : matrices) {
    const std::string title =
        matrix.kind == MatrixKind::driver ? printable(matrix.columns[0].device_name) + "\n" : "";
    parts.insert(parts.end(), {title + key_table(matrix).text(), reading_help(matrix) + "\n",
                               cell_table(matrix).text(), cause_table(matrix).text()});
  }
  std::erase(parts, "");
  return join(parts, "\n");
}

// Every key comes before any cells, so that a page that is cut still has all the means.
std::string matrices_markdown(std::span<const Matrix> matrices) {
  Markdown page;
  const auto title = [](const Matrix& matrix) {
    return matrix.kind == MatrixKind::device
               ? "devices"
               : "drivers of " + markdown_text(matrix.columns[0].device_name);
  };
  for (const Matrix& matrix : matrices) {
    page.paragraph("### kerf: " + title(matrix));
    page.table(key_table(matrix));
    page.paragraph(reading_help(matrix));
  }
  for (const Matrix& matrix : matrices) {
    if (matrices.size() > 1) page.paragraph("#### Cases under the " + title(matrix));
    page.table(cell_table(matrix));
    page.table(cause_table(matrix));
  }
  return page.text();
}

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
