#include "report/views/matrices.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/context.hpp"
#include "verdict/gate/comparisons.hpp"
#include "verdict/statistics/geometric_means.hpp"

namespace kerf {
namespace {

std::vector<std::string> row_names(const std::vector<ColumnResults>& columns) {
  std::map<std::string, std::int64_t> orders;
  for (const ColumnResults& column_results : columns) {
    for (const auto& [name, candidates] : column_results.cases)
      orders.emplace(name, candidates.newest->case_order);
  }
  std::vector<std::string> names;
  names.reserve(orders.size());
  for (const auto& entry : orders) names.push_back(entry.first);
  std::stable_sort(names.begin(), names.end(), [&](const auto& left, const auto& right) {
    return orders.at(left) < orders.at(right);
  });
  return names;
}

// Two results of one case, which under several drivers are paired by the code that they ran.
struct Pairing {
  const LatestResult* base;  // null if the reference lacks the case
  const LatestResult* cell;
};

// `row` has the candidates of each column that ran the case, the reference's first. Of its results,
// this takes the newest among those whose code the most other columns ran too.
const LatestResult* most_shared_base(const std::vector<const Candidates*>& row) {
  const LatestResult* best = row.front()->newest;
  if (!best->ok) return best;
  const auto standing = [&](const LatestResult* base) {
    const auto sharing = std::ranges::count_if(row, [&](const Candidates* each) {
      return each->newest->ok && each->ok_by_hash.contains(base->source_hash);
    });
    return std::pair(sharing, base->run);
  };
  for (const auto& entry : row.front()->ok_by_hash) {
    if (standing(entry.second) > standing(best)) best = entry.second;
  }
  return best;
}

// A result with the code of `base`; else the newest with any code that the reference ran; else the
// newest. A newest result that is not ok is the news, and no older one stands in for it.
Pairing pair_by_code(const Candidates& reference, const LatestResult* base, const Candidates& own) {
  Pairing pairing{base, own.newest};
  if (!base->ok || !own.newest->ok) return pairing;
  if (own.ok_by_hash.contains(base->source_hash))
    return {base, own.ok_by_hash.at(base->source_hash)};
  for (const auto& [hash, cell] : own.ok_by_hash) {
    const bool is_better = pairing.base == base || cell->run > pairing.cell->run;
    if (is_better && reference.ok_by_hash.contains(hash))
      pairing = {reference.ok_by_hash.at(hash), cell};
  }
  return pairing;
}

class MatrixMaker {
 public:
  MatrixMaker(Database& database, const MatrixSource& source, MatrixKind kind, const Policy& policy)
      : database_(database), source_(source), policy_(policy), series_(policy), matrix_{kind} {}

  Matrix make(const std::vector<ColumnResults>& columns) {
    for (const ColumnResults& column_results : columns)
      matrix_.columns.push_back(
          {device_name(column_results.device.id), column_results.device.driver_version});
    for (const std::string& name : row_names(columns))
      database_.read([&] { add_row(columns, name); });
    add_ratios();
    return std::move(matrix_);
  }

 private:
  void add_row(const std::vector<ColumnResults>& columns, const std::string& name) {
    std::vector<const Candidates*> present;
    for (const ColumnResults& column_results : columns) {
      if (column_results.cases.contains(name)) present.push_back(&column_results.cases.at(name));
    }
    const bool has_base = columns.front().cases.contains(name);
    const bool by_code = has_base && matrix_.kind == MatrixKind::driver;
    const LatestResult* base = by_code    ? most_shared_base(present)
                               : has_base ? present.front()->newest
                                          : nullptr;
    MatrixRow& row = matrix_.rows.emplace_back();
    row.cells.resize(columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (!columns[column].cases.contains(name)) continue;
      const Candidates& own = columns[column].cases.at(name);
      const Pairing pairing =
          by_code ? pair_by_code(*present.front(), base, own) : Pairing{base, own.newest};
      Result result = read_result(database_, pairing.cell->result);
      // The parameters of a renamed case are those of its new name, where a column has that.
      if (row.definition.name.empty() || result.definition.name == name)
        row.definition = result.definition;
      row.definition.name = result.definition.name = name;
      MatrixCell& cell = row.cells[column].emplace(cell_of(result, *pairing.cell));
      if (pairing.base != base) cell.other_base = source_.runs[pairing.base->run].id;
      if (column > 0) compare(cell, column, pairing, result);
    }
  }

