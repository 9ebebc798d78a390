#include "results/store/writer.hpp"

#include <cstdint>

#include "base/text.hpp"

namespace kerf {
namespace {

using Id = std::int64_t;

Id store_case(Database& database, const Case& definition) {
  auto id = database.number("SELECT id FROM cases WHERE name = ?", definition.name);
  if (!id) {
    id = database.number("INSERT INTO cases (name, family) VALUES (?, ?) RETURNING id",
                         definition.name, definition.family);
    int position = 0;
    for (const Param& param : definition.params) {
      database.execute("INSERT INTO case_params VALUES (?, ?, ?, ?)", *id, ++position, param.name,
                       param.value);
    }
  }
  return *id;
}

Id store_device(Database& database, const Device& device) {
  const DeviceId& id = device.id;
  const std::string name = device_name(id);
  // An import may have brought the bare name of a device that is now measured.
  database.execute(
      "INSERT INTO devices VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
      "backend = excluded.backend, family = excluded.family, model = excluded.model, "
      "ordinal = excluded.ordinal, type = excluded.type "
      "WHERE backend = 'import' AND (excluded.backend != 'import' OR excluded.type != 'other')",
      name, id.backend, id.driver_family, id.model, id.ordinal, device.type);
  return *database.number("SELECT id FROM devices WHERE name = ?", name);
}

Id store_driver(Database& database, const Device& device) {
  database.execute("INSERT OR IGNORE INTO drivers VALUES (NULL, ?, ?, ?)", device.driver_name,
                   device.driver_version, device.reported_name);
  return *database.number(
      "SELECT id FROM drivers WHERE name = ? AND version = ? AND reported_name = ?",
      device.driver_name, device.driver_version, device.reported_name);
}

void store_launch(Database& database, Id result, std::size_t number, const Launch& launch,
                  std::span<const Times> samples) {
  const Times& medians = launch.medians;
  const Times& ratio = launch.ratio;
  database.execute("INSERT INTO launches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", result,
                   number, launch.samples, launch.rejected, launch.throttled, launch.confirmation,
                   medians.device_ns, medians.span_ns, medians.wall_ns, medians.enqueue_ns,
                   ratio.device_ns, ratio.span_ns, ratio.wall_ns, ratio.enqueue_ns);
  int position = 0;
  for (const Times& sample : samples) {
    database.execute("INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?)", result, number,
                     ++position, sample.device_ns, sample.span_ns, sample.wall_ns,
                     sample.enqueue_ns, sample.throttled);
  }
  for (const Metric& metric : launch.metrics) {
    database.execute("INSERT OR IGNORE INTO metrics VALUES (NULL, ?, ?, ?)", metric.name,
                     metric.unit, metric.better);
    database.execute(
        "INSERT OR REPLACE INTO launch_metrics SELECT ?, ?, id, ? FROM metrics "
        "WHERE name = ? AND unit = ? AND better = ?",
        result, number, metric.value, metric.name, metric.unit, metric.better);
  }
}

void store_selection(Database& database, RunId run, const Selection& selection) {
  int position = 0;
  for (const Param& option : to_options(selection)) {
    database.execute("INSERT INTO run_options VALUES (?, ?, ?, ?)", run, ++position, option.name,
                     option.value);
  }
}

}  // namespace

Id store_context(Database& database, const Context& context) {
  std::string all;
  for (const auto& [key, value] : context) {
    all += fmt::format("{}:{}{}:{}", key.size(), key, value.size(), value);
  }
  const std::string digest = fmt::format("{:016x}-{}", stable_hash(all), all.size());
  if (const auto id = database.number("SELECT id FROM contexts WHERE digest = ?", digest))
    return *id;
  const Id id = *database.number("INSERT INTO contexts (digest) VALUES (?) RETURNING id", digest);
  for (const auto& [key, value] : context) {
    database.execute("INSERT OR REPLACE INTO context_entries VALUES (?, ?, ?)", id, key, value);
  }
  return id;
}

RunId begin_run(Database& database, const Run& run) {
  RunId id = 0;
  database.write([&] {
    id = *database.number(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?) RETURNING id", run.key,
        run.kind, run.started_at, run.in_history, run.label, run.commit, run.branch, run.testbed,
        store_context(database, run.context));
    store_selection(database, id, run.selection);
    int position = 0;
    for (const Fault& fault : run.faults) {
      database.execute("INSERT INTO run_faults VALUES (?, ?, ?, ?, ?, ?, ?)", id, ++position,
                       fault.subject, fault.status, fault.message, fault.fails_run, fault.failure);
    }
  });
  return id;
}

void widen_run(Database& database, const Run& run) {
  database.write([&] {
    database.execute("UPDATE runs SET context_id = ? WHERE id = ?",
                     store_context(database, run.context), run.id);
    database.execute("DELETE FROM run_options WHERE run_id = ?", run.id);
    store_selection(database, run.id, run.selection);
  });
}

void store_result(Database& database, RunId run, const Result& result,
                  std::span<const Times> samples) {
  const Times medians = medians_of(result);
  database.write([&] {
    const Id id = *database.number(
        "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET status = excluded.status, message = excluded.message, "
        "output = excluded.output, clock = excluded.clock, verified = excluded.verified, "
        "bytes = excluded.bytes, flops = excluded.flops, time_ns = excluded.time_ns, "
        "wall_ns = excluded.wall_ns, enqueue_ns = excluded.enqueue_ns, "
        "context_id = excluded.context_id RETURNING id",
        run, store_case(database, result.definition), store_device(database, result.device),
        store_driver(database, result.device), result.side, result.source, result.status,
        result.message, result.output, result.clock, result.verified, result.bytes, result.flops,
        result.device.memory.peak_gb_per_s, time_on(result.clock, medians), medians.wall_ns,
        medians.enqueue_ns, store_context(database, result.context));
    for (const std::string& tag : result.definition.tags)
      database.execute("INSERT OR IGNORE INTO result_tags VALUES (?, ?)", id, tag);
    if (!samples.empty()) {
      store_launch(database, id, result.launches.size(), result.launches.back(), samples);
    }
  });
}

void finish_run(Database& database, RunId run, const TimeSpent& spent) {
  database.write([&] {
    database.execute("UPDATE runs SET complete = 1 WHERE id = ?", run);
    if (spent == TimeSpent{}) return;
    for (const auto& [name, time] : each_activity) {
      database.execute("INSERT INTO run_times VALUES (?, ?, ?)", run, std::string(name),
                       (spent.*time).count());
    }
  });
}

}  // namespace kerf
