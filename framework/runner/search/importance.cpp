#include "runner/search/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runner/search/model.hpp"

namespace kerf::search {

std::vector<double> importance(const std::vector<Axis>& axes, std::span<const Trial> trials) {
  constexpr std::size_t fewest_trials = 8;
  std::vector<Setting> settings;
  std::vector<double> figures;
  // The earliest trials are the most evenly spread.
  for (const Trial& trial : trials) {
    if (!trial.cost || *trial.cost <= 0 || settings.size() == most_modelled) continue;
    settings.push_back(trial.setting);
    figures.push_back(std::log(*trial.cost));
  }
  if (figures.size() < fewest_trials) return {};
  const double range = std::ranges::max(figures) - std::ranges::min(figures);
  if (range == 0) return {};
  for (double& figure : figures) figure *= 4 / range;
  Model model(axes);
  model.fit(settings, figures, 30);

  const std::vector<double> before = model.means(settings);
  Random random(1);
  std::vector<double> shares(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    for (int repeat = 0; repeat < 4; ++repeat) {
      std::vector<Setting> changed = settings;
      for (Setting& setting : changed) setting[axis] = below(axes[axis].values.size(), random);
      const std::vector<double> after = model.means(changed);
      for (std::size_t at = 0; at < after.size(); ++at)
        shares[axis] += (after[at] - before[at]) * (after[at] - before[at]);
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) return {};
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace kerf::search
