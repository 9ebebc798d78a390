#include "results/store/reader.hpp"

namespace kerf {
namespace {

using Id = std::int64_t;

std::vector<Param> read_pairs(Database& database, const char* sql, Id id) {
  return database.query(sql, id).all(&Param::name, &Param::value);
}

Case read_case(Database& database, Id id, ResultId result) {
  Case definition;
  database.query("SELECT name, family FROM cases WHERE id = ?", id)
      .next(definition.name, definition.family);
  definition.params = read_pairs(
      database, "SELECT name, value FROM case_params WHERE case_id = ? ORDER BY position", id);
  definition.tags = database.query("SELECT tag FROM result_tags WHERE result_id = ?", result)
                        .values<std::string>();
  return definition;
}

std::vector<Fault> read_faults(Database& database, RunId run) {
  const char* sql =
      "SELECT subject, status, message, fails_run, failure FROM run_faults WHERE run_id = ? "
      "ORDER BY position";
  return database.query(sql, run).all(&Fault::subject, &Fault::status, &Fault::message,
                                      &Fault::fails_run, &Fault::failure);
}

void add_shard_names(Database& database, Run& run) {
  Query rows = database.query("SELECT own_id, label FROM run_parts WHERE run_id = ?", run.id);
  std::optional<RunId> id;
  for (std::optional<std::string> label; rows.next(id, label);) {
    if (id) run.shard_ids.push_back(*id);
    if (label) run.shard_labels.push_back(*label);
  }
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

std::vector<double> read_metric_values(Database& database, ResultId id, const std::string& metric,
                                       const std::optional<std::string>& unit) {
  Query rows = database.query(
      "SELECT value, unit FROM launch_metrics JOIN metrics ON metrics.id = metric_id "
      "WHERE result_id = ? AND name = ?",
      id, metric);
  std::vector<double> values;
  bool has_unit = !unit;
  std::string its_unit;
  for (double value = 0; rows.next(value, its_unit);) {
    values.push_back(value);
    has_unit = has_unit || its_unit == unit;
  }
  if (!has_unit) values.clear();
  return values;
}

Error result_is_gone(const Database& database, ResultId id) {
  return Error("database {}: result {} is gone", database.path(), id);
}

std::vector<Run> read_runs(Database& database) {
  std::vector<Run> runs;
  database.read([&] {
    Query rows = database.query(
        "SELECT id, key, kind, started_at, complete, in_history, label, commit_hash, branch, "
        "testbed, context_id, reason, withdrawn_at FROM runs "
        "LEFT JOIN withdrawn_view ON run_id = id ORDER BY started_at, id");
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
      add_shard_names(database, runs.back());
    }
  });
  return runs;
}

std::map<RunId, StatusCounts> count_results(Database& database) {
  std::map<RunId, StatusCounts> counts;
  Query rows = database.query("SELECT run_id, status, count(*) FROM results GROUP BY 1, 2");
  RunId run = 0;
  Status status = Status::ok;
  for (std::size_t count = 0; rows.next(run, status, count);) counts[run][status] = count;
  return counts;
}

ResultId find_result(Database& database, RunId run, const Result& result) {
  const auto id = database.number(
      "SELECT results.id FROM results JOIN drivers ON drivers.id = driver_id "
      "WHERE run_id = ? AND case_id = (SELECT id FROM cases WHERE name = ?) "
      "AND device_id = (SELECT id FROM devices WHERE name = ?) AND version = ? ORDER BY side",
      run, result.definition.name, device_name(result.device.id), result.device.driver_version);
  return id.value_or(0);
}

std::optional<Result> read_newest_result(Database& database, const std::string& case_name,
                                         const std::string& device, const std::string& testbed) {
  const auto id = database.number(
      "SELECT results.id FROM results JOIN runs ON runs.id = run_id "
      "WHERE case_id = (SELECT id FROM cases WHERE name = ?) "
      "AND device_id = (SELECT id FROM devices WHERE name = ?) "
      "AND testbed = ? AND status = 'ok' ORDER BY run_id DESC LIMIT 1",
      case_name, device, testbed);
  return id ? std::optional(read_result(database, *id)) : std::nullopt;
}

RunId run_of_result(Database& database, ResultId id) {
  const auto run = database.number("SELECT run_id FROM results WHERE id = ?", id);
  if (!run) throw result_is_gone(database, id);
  return *run;
}

Status status_of_result(Database& database, ResultId id) {
  Status status = Status::ok;
  if (!database.query("SELECT status FROM results WHERE id = ?", id).next(status))
    throw result_is_gone(database, id);
  return status;
}

Result read_result(Database& database, ResultId id) {
  Result result{.id = id};
  database.read([&] {
    Query row = database.query(
        "SELECT case_id, context_id, side, source, status, message, output, clock, verified, "
        "bytes, flops, peak_gb_per_s, backend, family, model, ordinal, type, reported_name, "
        "drivers.name, version FROM results JOIN devices ON devices.id = device_id "
        "JOIN drivers ON drivers.id = driver_id WHERE results.id = ?",
        id);
    Device& device = result.device;
    Id definition = 0;
    Id context = 0;
    if (!row.next(definition, context, result.side, result.source, result.status, result.message,
                  result.output, result.clock, result.verified, result.bytes, result.flops,
                  device.memory.peak_gb_per_s, device.id.backend, device.id.driver_family,
                  device.id.model, device.id.ordinal, device.type, device.reported_name,
                  device.driver_name, device.driver_version))
      throw result_is_gone(database, id);
    result.definition = read_case(database, definition, id);
    result.context = read_context(database, context);
    result.launches = read_launches(database, id);
    read_metrics(database, result);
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
