#include "report/json.hpp"

#include "base/bound.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/json_values.hpp"
#include "report/qualification.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"
#include "report/views/best_settings.hpp"

namespace kerf {
namespace {

Json of_time_spent(const TimeSpent& spent) {
  Json object;
  if (spent == TimeSpent{}) return object;
  for (const auto& [name, time] : each_activity)
    object[std::string(name) + "_ns"] = (spent.*time).count();
  return object;
}

Json of_run(const Run& run) {
  return {{"id", run.id == 0 ? Json() : Json(run.id)},
          {"label", or_null(run.label)},
          {"key", run.key},
          {"kind", to_string(run.kind)},
          {"started_at", run.started_at},
          {"complete", run.complete},
          {"in_history", run.in_history},
          {"withdrawn", or_null(run.withdrawn)},
          {"host", run.context.contains(host_key) ? Json(run.context.at(host_key)) : Json()},
          {"uncommitted_changes", run.context.contains(uncommitted_key)},
          {"commit", or_null(run.commit)},
          {"branch", or_null(run.branch)},
          {"testbed", run.testbed},
          {"context", run.context},
          {"time_spent", of_time_spent(run.spent)},
          {"faults", array_of(run.faults, of_fault)}};
}

Json of_result(const Run& run, const Result& result) {
  const Times medians = medians_of(result);
  const auto time = time_on(result.clock, medians);
  const auto bound = bound_of(result);
  const bool can_rerun = is_broken(result.status) && run.kind != RunKind::imported;
  return {{"case", result.definition.name},
          {"device", device_name(result.device.id)},
          {"status", to_string(result.status)},
          {"message", result.message},
          {"time_ns", or_null(time)},
          {"wall_ns", or_null(medians.wall_ns)},
          {"enqueue_ns", or_null(medians.enqueue_ns)},
          {"device_ns", or_null(medians.device_ns)},
          {"span_ns", or_null(medians.span_ns)},
          {"clock", to_string(result.clock)},
          {"spread", or_null(spread(result))},
          {"gb_per_s", or_null(per_nanosecond(result.bytes, time))},
          {"share_of_peak", or_null(share_of_peak(result))},
          {"gflop_per_s", or_null(per_nanosecond(result.flops, time))},
          {"bound", bound ? Json(to_string(bound->limit)) : Json()},
          {"share_of_bound", bound ? Json(bound->share) : Json()},
          {"verified", result.verified},
          {"launch_times_ns", launch_times(result)},
          {"samples", total(result, &Launch::samples)},
          {"rejected_samples", total(result, &Launch::rejected)},
          {"throttled_samples", total(result, &Launch::throttled)},
          {"metrics", array_of(median_metrics(result),
                               [](const Metric& metric) {
                                 return Json{{"name", metric.name},
                                             {"value", metric.value},
                                             {"unit", metric.unit},
                                             {"better", to_string(metric.better)}};
                               })},
          {"params", of_params(result.definition.params)},
          {"driver_version", result.device.driver_version},
          {"side", result.side == Side::only ? Json() : Json(to_string(result.side))},
          {"context", result.context},
          {"output", result.output},
          {"debug_command", can_rerun ? Json(once_command(run, result)) : Json()}};
}

Json of_best(const BestSetting& best) {
  const auto name_of = [](const Result* result) { return result->definition.name; };
  return {{"problem", best.problem},
          {"device", device_name(best.fastest->device.id)},
          {"case", name_of(best.fastest)},
          {"setting", of_params(setting_of(*best.fastest))},
          {"time_ns", best.time_ns},
          {"clear", best.rivals.empty()},
          {"rivals", array_of(best.rivals, name_of)}};
}

Json of_series(const SeriesHistory& series) {
  const auto of_point = [](const SeriesPoint& point) {
    return Json{{"run", point.run},
                {"time_ns", point.time_ns},
                {"clock", to_string(point.clock)},
                {"started_at", point.started_at},
                {"commit", or_null(point.commit)}};
  };
  Json object = of_series_without_points(series);
  object["points"] = array_of(series.points, of_point);
  return object;
}

Json of_drivers_in(const Qualification& found) {
  Json drivers = Json::array();
  for (std::size_t at = 0; at < found.drivers.size(); ++at) {
    const auto advice = at == 0 ? std::nullopt : std::optional(advice_on(found, at));
    Json verdicts = Json::array();
    Json steps = Json::array();
    for (const QualifiedCase& own : found.cases) {
      for (auto [all, list] : {std::pair{&own.verdicts, &verdicts}, {&own.steps, &steps}}) {
        for (const DriverVerdict& each : *all) {
          if (each.to != at) continue;
          list->push_back(of_comparison(each));
          list->back().update(
              {{"base_side", to_string(side_at(each.from))},
               {"reproducer", own.reproducer.empty() ? Json() : Json(own.reproducer)}});
        }
      }
    }
    drivers.push_back({{"side", to_string(side_at(at))},
                       {"driver_version", found.drivers[at].version},
                       {"icd", found.drivers[at].file},
                       {"advice", advice ? Json(to_string(advice->counsel)) : Json()},
                       {"summary", advice ? advice->sentences : ""},
                       {"comparisons", verdicts},
                       {"steps", steps}});
  }
  return drivers;
}

}  // namespace

std::string dump(const Json& document) {
  return without_log_commands(document.dump(2, ' ', true, Json::error_handler_t::replace),
                              Escape::json) +
         "\n";
}

std::string dump_line(const Json& value) {
  return without_log_commands(value.dump(-1, ' ', true, Json::error_handler_t::replace),
                              Escape::json);
}

Json of_fault(const Fault& fault) {
  return Json{{"subject", fault.subject},
              {"status", to_string(fault.status)},
              {"message", fault.message},
              {"fails_run", fault.fails_run}};
}

Json of_params(const std::vector<Param>& params) {
  Json object = Json::object();
  for (const Param& param : params) object[param.name] = param.value;
  return object;
}

Json of_changes(const std::vector<ContextChange>& changes) {
  return array_of(changes, [](const ContextChange& change) {
    return Json{{"key", change.key}, {"before", change.before}, {"after", change.after}};
  });
}

Json of_comparison(const Comparison& each) {
  return {{"case", each.case_name},
          {"device", each.device_name},
          {"metric", each.metric},
          {"verdict", to_string(each.verdict)},
          {"suspect", each.suspect},
          {"ratio", or_null(each.ratio)},
          {"ratio_low", or_null(each.ratio_low)},
          {"ratio_high", or_null(each.ratio_high)},
          {"base", or_null(each.base)},
          {"new", or_null(each.value)},
          {"unit", each.unit},
          {"threshold", each.threshold},
          {"detectable", or_null(each.detectable)},
          {"basis", each.basis ? Json(to_string(*each.basis)) : Json()},
          {"cause", each.cause ? Json(to_string(*each.cause)) : Json()},
          {"last_good_commit", or_null(each.commits.last_good)},
          {"first_bad_commit", or_null(each.commits.first_bad)},
          {"evidence", each.evidence},
          {"muted", each.muted},
          {"driver_version", each.driver_version},
          {"message", message_of(each)},
          {"context_changes", of_changes(each.changes)},
          {"metric_changes", array_of(each.moved, [](const MetricChange& moved) {
             return Json{{"name", moved.name},
                         {"unit", moved.unit},
                         {"before", moved.before},
                         {"after", moved.after}};
           })}};
}

Json of_series_without_points(const SeriesHistory& series) {
  const auto of_step = [](const SeriesChange& change) {
    return Json{{"run", change.run},
                {"ratio", change.ratio},
                {"commit_before", or_null(change.commit_before)},
                {"commit_after", or_null(change.commit_after)},
                {"context_changes", of_changes(change.context)}};
  };
  const auto of_accepted = [](const AcceptedChange& accepted) {
    return Json{{"run", accepted.run}, {"reason", accepted.reason}};
  };
  const auto& drift = series.drift;
  return {{"case", series.case_name},
          {"device", series.device_name},
          {"testbed", series.testbed},
          {"changes", array_of(series.changes, of_step)},
          {"drift", drift ? Json{{"first_run", drift->first_run},
                                 {"last_run", drift->last_run},
                                 {"ratio", drift->ratio}}
                          : Json()},
          {"accepted", array_of(series.accepted, of_accepted)}};
}

std::string devices_json(std::span<const Device> devices) {
  return dump({{"devices", array_of(devices, [](const Device& device) {
                  return Json{{"name", device_name(device.id)},
                              {"backend", device.id.backend},
                              {"driver_version", device.driver_version},
                              {"driver", device.driver_name},
                              {"type", to_string(device.type)},
                              {"reported_name", device.reported_name},
                              {"cache_bytes", device.memory.cache_bytes},
                              {"peak_gb_per_s", or_null(device.memory.peak_gb_per_s)}};
                })}});
}

std::string cases_json(std::span<const Case> cases) {
  return dump({{"cases", array_of(cases, [](const Case& each) {
                  return Json{{"case", each.name},
                              {"family", each.family},
                              {"params", of_params(each.params)},
                              {"tags", each.tags}};
                })}});
}

std::string runs_json(std::span<const Run> runs, std::map<RunId, StatusCounts> counts) {
  return dump({{"runs", array_of(runs, [&](const Run& run) {
                  Json object = of_run(run);
                  Json& tally = object["result_counts"] = Json::object();
                  for (const auto& [status, count] : counts[run.id])
                    tally[to_string(status)] = count;
                  return object;
                })}});
}

std::string advice_json(std::span<const Advice> advice) {
  return dump({{"findings", array_of(advice, [](const Advice& each) {
                  return Json{{"topic", each.topic},
                              {"subject", each.subject},
                              {"ok", each.remedy.empty()},
                              {"finding", each.finding},
                              {"remedy", each.remedy}};
                })}});
}

std::string noise_json(const NoiseReport& report) {
  return dump({{"trials", report.trials},
               {"red_trials", report.red_trials},
               {"false_alarm_rate",
                static_cast<double>(report.red_trials) / static_cast<double>(report.trials)},
               {"cases", array_of(report.cases, [](const CaseNoise& each) {
                  return Json{{"case", each.case_name},
                              {"device", each.device_name},
                              {"metric", each.metric},
                              {"false_alarms", each.false_alarms},
                              {"detectable", or_null(each.detectable)}};
                })}});
}

void write_history_json(std::span<const SeriesHistory> histories,
                        const std::function<void(const std::string&)>& write) {
  write("{\n  \"series\": [");
  for (const SeriesHistory& series : histories)
    write((&series == histories.data() ? "\n    " : ",\n    ") + dump_line(of_series(series)));
  write("\n  ]\n}\n");
}

std::string run_json(const RunDocument& document) {
  Json object = Json::object();
  object["run"] = of_run(*document.run);
  if (document.base != nullptr) object["base_run"] = of_run(*document.base);
  if (document.results) {
    object["results"] = array_of(
        *document.results, [&](const Result& result) { return of_result(*document.run, result); });
    object["best"] = array_of(best_settings(*document.results), of_best);
  }
  if (document.comparisons) object["comparisons"] = array_of(*document.comparisons, of_comparison);
  if (document.drivers != nullptr) object["drivers"] = of_drivers_in(*document.drivers);
  return dump(object);
}

std::string pairs_json(const char* list, const char* first, const char* second,
                       const std::vector<std::pair<std::string, std::string>>& pairs) {
  return dump({{list, array_of(pairs, [&](const auto& pair) {
                  return Json{{first, pair.first}, {second, pair.second}};
                })}});
}

}  // namespace kerf
