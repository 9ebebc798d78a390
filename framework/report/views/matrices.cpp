#include "report/views/matrices.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "verdict/gate/judging.hpp"
#include "verdict/gate/pipeline.hpp"
#include "verdict/statistics/geometric_means.hpp"
#include "verdict/statistics/two_runs.hpp"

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
      : database_(database), source_(source), pipeline_(policy), matrix_{kind} {}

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
      if (column > 0) compare(cell, column, pairing, std::move(result));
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

  void compare(MatrixCell& cell, std::size_t column, const Pairing& pairing, Result result) {
    if (result.status == Status::skipped) return;
    std::optional<Result> base;
    if (pairing.base != nullptr) base = read_result(database_, pairing.base->result);
    const auto gather = [&](Comparison& comparison) {
      return compare_times(comparison, cell, column, pairing, *base, result);
    };
    pipeline_.add(base ? &*base : nullptr, result, std::array<std::string, 1>{time_metric}, gather);
    owners_.resize(pipeline_.size(), {matrix_.rows.size() - 1, column});
  }

  Evidence compare_times(Comparison& comparison, MatrixCell& cell, std::size_t column,
                         const Pairing& pairing, const Result& base, const Result& result) {
    const Run& run = source_.runs[pairing.cell->run];
    const Run& base_run = source_.runs[pairing.base->run];
    // Within one run, two devices' hashes differ where a case has a kernel for each.
    cell.code_changed = pairing.base->source_hash != pairing.cell->source_hash &&
                        (matrix_.kind == MatrixKind::driver || run.key != base_run.key);
    Comparison explained = comparison;  // a cell's own comparison lists no changes
    const bool has_one_clock = hold_against(explained, {base_run, base}, {run, result});
    if (matrix_.kind == MatrixKind::driver)
      note_changes(matrix_.columns[column], explained.changes);
    if (!has_one_clock || !(time_on(base.clock, medians_of(base)) > 0.0 && cell.time_ns > 0.0)) {
      comparison.message = has_one_clock ? "not compared: a time is zero" : explained.message;
      return Evidence::none;
    }
    // The devices of one run take turns round by round, so its launches show its spells.
    const double unseen = run.id == base_run.id
                              ? 0
                              : std::max(unseen_noise(run, result, time_metric),
                                         unseen_noise(base_run, base, time_metric));
    sets_.push_back({launch_times(base), launch_times(result), comparison.threshold,
                     static_cast<int>(column), unseen});
    return Evidence::queued;
  }

  static void note_changes(MatrixColumn& column, const std::vector<ContextChange>& changes) {
    for (const ContextChange& change : changes) {
      const std::string& key = change.key;
      const bool is_told = key == "driver_version" || key == "driver_library" ||
                           key == "source_hash" || key == "clock" ||
                           std::ranges::any_of(column.changes, [&](const ContextChange& known) {
                             return known.key == key;
                           });
      if (!is_told) column.changes.push_back(change);
    }
  }

  void add_ratios() {
    std::vector<Comparison> comparisons = pipeline_.conclude(compare_launches(sets_));
    std::vector<RatioColumn> ratios(matrix_.columns.size(), RatioColumn(matrix_.rows.size()));
    for (std::size_t at = 0; at < comparisons.size(); ++at) {
      const auto [row, column] = owners_[at];
      const Comparison& made =
          matrix_.rows[row].cells[column]->comparison.emplace(std::move(comparisons[at]));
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
  VerdictPipeline pipeline_;
  Matrix matrix_;
  std::vector<LaunchSets> sets_;
  std::vector<std::pair<std::size_t, std::size_t>> owners_;  // of each comparison: row and column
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
