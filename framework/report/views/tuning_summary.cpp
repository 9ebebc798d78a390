#include "report/views/tuning_summary.hpp"

#include <algorithm>
#include <set>

#include "results/store/tunings.hpp"
#include "runner/search/model.hpp"

namespace kerf {

std::vector<std::pair<std::string, double>> axis_shares(const Tuning& tuning) {
  std::vector<search::Axis> axes;
  std::vector<search::Trial> trials;
  for (const Evaluation& each : tuning.evaluations) {
    axes.resize(each.setting.size());
    search::Setting setting;
    for (std::size_t at = 0; at < axes.size(); ++at) {
      axes[at].name = each.setting[at].name;
      std::vector<std::string>& values = axes[at].values;
      setting.push_back(std::ranges::find(values, each.setting[at].value) - values.begin());
      if (setting.back() == values.size()) values.push_back(each.setting[at].value);
    }
    trials.push_back({setting, each.time_ns});
  }
  std::vector<std::pair<std::string, double>> shares;
  for (const double share : search::importance(axes, trials))
    shares.emplace_back(axes[shares.size()].name, share);
  std::ranges::stable_sort(shares, std::greater(), [](const auto& each) { return each.second; });
  return shares;
}

std::vector<Tuning> latest_tunings(Database& database) {
  std::vector<Tuning> tunings = read_tunings(database);
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(
      tunings, [&](const Tuning& each) { return !seen.emplace(each.problem, each.device).second; });
  for (Tuning& each : tunings) read_evaluations(database, each);
  return tunings;
}

}  // namespace kerf
