#include "report/json_values.hpp"

#include "base/log_commands.hpp"
#include "base/spelling.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {

std::string dump(const Json& document) {
  return without_log_commands(document.dump(2, ' ', true, Json::error_handler_t::replace),
                              Escape::json) +
         "\n";
}

std::string dump_line(const Json& value) {
  return without_log_commands(value.dump(-1, ' ', true, Json::error_handler_t::replace),
                              Escape::json);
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

}  // namespace kerf
