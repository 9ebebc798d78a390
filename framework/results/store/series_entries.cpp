#include "results/store/series_entries.hpp"

#include <algorithm>

namespace kerf {

std::vector<StoredSeries> read_stored_series(Database& database) {
  std::vector<StoredSeries> all;
  database.read([&] {
    Query rows = database.query(
        "SELECT cases.name, devices.name, cases.id, devices.id, (cases.id, devices.id) IN "
        "(SELECT case_id, device_id FROM regressions CROSS JOIN results ON results.id = result_id "
        "WHERE acceptance_id IS NULL) FROM cases, devices "
        "WHERE EXISTS (SELECT * FROM results WHERE case_id = cases.id AND device_id = devices.id) "
        "ORDER BY cases.id, devices.id");
    for (StoredSeries series; rows.next(series.case_name, series.device_name, series.case_id,
                                        series.device_id, series.flagged);) {
      all.push_back(series);
    }
  });
  return all;
}

std::vector<Entry> read_entries(Database& database, const StoredSeries& series,
                                std::optional<std::size_t> most) {
  std::vector<Entry> entries;
  database.read([&] {
    Query rows = database.query(
        "SELECT id, run_id FROM results WHERE case_id = ? AND device_id = ? "
        "ORDER BY run_id DESC, id DESC LIMIT coalesce(?, -1)",
        series.case_id, series.device_id, most);
    for (Entry entry{}; rows.next(entry.result, entry.run);) entries.push_back(entry);
  });
  std::reverse(entries.begin(), entries.end());
  return entries;
}

std::vector<Entry> read_first_entries(Database& database, const StoredSeries& series, RunId from,
                                      std::size_t most) {
  std::vector<Entry> entries;
  database.read([&] {
    Query rows = database.query(
        "SELECT id, run_id FROM results WHERE case_id = ? AND device_id = ? AND run_id >= ? "
        "ORDER BY run_id, id LIMIT ?",
        series.case_id, series.device_id, from, most);
    for (Entry entry{}; rows.next(entry.result, entry.run);) entries.push_back(entry);
  });
  return entries;
}

}  // namespace kerf
