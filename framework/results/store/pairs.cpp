#include "results/store/pairs.hpp"

#include <algorithm>

namespace kerf {
namespace {

std::string kept_results_where(const std::string& condition) {
  return "SELECT result_id, run_id, cases.name, devices.name, drivers.version, build, pin "
         "FROM result_builds JOIN results ON results.id = result_id "
         "JOIN cases ON cases.id = case_id JOIN devices ON devices.id = device_id "
         "JOIN drivers ON drivers.id = driver_id WHERE " +
         condition;
}

std::vector<KeptResult> all_kept(Query rows) {
  return rows.all(&KeptResult::result, &KeptResult::run, &KeptResult::case_name,
                  &KeptResult::device_name, &KeptResult::driver_version, &KeptResult::build,
                  &KeptResult::pin);
}

}  // namespace

void store_build(Database& database, ResultId result, const std::string& build, PinMove pin) {
  database.write(
      [&] { database.execute("INSERT INTO result_builds VALUES (?, ?, ?)", result, build, pin); });
}

void store_pairs(Database& database, ResultId result, const PairRecords& records) {
  database.write([&] {
    for (const auto& [side, record] : records) {
      database.execute("INSERT INTO pairings VALUES (?, ?, ?, ?, ?, ?)", result, side, record.state,
                       record.note, record.cases, record.base_build);
      for (const auto& [metric, figures] : record.metrics) {
        // A program on CUDA has its own wall time taken once, and a ratio in every pair.
        for (std::size_t at = 0; at < figures.log_ratios.size() && !figures.bases.empty(); ++at) {
          database.execute("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?)", result, side, metric,
                           at + 1, figures.bases[std::min(at, figures.bases.size() - 1)],
                           figures.log_ratios[at]);
        }
      }
    }
  });
}

PairRecords read_pair_records(Database& database, ResultId result) {
  PairRecords records;
  database.read([&] {
    OldSide side = OldSide::build;
    Query heads = database.query(
        "SELECT old_side, state, note, cases, base_build FROM pairings WHERE result_id = ?",
        result);
    for (PairRecord each; heads.next(side, each.state, each.note, each.cases, each.base_build);)
      records[side] = each;
    if (records.empty()) return;
    Query rows = database.query(
        "SELECT old_side, metric, base, log_ratio FROM pairs WHERE result_id = ? ORDER BY "
        "old_side, metric, number",
        result);
    std::string metric;
    for (double base = 0, log_ratio = 0; rows.next(side, metric, base, log_ratio);) {
      records[side].metrics[metric].bases.push_back(base);
      records[side].metrics[metric].log_ratios.push_back(log_ratio);
    }
  });
  return records;
}

std::string read_build(Database& database, ResultId result) {
  std::string build;
  database.query("SELECT build FROM result_builds WHERE result_id = ?", result).next(build);
  return build;
}

std::set<ResultId> read_moved_pins(Database& database) {
  std::set<ResultId> results;
  Query rows = database.query("SELECT result_id FROM result_builds WHERE pin = ?", PinMove::moved);
  for (ResultId id = 0; rows.next(id);) results.insert(id);
  return results;
}

std::vector<KeptResult> read_pin_candidates(Database& database) {
  static const std::string sql = kept_results_where(
      "result_id IN (SELECT twin.id FROM result_builds "
      "CROSS JOIN results AS own ON own.id = result_id "
      "CROSS JOIN results AS twin USING (run_id, case_id, device_id) WHERE pin != '') "
      "OR run_id IN (SELECT run_id FROM acceptances WHERE restarts) "
      "OR result_id IN (SELECT result_id FROM regressions WHERE acceptance_id IS NULL)");
  return all_kept(database.query(sql.c_str()));
}

std::vector<KeptResult> read_kept_results(Database& database, RunId run) {
  static const std::string sql = kept_results_where("run_id = ?");
  return all_kept(database.query(sql.c_str(), run));
}

}  // namespace kerf
