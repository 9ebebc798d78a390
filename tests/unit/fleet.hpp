// Makes up runs for the tests of merging and pruning, and spells a database out with no ids.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <set>
#include <string>
#include <vector>

#include "results/store/writer.hpp"

namespace kerf::test {

inline std::string day_of_2031(int day, int minute = 0) {
  return fmt::format("2031-{:02}-{:02}T00:{:02}:00.000Z", 1 + day / 28, 1 + day % 28, minute);
}

// Each launch has two samples, and a counter that goes with its time.
inline void store_launches(Database& database, RunId run, Result result,
                           const std::vector<double>& times) {
  for (const double time : times) {
    const std::vector<Times> samples{{time, time, 2 * time, 5}, {time, time, 3 * time, 7}};
    result.launches.push_back(summarise(samples, {{"misses", "", Better::lower, time / 8}}));
    store_result(database, run, result, samples);
  }
}

inline Result result_on(const std::string& case_name, const std::string& model = "card") {
  return {.definition = {case_name, case_name, {{"n", "1"}}},
          .device = {{"opencl", "vendor", model}, DeviceType::gpu, model, "driver", "1.0"},
          .source = "cases.so",
          .context = {{"source_hash", case_name}}};
}

inline std::multiset<std::string> rows_of(const std::string& file, const std::string& sql) {
  const SQLite::Database database(file);
  SQLite::Statement query(database, sql);
  std::multiset<std::string> rows;
  while (query.executeStep()) {
    std::string row;
    for (int column = 0; column < query.getColumnCount(); ++column)
      row += (column > 0 ? "|" : "") + query.getColumn(column).getString();
    rows.insert(row);
  }
  return rows;
}

inline std::multiset<std::string> contents_of(const std::string& file) {
  const std::string with = R"(
      WITH run AS (SELECT id AS run_id, json_array(key, started_at, complete, label, commit_hash,
                                                   testbed) AS run FROM runs),
           result AS (SELECT result_id, run, case_name, device, status, time_ns
                      FROM result_view JOIN run USING (run_id)) )";
  std::multiset<std::string> all;
  const auto add = [&](const std::string& select) {
    for (const std::string& row : rows_of(file, with + select))
      all.insert(row.substr(row.find('|')));  // the first column is an id
  };
  for (const char* table : {"run_options", "run_faults", "run_times"})
    add(fmt::format("SELECT * FROM run JOIN {} USING (run_id)", table));
  for (const char* table : {"launches", "samples", "context_view", "result_tags"})
    add(fmt::format("SELECT * FROM result JOIN {} USING (result_id)", table));
  add("SELECT * FROM run");
  add("SELECT result.*, launch, name, value FROM result JOIN launch_metrics USING (result_id) "
      "JOIN metrics ON id = metric_id");
  add("SELECT run.*, case_name, restarts, reason FROM run JOIN acceptances USING (run_id)");
  add("SELECT result.*, metric, ratio, reason FROM result JOIN regressions USING (result_id) "
      "LEFT JOIN acceptances ON id = acceptance_id");
  add("SELECT 0, * FROM renames");
  add("SELECT id, cases.name, value FROM cases JOIN case_params ON id = case_id");
  return all;
}

}  // namespace kerf::test
