#include "results/store/reader.hpp"

namespace kerf {
namespace {

using Id = std::int64_t;

std::vector<Param> read_pairs(Database& database, const char* sql, Id id) {
  std::vector<Param> pairs;
  Param pair;
  for (Query rows = database.query(sql, id); rows.next(pair.name, pair.value);)
    pairs.push_back(pair);
  return pairs;
}

Case read_case(Database& database, Id id, ResultId result) {
  Case definition;
  database.query("SELECT name, family FROM cases WHERE id = ?", id)
      .next(definition.name, definition.family);
  definition.params = read_pairs(
      database, "SELECT name, value FROM case_params WHERE case_id = ? ORDER BY position", id);
  std::string tag;
  for (Query rows = database.query("SELECT tag FROM result_tags WHERE result_id = ?", result);
       rows.next(tag);) {
    definition.tags.push_back(tag);
  }
  return definition;
}

std::vector<Fault> read_faults(Database& database, RunId run) {
  std::vector<Fault> faults;
  Query rows = database.query(
      "SELECT subject, status, message, fails_run, failure FROM run_faults WHERE run_id = ? ORDER "
      "BY "
      "position",
      run);
  for (Fault fault;
       rows.next(fault.subject, fault.status, fault.message, fault.fails_run, fault.failure);) {
    faults.push_back(fault);
  }
  return faults;
}

TimeSpent read_time_spent(Database& database, RunId run) {
  TimeSpent spent;
  Query rows = database.query("SELECT activity, time_ns FROM run_times WHERE run_id = ?", run);
  std::string activity;
  for (std::int64_t count = 0; rows.next(activity, count);) {
    for (const auto& [name, time] : each_activity) {
      if (name == activity) spent.*time = TimeSpent::Duration(count);
    }
  }
  return spent;
}

std::vector<Launch> read_launches(Database& database, ResultId result) {
  std::vector<Launch> launches;
  Query rows = database.query(
      "SELECT samples, rejected, throttled, confirmation, device_ns, span_ns, wall_ns, enqueue_ns, "
      "device_ratio, span_ratio, wall_ratio, enqueue_ratio "
      "FROM launches WHERE result_id = ? ORDER BY number",
      result);
  Launch launch;
  Times& times = launch.medians;
  Times& ratio = launch.ratio;
  while (rows.next(launch.samples, launch.rejected, launch.throttled, launch.confirmation,
                   times.device_ns, times.span_ns, times.wall_ns, times.enqueue_ns, ratio.device_ns,
                   ratio.span_ns, ratio.wall_ns, ratio.enqueue_ns)) {
    launches.push_back(launch);
  }
  return launches;
}

// The launches have the same few metrics, so each one's name is read once.
void read_metrics(Database& database, Result& result) {
  Query rows = database.query(
      "SELECT launch, metric_id, value FROM launch_metrics WHERE result_id = ?", result.id);
  std::map<Id, Metric> known;
  std::size_t launch = 0;
  Id id = 0;
  for (double value = 0; rows.next(launch, id, value);) {
    Metric& metric = known[id];
    if (metric.name.empty())
      database.query("SELECT name, unit, better FROM metrics WHERE id = ?", id)
          .next(metric.name, metric.unit, metric.better);
    metric.value = value;
    if (launch >= 1 && launch <= result.launches.size())
      result.launches[launch - 1].metrics.push_back(metric);
  }
}

}  // namespace

Context read_context(Database& database, std::int64_t id) {
  Context context;
  Query rows = database.query("SELECT key, value FROM context_entries WHERE context_id = ?", id);
  for (std::string key, value; rows.next(key, value);) context.emplace(key, value);
  return context;
}

std::vector<double> read_metric_values(Database& database, ResultId id, const std::string& metric) {
  Query rows = database.query(
      "SELECT value FROM launch_metrics JOIN metrics ON metrics.id = metric_id "
      "WHERE result_id = ? AND name = ?",
      id, metric);
  std::vector<double> values;
  for (double value = 0; rows.next(value);) values.push_back(value);
  return values;
}

bool has_metric(Database& database, ResultId id, const Metric& like) {
  return database
      .number(
          "SELECT 1 FROM launch_metrics JOIN metrics ON metrics.id = metric_id "
          "WHERE result_id = ? AND name = ? AND unit = ?",
          id, like.name, like.unit)
      .has_value();
}

Error result_is_gone(const Database& database, ResultId id) {
  return Error("database {}: result {} is gone", database.path(), id);
}

std::vector<Run> read_runs(Database& database) {
  std::vector<Run> runs;
  database.read([&] {
    Query rows = database.query(
        "SELECT id, key, kind, started_at, complete, in_history, label, commit_hash, branch, "
        "testbed, context_id, reason, withdrawn_at FROM runs LEFT JOIN withdrawn_view ON run_id = "
        "id "
        "ORDER BY started_at, id");
    Id context = 0;
    for (Run run; rows.next(run.id, run.key, run.kind, run.started_at, run.complete, run.in_history,
                            run.label, run.commit, run.branch, run.testbed, context, run.withdrawn,
                            run.withdrawn_at);) {
      run.context = read_context(database, context);
      run.selection = from_options(read_pairs(
          database, "SELECT name, value FROM run_options WHERE run_id = ? ORDER BY position",
          run.id));
      run.faults = read_faults(database, run.id);
      run.spent = read_time_spent(database, run.id);
      runs.push_back(run);
    }
  });
  return runs;
}

std::map<RunId, StatusCounts> count_results(Database& database) {
  std::map<RunId, StatusCounts> counts;
  database.read([&] {
    Query rows = database.query("SELECT run_id, status, count(*) FROM results GROUP BY 1, 2");
    RunId run = 0;
    Status status = Status::ok;
    for (std::size_t count = 0; rows.next(run, status, count);) counts[run][status] = count;
  });
  return counts;
}

ResultId find_result(Database& database, RunId run, const Result& result) {
  ResultId id = 0;
  database.read([&] {
    database
        .query(
            "SELECT results.id FROM results JOIN drivers ON drivers.id = driver_id "
            "WHERE run_id = ? AND case_id = (SELECT id FROM cases WHERE name = ?) "
            "AND device_id = (SELECT id FROM devices WHERE name = ?) AND version = ? ORDER BY side",
            run, result.definition.name, device_name(result.device.id),
            result.device.driver_version)
        .next(id);
  });
  return id;
}

std::optional<Result> read_newest_result(Database& database, const std::string& case_name,
                                         const std::string& device, const std::string& testbed) {
  std::optional<Id> id;
  database.read([&] {
    id = database.number(
        "SELECT results.id FROM results JOIN runs ON runs.id = run_id "
        "WHERE case_id = (SELECT id FROM cases WHERE name = ?) "
        "AND device_id = (SELECT id FROM devices WHERE name = ?) "
        "AND testbed = ? AND status = 'ok' ORDER BY run_id DESC LIMIT 1",
        case_name, device, testbed);
  });
  return id ? std::optional(read_result(database, *id)) : std::nullopt;
}

RunId run_of_result(Database& database, ResultId id) {
  RunId run = 0;
  database.read([&] {
    if (!database.query("SELECT run_id FROM results WHERE id = ?", id).next(run))
      throw result_is_gone(database, id);
  });
  return run;
}

Result read_figures(Database& database, ResultId id, bool with_metrics) {
  Result result{.id = id};
  database.read([&] {
    const bool found = database
                           .query(
                               "SELECT status, clock, version FROM results "
                               "JOIN drivers ON drivers.id = driver_id WHERE results.id = ?",
                               id)
                           .next(result.status, result.clock, result.device.driver_version);
    if (!found) throw result_is_gone(database, id);
    result.launches = read_launches(database, id);
    if (with_metrics) read_metrics(database, result);
  });
  return result;
}

Result read_result(Database& database, ResultId id) {
  Result result;
  database.read([&] {
    result = read_figures(database, id, true);
    Device& device = result.device;
    Id definition = 0;
    Id context = 0;
    database
        .query(
            "SELECT case_id, context_id, side, source, message, output, verified, bytes, flops, "
            "peak_gb_per_s, "
            "backend, family, model, ordinal, type, reported_name, drivers.name FROM results "
            "JOIN devices ON devices.id = device_id JOIN drivers ON drivers.id = driver_id "
            "WHERE results.id = ?",
            id)
        .next(definition, context, result.side, result.source, result.message, result.output,
              result.verified, result.bytes, result.flops, device.memory.peak_gb_per_s,
              device.id.backend, device.id.driver_family, device.id.model, device.id.ordinal,
              device.type, device.reported_name, device.driver_name);
    result.definition = read_case(database, definition, id);
    result.context = read_context(database, context);
  });
  return result;
}

std::vector<Result> read_results(Database& database, RunId run) {
  std::vector<Result> results;
  database.read([&] {
    Query rows = database.query("SELECT id FROM results WHERE run_id = ? ORDER BY id", run);
    for (ResultId id = 0; rows.next(id);) results.push_back(read_result(database, id));
  });
  return results;
}

}  // namespace kerf
