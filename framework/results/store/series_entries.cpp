#include "results/store/series_entries.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/context.hpp"
#include "results/store/texts_by_id.hpp"

namespace kerf {

std::vector<StoredSeries> read_stored_series(Database& database) {
  const char* sql =
      "SELECT cases.name, devices.name, cases.id, devices.id, (cases.id, devices.id) IN "
      "(SELECT case_id, device_id FROM regressions CROSS JOIN results ON results.id = result_id "
      "WHERE acceptance_id IS NULL) FROM cases, devices "
      "WHERE EXISTS (SELECT * FROM results WHERE case_id = cases.id AND device_id = devices.id) "
      "ORDER BY cases.id, devices.id";
  return database.query(sql).all(&StoredSeries::case_name, &StoredSeries::device_name,
                                 &StoredSeries::case_id, &StoredSeries::device_id,
                                 &StoredSeries::flagged);
}

std::vector<Entry> read_entries(Database& database, const StoredSeries& series, std::size_t most) {
  const char* sql =
      "SELECT id, run_id FROM results WHERE case_id = ? AND device_id = ? "
      "ORDER BY run_id DESC, id DESC LIMIT ?";
  std::vector<Entry> entries =
      database.query(sql, series.case_id, series.device_id, most).all(&Entry::result, &Entry::run);
  std::ranges::reverse(entries);
  return entries;
}

std::vector<Entry> read_first_entries(Database& database, const StoredSeries& series, RunId from,
                                      std::optional<std::size_t> most) {
  const char* sql =
      "SELECT id, run_id FROM results WHERE case_id = ? AND device_id = ? AND run_id >= ? "
      "ORDER BY run_id, id LIMIT coalesce(?, -1)";
  return database.query(sql, series.case_id, series.device_id, from, most)
      .all(&Entry::result, &Entry::run);
}

std::vector<LatestResult> read_latest_results(Database& database, std::span<const Run> runs) {
  TextsById cases(database, "SELECT name FROM cases WHERE id = ?");
  TextsById devices(database, "SELECT name FROM devices WHERE id = ?");
  TextsById versions(database, "SELECT version FROM drivers WHERE id = ?");
  TextsById hashes(
      database, "SELECT value FROM context_entries WHERE context_id = ? AND key = 'source_hash'");
  using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::string, std::string_view,
                         bool, RunKind>;
  std::map<Key, std::size_t> positions;
  std::vector<LatestResult> latest_results;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    database.read([&] {
      // Drivers that took turns may be builds of one version. A later one goes by its side too.
      Query rows = database.query(
          "SELECT id, case_id, device_id, driver_id, context_id, status = 'ok', clock, "
          "iif(?2 AND EXISTS (SELECT 1 FROM results AS other WHERE run_id = ?1 "
          "AND other.side < own.side AND other.device_id = own.device_id "
          "AND (SELECT count(DISTINCT version) FROM drivers "
          "WHERE id IN (other.driver_id, own.driver_id)) = 1), ' (' || side || ')', '') "
          "FROM results AS own WHERE run_id = ?1",
          runs[run].id, runs[run].context.contains(sides_key));
      std::string mark;
      ResultId id = 0;
      std::int64_t definition = 0;
      std::int64_t device = 0;
      std::int64_t driver = 0;
      std::int64_t context = 0;
      bool ok = false;
      for (Clock clock{}; rows.next(id, definition, device, driver, context, ok, clock, mark);) {
        const std::string& hash = hashes[context];
        const auto [entry, added] = positions.try_emplace(
            {definition, device, driver, mark, hash, ok, runs[run].kind}, latest_results.size());
        if (added) {
          latest_results.push_back({.case_name = cases[definition],
                                    .device_name = devices[device],
                                    .driver_version = versions[driver] + mark,
                                    .source_hash = hash,
                                    .ok = ok,
                                    .case_order = definition,
                                    .first_run = run});
        }
        LatestResult& latest = latest_results[entry->second];
        latest.result = id;
        latest.clock = clock;
        latest.run = run;
      }
    });
  }
  std::ranges::sort(latest_results, {},
                    [](const LatestResult& each) { return std::pair(each.run, each.result); });
  return latest_results;
}

}  // namespace kerf
