#include "report/views/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "base/context.hpp"
#include "base/device.hpp"
#include "base/metrics.hpp"
#include "report/views/matrix_columns.hpp"
#include "results/store/reader.hpp"
#include "verdict/gate/comparisons.hpp"
#include "verdict/statistics/geometric_means.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf {
namespace {

std::vector<std::string> row_names(const Columns& columns) {
  std::map<std::string, std::int64_t> orders;
  for (const ColumnResults& column : columns) {
    for (const auto& [name, candidates] : column.cases)
      orders.emplace(name, candidates.newest->case_order);
  }
  std::vector<std::string> names;
  for (const auto& entry : orders) names.push_back(entry.first);
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return orders.at(name); });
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
  const auto rank = [&](const LatestResult* base) {
    const auto sharing = std::ranges::count_if(row, [&](const Candidates* each) {
      return each->newest->ok && each->ok_by_hash.contains(base->source_hash);
    });
    return std::pair(sharing, base->run);
  };
  for (const auto& entry : row.front()->ok_by_hash) {
    if (rank(entry.second) > rank(best)) best = entry.second;
  }
  return best;
}

// A result with the code of `base`; else the newest with any code that the reference ran; else the
// newest. A newest result that is not ok is shown, and no older one replaces it.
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

// Events add a few microseconds to each command, and records do not. For a result on each clock,
// this is the share of the events' time that an empty command reads, unless that is too much to
// compare them.
std::optional<double> share_of_events(const Result& one, const Result& other) {
  constexpr double most = 0.1;
  if (std::minmax(one.clock, other.clock) != std::minmax(Clock::device, Clock::records))
    return std::nullopt;
  const Result& by_events = one.clock == Clock::device ? one : other;
  const auto empty_ns = measured_values(by_events, std::string(own::launch_limit.name));
  const auto time_ns = medians_of(by_events).device_ns;
  if (empty_ns.empty() || !(time_ns > empty_ns.front() / most)) return std::nullopt;
  return empty_ns.front() / *time_ns;
}

class MatrixMaker {
 public:
  MatrixMaker(Database& database, const MatrixSource& source, MatrixKind kind, const Policy& policy)
      : database_(database), source_(source), policy_(policy), series_(policy), matrix_{kind} {}

  Matrix make(const Columns& columns) {
    for (const ColumnResults& column : columns)
      matrix_.columns.push_back({device_name(column.device.id), column.device.driver_version});
    for (const std::string& name : row_names(columns))
      database_.read([&] { add_row(columns, name); });
    add_ratios();
    return std::move(matrix_);
  }