  MatrixCell cell_of(const Result& result, const LatestResult& latest) const {
    const auto time = time_on(result.clock, medians_of(result));
    return {source_.runs[latest.run].id,
            result.status,
            result.status == Status::ok ? "" : result.message,
            result.clock,
            time,
            per_nanosecond(result.bytes, time),
            per_nanosecond(result.flops, time),
            bound_of(result),
            peaks_of(result)};
  }

  void compare(MatrixCell& cell, std::size_t column, const Pairing& pairing, const Result& result) {
    if (result.status == Status::skipped) return;
    std::optional<Result> base;
    if (pairing.base != nullptr) base = read_result(database_, pairing.base->result);
    if (!are_comparable(base ? &*base : nullptr, result)) {
      cell.comparison = by_status(base ? &*base : nullptr, result, policy_);
      return;
    }
    if (!cell.time_ns || launch_times(*base).empty()) return;
    const Measured before{source_.runs[pairing.base->run], *base};
    const Measured after{source_.runs[pairing.cell->run], result};
    // Within one run, two devices' hashes differ where a case has a kernel for each.
    cell.code_changed = pairing.base->source_hash != pairing.cell->source_hash &&
                        (matrix_.kind == MatrixKind::driver || after.run.key != before.run.key);
    Comparison& comparison =
        cell.comparison.emplace(open_comparisons(*base, result, policy_).front());
    Comparison explained = comparison;  // a cell's own comparison lists no changes
    if (!hold_against(explained, before, after)) {
      comparison.reasons = explained.reasons;
    } else if (series_.add(comparison, before, after)) {
      owners_.emplace_back(matrix_.rows.size() - 1, column);
    }
    if (matrix_.kind == MatrixKind::driver)
      note_changes(matrix_.columns[column], explained.changes);
  }

  static void note_changes(MatrixColumn& column, const std::vector<ContextChange>& changes) {
    for (const ContextChange& change : changes) {
      const std::string& key = change.key;
      const bool is_told = key == "driver_version" || key == "driver_library" ||
                           key == source_hash_key || key == "clock" ||
                           std::ranges::any_of(column.changes, [&](const ContextChange& known) {
                             return known.key == key;
                           });
      if (!is_told) column.changes.push_back(change);
    }
  }

  void add_ratios() {
    const std::vector<NightFinding> findings = judge_nights(series_.series());
    std::vector<RatioColumn> ratios(matrix_.columns.size(), RatioColumn(matrix_.rows.size()));
    for (std::size_t at = 0; at < findings.size(); ++at) {
      const auto [row, column] = owners_[at];
      Comparison& made = *matrix_.rows[row].cells[column]->comparison;
      conclude(made, findings[at].finding);
      if (made.ratio) ratios[column][row] = {*made.ratio};
      if (made.ratio_low) ratios[column][row]->interval = {*made.ratio_low, *made.ratio_high};
    }
    const GeometricMeans means = geometric_means(ratios);
    matrix_.shared_cases = means.rows.size();
    for (std::size_t index = 0; index < ratios.size(); ++index) {
      const auto& mean = means.means[index];
      if (!mean) continue;
      MatrixColumn& column = matrix_.columns[index];
      column.mean = mean->value;
      if (mean->interval)
        std::tie(column.mean_low, column.mean_high) =
            std::pair(mean->interval->low, mean->interval->high);
      column.code_changed = std::ranges::any_of(means.rows, [&](std::size_t row) {
        return matrix_.rows[row].cells[index]->code_changed;
      });
    }
  }

  Database& database_;
  const MatrixSource& source_;
  const Policy& policy_;
  SeriesSet series_;
  Matrix matrix_;
  std::vector<std::pair<std::size_t, std::size_t>> owners_;  // of each series: row and column
};

}  // namespace

std::vector<Matrix> build_matrices(Database& database, const MatrixSource& source,
                                   const MatrixRequest& request, const Policy& policy) {
  std::vector<Matrix> matrices;
  for (const auto& columns :
       choose_columns(database, source, request.kind, request.which, request.reference)) {
    matrices.push_back(MatrixMaker(database, source, request.kind, policy).make(columns));
  }
  // Devices that had only one driver would bury those that had more.
  const auto is_lone = [](const Matrix& matrix) { return matrix.columns.size() == 1; };
  if (!std::ranges::all_of(matrices, is_lone)) std::erase_if(matrices, is_lone);
  return matrices;
}

}  // namespace kerf
