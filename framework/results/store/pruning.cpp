#include "results/store/pruning.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

using Transaction = void (Database::*)(const std::function<void()>&);

// Ids in order visit each page once.
void in_batches(Database& database, Transaction transaction, std::vector<ResultId> results,
                const std::function<void(ResultId)>& visit) {
  constexpr std::size_t batch = 10'000;
  std::sort(results.begin(), results.end());
  for (std::size_t first = 0; first < results.size(); first += batch) {
    (database.*transaction)([&] {
      const std::size_t count = std::min(batch, results.size() - first);
      for (const ResultId result : std::span(results).subspan(first, count)) visit(result);
    });
  }
}

// The medians go under the last launch, which has them already for the metrics that never vary.
void keep_median_metrics(Database& database, ResultId result) {
  struct Values {
    std::vector<double> all;
    std::int64_t last_launch = 0;
  };
  std::map<std::int64_t, Values> by_metric;
  std::int64_t launch = 0;
  Query rows = database.query(
      "SELECT launch, metric_id, value FROM launch_metrics WHERE result_id = ? ORDER BY launch",
      result);
  std::int64_t id = 0;
  for (double value = 0; rows.next(launch, id, value);) {
    Values& values = by_metric[id];
    values.all.push_back(value);
    values.last_launch = launch;
  }
  database.execute("DELETE FROM launch_metrics WHERE result_id = ? AND launch < ?", result, launch);
  for (const auto& [metric, values] : by_metric) {
    const double middle = median(values.all);
    if (values.last_launch != launch || values.all.back() != middle)
      database.execute("REPLACE INTO launch_metrics VALUES (?, ?, ?, ?)", result, launch, metric,
                       middle);
  }
}

void drop_unused_contexts(Database& database) {
  database.write([&] {
    database.execute(
        "DELETE FROM contexts WHERE id NOT IN (SELECT context_id FROM results UNION "
        "SELECT context_id FROM runs UNION SELECT context_id FROM run_parts)");
    database.execute(
        "DELETE FROM context_entries WHERE context_id NOT IN (SELECT id FROM contexts)");
  });
}

}  // namespace

std::set<ResultId> results_not_ok(Database& database) {
  const auto ids = database.query("SELECT id FROM results WHERE status != 'ok'").values<ResultId>();
  return {ids.begin(), ids.end()};
}

std::size_t narrow_down(Database& database, Removal& removal) {
  const auto keep_those_with = [&](std::vector<ResultId>& results, const char* count_rows) {
    std::size_t total = 0;
    in_batches(database, &Database::read, std::exchange(results, {}), [&](ResultId result) {
      const std::int64_t count = *database.number(count_rows, result);
      if (count > 0) results.push_back(result);
      total += count;
    });
    return total;
  };
  keep_those_with(removal.metrics_of,
                  "SELECT EXISTS (SELECT * FROM launch_metrics WHERE result_id = ?1 AND "
                  "launch < (SELECT max(launch) FROM launch_metrics WHERE result_id = ?1))");
  return keep_those_with(removal.samples_of, "SELECT count(*) FROM samples WHERE result_id = ?");
}

void carry_out(Database& database, const Removal& removal) {
  // Debian's SQLite would journal every freed page, and overwrite it with zeros.
  database.outside_transaction("PRAGMA secure_delete = OFF");
  // A batch that outgrows the cache waits for the disk each time that it does. In KiB.
  database.outside_transaction("PRAGMA cache_size = -65536");
  for (const RunId run : removal.runs)
    database.write([&] { database.execute("DELETE FROM runs WHERE id = ?", run); });
  // Nothing refers to the rows that go from here on. With foreign keys on, SQLite would look up
  // each one's parent, which takes five times as long, and search all results for each context.
  database.outside_transaction("PRAGMA foreign_keys = OFF");
  if (!removal.runs.empty()) drop_unused_contexts(database);
  in_batches(database, &Database::write, removal.samples_of, [&](ResultId result) {
    database.execute("DELETE FROM samples WHERE result_id = ?", result);
  });
  in_batches(database, &Database::write, removal.metrics_of,
             [&](ResultId result) { keep_median_metrics(database, result); });
  database.outside_transaction("PRAGMA foreign_keys = ON");
}

void compact(Database& database) {
  if (database.number("PRAGMA freelist_count") > 0) database.outside_transaction("VACUUM");
}

}  // namespace kerf
