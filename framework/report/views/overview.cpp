#include "report/views/overview.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "results/store/tunings.hpp"

namespace kerf {
namespace {

// Of the results that changed, and of the others. Each takes about five bytes of the page.
constexpr std::size_t samples_in_share = 200'000;
constexpr std::size_t most_samples_shown = 200;  // of a launch
constexpr std::size_t fewest_samples_shown = 5;

std::vector<double> at_even_ranks(std::vector<double> sorted, std::size_t count) {
  if (sorted.size() <= count) return sorted;
  std::vector<double> kept;
  for (std::size_t rank = 0; rank < count; ++rank)
    kept.push_back(sorted[rank * (sorted.size() - 1) / (count - 1)]);
  return kept;
}

void add_sampled(Database& database, const std::set<ResultId>& ids,
                 std::map<ResultId, SampledResult>& sampled) {
  for (const ResultId id : ids) {
    if (id == 0 || sampled.contains(id)) continue;
    SampledResult& result = sampled[id] = read_sampled(database, id);
    for (SampledLaunch& launch : result.launches) {
      const std::size_t share = samples_in_share / ids.size() / result.launches.size();
      launch.samples_ns =
          at_even_ranks(std::move(launch.samples_ns),
                        std::clamp(share, fewest_samples_shown, most_samples_shown));
    }
  }
}

}  // namespace

std::map<ResultId, SampledResult> sample_results(Database& database,
                                                 std::span<const Comparison> comparisons,
                                                 std::span<const SeriesHistory> histories) {
  std::set<ResultId> changed;
  std::set<ResultId> others;
  for (const Comparison& each : comparisons)
    (each.has_changed() || each.suspect ? changed : others).insert({each.result, each.base_result});
  for (const SeriesHistory& series : histories) {
    const auto& points = series.points;
    if (others.contains(points.back().result) || changed.contains(points.back().result)) continue;
    others.insert(points.back().result);
    if (points.size() > 1) others.insert(points[points.size() - 2].result);
  }
  std::map<ResultId, SampledResult> sampled;
  add_sampled(database, changed, sampled);
  add_sampled(database, others, sampled);
  return sampled;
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
