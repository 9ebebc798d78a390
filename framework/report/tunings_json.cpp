#include <algorithm>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/spelling.hpp"
#include "report/json_values.hpp"
#include "report/tunings.hpp"
#include "report/views/tuning_summary.hpp"

namespace kerf {
namespace {

Json of_winner(const Tuning& tuning) {
  const Winner& winner = *tuning.winner;
  const Evaluation& own = tuning.evaluations[winner.evaluation];
  Json rivals = Json::array();
  for (const Finalist& each : winner.others) {
    if (each.is_level) rivals.push_back(tuning.evaluations[each.evaluation].case_name);
  }
  const auto of_finalist = [&](const Finalist& each) {
    const Evaluation& evaluation = tuning.evaluations[each.evaluation];
    return Json{{"case", evaluation.case_name},  {"setting", of_params(evaluation.setting)},
                {"ratio", each.ratio},           {"ratio_low", each.ratio_low},
                {"ratio_high", each.ratio_high}, {"pairs", each.pairs},
                {"level", each.is_level},        {"default", each.evaluation == 0}};
  };
  return {{"problem", tuning.problem},
          {"device", tuning.device},
          {"driver_version", tuning.driver_version},
          {"case", own.case_name},
          {"setting", of_params(own.setting)},
          {"defines", of_params(defines_of(tuning))},
          {"time_ns", winner.time_ns},
          {"time_low_ns", winner.time_low_ns},
          {"time_high_ns", winner.time_high_ns},
          {"verified", winner.verified},
          {"default", winner.evaluation == 0},
          {"clear", rivals.empty()},
          {"rivals", rivals},
          {"finalists", array_of(winner.others, of_finalist)}};
}

// A case's name ends in the modes that kerf has added, and the selection names those itself.
std::string without_modes(std::string name) {
  for (const Case& mode : {in_sustained_mode({}), in_cold_mode({})}) {
    if (name.ends_with(mode.name)) name.resize(name.size() - mode.name.size());
  }
  return name;
}

}  // namespace

Json of_search(const Tuning& tuning) {
  const auto of_evaluation = [](const Evaluation& each) {
    return Json{{"case", each.case_name},           {"setting", of_params(each.setting)},
                {"status", to_string(each.status)}, {"message", each.message},
                {"time_ns", or_null(each.time_ns)}, {"dropped", each.dropped}};
  };
  const auto of_share = [](const auto& each) {
    return Json{{"axis", each.first}, {"share", each.second}};
  };
  return {{"problem", tuning.problem},
          {"device", tuning.device},
          {"driver_version", tuning.driver_version},
          {"started_at", tuning.started_at},
          {"strategy", tuning.strategy},
          {"seed", tuning.seed},
          {"combinations", tuning.settings},
          {"best", tuning.winner ? of_winner(tuning) : Json()},
          {"axes", array_of(axis_shares(tuning), of_share)},
          {"evaluations", array_of(tuning.evaluations, of_evaluation)}};
}

std::string tunings_json(const TuneOutcome& outcome, bool searches) {
  Json document{{"best", Json::array()}, {"params", Json::object()}};
  for (const Tuning& each : outcome.tunings) {
    if (each.winner) document["best"].push_back(of_winner(each));
  }
  for (const auto& [name, values] : outcome.overrides) document["params"][name] = values;
  if (searches) document["searches"] = array_of(outcome.tunings, of_search);
  return dump(document);
}

void read_winners(const std::string& json, Selection& selection) try {
  const Json document = Json::parse(json);
  if (document.at("best").empty()) throw Error("names no winner");
  for (const Json& each : document.at("best"))
    add_absent(selection.winners, {{without_modes(each.at("case")), each.at("device")}});
  const Json params = document.value("params", Json::object());
  for (const auto& [name, values] : params.items()) {
    auto known = std::ranges::find(selection.params, name, &ParamOverride::name);
    if (known == selection.params.end()) known = selection.params.insert(known, {name});
    for (const std::string value : values) add_absent(known->values, {value});
  }
} catch (const Json::exception& error) {
  throw Error("is not the JSON of `kerf tune`: {}", error.what());
}

}  // namespace kerf