 private:
  void add_row(const Columns& columns, const std::string& name) {
    std::vector<const Candidates*> present;
    for (const ColumnResults& column : columns) {
      if (column.cases.contains(name)) present.push_back(&column.cases.at(name));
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
      if (column > 0 && !compare_in_pairs(cell, column, columns[0].device, pairing, result))
        compare(cell, column, pairing, result);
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

  // Against the reference's result in the cell's own run, if there is one. That beats a newer one,
  // as the two have met the same machine.
  bool compare_in_pairs(MatrixCell& cell, std::size_t column, const Device& reference,
                        const Pairing& pairing, const Result& result) {
    const Run& run = source_.runs[pairing.cell->run];
    // The pairs of such a run are of its two builds.
    if (run.kind == RunKind::ab && !run.context.contains(sides_key)) return false;
    if (run.kind == RunKind::imported || pairing.base == nullptr || !pairing.base->ok) return false;
    const ResultId id = find_result(database_, run.id,
                                    {.definition = {pairing.cell->case_name}, .device = reference});
    if (id == 0) return false;
    const Result base = read_result(database_, id);
    const std::vector<Times> ratios = ratios_between(base, result);
    if (!are_comparable(&base, result) || base.clock != result.clock || ratios.size() < 2)
      return false;
    PairedRatios pairs{.base = time_on(base.clock, medians_of(base)).value_or(0)};
    for (const Times& each : ratios) {
      if (const auto ratio = time_on(result.clock, each))
        pairs.log_ratios.push_back(std::log(*ratio));
    }
    if (pairs.log_ratios.size() < 2) return false;
    Comparison& made = cell.comparison.emplace(open_comparisons(base, result, policy_).front());
    pairs.threshold = made.threshold;
    conclude(made, judge_once(pairs));
    made.base_result = id;
    cell.other_base = id == pairing.base->result ? cell.other_base : run.id;
    if (matrix_.kind == MatrixKind::driver) {
      cell.code_changed = source_hash(base) != source_hash(result);
      note_changes(matrix_.columns[column], context_changes(run, base, run, result));
    }
    return true;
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
    double without_events = 1;
    if (const auto share = share_of_events(*base, result)) {
      without_events = result.clock == Clock::device ? 1 - *share : 1 / (1 - *share);
      comparison.threshold += *share;
      base->clock = result.clock;
    }
    if (!hold_against(explained, before, after)) {
      comparison.reasons = explained.reasons;
    } else if (series_.add(comparison, before, after)) {
      owners_.emplace_back(matrix_.rows.size() - 1, column, without_events);
    }
    if (matrix_.kind == MatrixKind::driver)
      note_changes(matrix_.columns[column], explained.changes);
  }

  static void note_changes(MatrixColumn& column, const std::vector<ContextChange>& changes) {
    for (const ContextChange& change : changes) {
      const std::string& key = change.key;
      const bool is_shown = key == "driver_version" || key == "driver_library" ||
                            key == source_hash_key || key == "clock" ||
                            std::ranges::count(column.changes, key, &ContextChange::key) > 0;
      if (!is_shown) column.changes.push_back(change);
    }
  }

  void add_ratios() {
    const std::vector<NightFinding> findings = judge_nights(series_.series());
    for (std::size_t at = 0; at < findings.size(); ++at) {
      const auto [row, column, without_events] = owners_[at];
      Comparison& made = *matrix_.rows[row].cells[column]->comparison;
      conclude(made, findings[at].finding);
      if (auto& end = without_events < 1 ? made.ratio_low : made.ratio_high) *end *= without_events;
    }
    std::vector<RatioColumn> ratios(matrix_.columns.size(), RatioColumn(matrix_.rows.size()));
    for (std::size_t row = 0; row < matrix_.rows.size(); ++row) {
      for (std::size_t column = 0; column < ratios.size(); ++column) {
        const auto& cell = matrix_.rows[row].cells[column];
        if (cell && cell->comparison) ratios[column][row] = *cell->comparison;
      }
    }
    const GeometricMeans means = geometric_means(ratios);
    matrix_.shared_cases = means.rows.size();
    for (std::size_t index = 0; index < ratios.size(); ++index) {
      MatrixColumn& column = matrix_.columns[index];
      column.mean = means.means[index];
      if (!column.mean.ratio) continue;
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
  // Of each series: its row, its column, and the factor on its ratio if events took no time.
  std::vector<std::tuple<std::size_t, std::size_t, double>> owners_;
};

}  // namespace

std::vector<Run> current_runs(std::vector<Run> runs, const std::optional<std::string>& branch) {
  std::erase_if(runs, [](const Run& run) {
    return run.withdrawn ||
           (run.kind == RunKind::ab && !(run.complete && run.context.contains(sides_key)));
  });
  if (runs.empty()) return runs;
  const auto is_ab = [](const Run& run) { return run.kind == RunKind::ab; };
  const auto last = std::find_if_not(runs.rbegin(), runs.rend(), is_ab);
  const Run newest = last == runs.rend() ? runs.back() : *last;
  const auto main = main_branch(runs, branch);
  std::erase_if(runs, [&](const Run& run) {
    if (is_ab(run)) return false;
    const bool alike = run.branch == newest.branch && run.in_history == newest.in_history;
    return run.id != newest.id && !is_history(run, main) && !(run.complete && alike);
  });
  return runs;
}

MatrixSource read_matrix_source(Database& database, std::vector<Run> runs, bool named,
                                const Policy& policy) {
  std::vector<LatestResult> latest_results = read_latest_results(database, runs);
  return {std::move(runs), named, std::move(latest_results), read_renames(database, policy)};
}

std::vector<Matrix> build_matrices(Database& database, const MatrixSource& source,
                                   const MatrixRequest& request, const Policy& policy) {
  std::vector<Matrix> matrices;
  for (const auto& columns : choose_columns(database, source, request)) {
    matrices.push_back(MatrixMaker(database, source, request.kind, policy).make(columns));
  }
  // Devices that had only one driver would bury those that had more.
  const auto is_lone = [](const Matrix& matrix) { return matrix.columns.size() == 1; };
  if (!std::ranges::all_of(matrices, is_lone)) std::erase_if(matrices, is_lone);
  return matrices;
}

}  // namespace kerf
