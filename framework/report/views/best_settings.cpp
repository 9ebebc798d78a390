#include "report/views/best_settings.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/case.hpp"
#include "base/order_statistics.hpp"
#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

// By the test that two runs get, with no threshold.
bool is_clearly_faster(const Result& fast, const Result& slow) {
  MetricSeries series;
  for (const Result* each : {&fast, &slow})
    series.nights.push_back({0, median(launch_times(*each)), launch_times(*each)});
  return fast.clock == slow.clock && series.nights[0].value > 0 &&
         judge_nights({&series, 1}).front().finding.verdict == Verdict::regression;
}

BestSetting best_among(const std::string& problem, std::vector<const Result*> tried) {
  const auto time_of = [](const Result* result) { return median(launch_times(*result)); };
  std::ranges::stable_sort(tried, {}, time_of);
  BestSetting best{problem, tried[0], time_of(tried[0]), time_of(tried[1])};
  std::copy_if(tried.begin() + 1, tried.end(), std::back_inserter(best.rivals),
               [&](const Result* other) { return !is_clearly_faster(*best.fastest, *other); });
  return best;
}

std::vector<std::string> setting_names(const Result& result) {
  if (const auto names = result.context.find(tuning_key); names != result.context.end())
    return split(names->second, ' ');
  if (result.context.contains("grid")) return {};  // a suite that has none
  const std::vector<std::string> tagged = tagged_settings(result.definition);
  return tagged.empty() ? usual_settings() : tagged;
}

}  // namespace

std::vector<Param> setting_of(const Result& result) {
  std::vector<Param> setting;
  for (const std::string& name : setting_names(result)) {
    if (const Param* param = find_param(result.definition.params, name)) setting.push_back(*param);
  }
  return setting;
}

std::vector<BestSetting> best_settings(std::span<const Result> results) {
  std::vector<std::pair<std::string, std::vector<const Result*>>> groups;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> positions;
  for (const Result& result : results) {
    const std::vector<Param> setting = setting_of(result);
    if (setting.empty() || result.side != Side::only || launch_times(result).empty()) continue;
    std::vector<Param> rest = result.definition.params;
    std::erase_if(rest,
                  [&](const Param& param) { return find_param(setting, param.name) != nullptr; });
    const std::string problem = case_name(result.definition.family, rest);
    const auto [position, fresh] = positions.try_emplace(
        {problem, device_name(result.device.id), result.device.driver_version}, groups.size());
    if (fresh) groups.push_back({problem, {}});
    groups[position->second].second.push_back(&result);
  }
  std::vector<BestSetting> best;
  for (const auto& [problem, tried] : groups) {
    if (tried.size() > 1) best.push_back(best_among(problem, tried));
  }
  return best;
}

}  // namespace kerf
