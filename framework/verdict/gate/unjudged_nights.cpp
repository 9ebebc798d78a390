#include "verdict/gate/unjudged_nights.hpp"

#include <algorithm>
#include <cstddef>

#include "base/order_statistics.hpp"
#include "results/store/reader.hpp"
#include "verdict/statistics/excursions.hpp"

namespace kerf {
namespace {

// Each costs a judgement of a whole run, and a series that keeps jumping would name many.
constexpr std::size_t most_rises = 3 * longest_streak;

bool is_accepted(const HistoryIndex& index, const SeriesKey& key, const Run& run) {
  return std::ranges::any_of(index.acceptances(key, run.testbed), [&](const Acceptance* each) {
    return index.position(each->run) >= index.position(run.id);
  });
}

}  // namespace

std::vector<RunId> rises_in(std::span<const Night> history, double tonight, double threshold) {
  std::vector<double> levels;
  levels.reserve(history.size());
  for (const Night& night : history) levels.push_back(median(night.launches));
  std::vector<double> lowest_since(levels.size() + 1, tonight);
  for (std::size_t at = levels.size(); at > 0; --at)
    lowest_since[at - 1] = std::min(lowest_since[at], levels[at - 1]);

  std::vector<RunId> rises;
  std::vector<double> ordinary;
  for (std::size_t at = 0; at < levels.size() && rises.size() < most_rises; ++at) {
    const double shared = std::min(levels[at], tonight);
    if (at > 0 && shared > (1 + threshold) * levels[at - 1]) {
      const auto recent = std::span(ordinary).last(std::min(ordinary.size(), history_nights));
      const double usual = quantile({recent.begin(), recent.end()}, 0.9);
      const bool is_gross = shared > gross_slowdown * usual;
      if (is_gross || lowest_since[at] > (1 + threshold) * std::max(usual, levels[at - 1])) {
        // A first slow night may need the next ones to confirm it.
        for (std::size_t night = at; night < std::min(at + longest_streak, levels.size()); ++night)
          rises.push_back(history[night].run);
      }
      // The rest of a gross spell must not make the next one look ordinary.
      while (is_gross && at + 1 < levels.size() && levels[at + 1] > gross_slowdown * usual) ++at;
      if (is_gross) continue;
    }
    ordinary.push_back(levels[at]);
  }
  return rises;
}

Flags judge_doubts(Database& database, HistoryIndex& index, const Doubts& doubts,
                   const JudgeRun& judge) {
  Flags found;
  for (const Run& run : index.runs()) {
    const auto doubted = doubts.find(run.id);
    if (doubted == doubts.end()) continue;
    std::set<SeriesKey> open = doubted->second;
    std::erase_if(open, [&](const SeriesKey& key) { return is_accepted(index, key, run); });
    if (open.empty()) continue;
    for (const auto& flag : judge(index, run)) {
      const SeriesKey key =
          series_key(read_result(database, flag.first.first), index.decisions().renames);
      if (!open.contains(key)) continue;
      index.add_flag(key, flag);
      found.insert(flag);
    }
  }
  return found;
}

}  // namespace kerf
