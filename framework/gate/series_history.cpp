#include "gate/series_history.hpp"

#include <algorithm>
#include <utility>

#include "analysis/steps.hpp"
#include "core/order_statistics.hpp"
#include "gate/judging.hpp"

namespace kerf {
namespace {

struct Stored {
  const Run* run;
  Result figures;
};

std::optional<std::size_t> rank_of(const Run& run, const CommitRanks& ranks) {
  if (!run.commit || run.commit->size() < 4) return std::nullopt;
  const auto found = ranks.lower_bound(*run.commit);  // it may be abbreviated
  if (found == ranks.end() || !found->first.starts_with(*run.commit)) return std::nullopt;
  return found->second;
}

void order_by_commit(std::vector<Stored>& nights, const CommitRanks& ranks) {
  const auto rank = [&](const Stored& night) { return rank_of(*night.run, ranks); };
  if (!std::all_of(nights.begin(), nights.end(),
                   [&](const Stored& night) { return rank(night).has_value(); }))
    return;
  std::stable_sort(nights.begin(), nights.end(), [&](const Stored& left, const Stored& right) {
    return rank(left) < rank(right);
  });
}

// Nights that can be held against each other: one clock, and one driver version in each run. Where
// a run has a device under two versions, each continues the strand that it is the counterpart of.
std::vector<std::vector<const Stored*>> strands_of(const std::vector<Stored>& nights) {
  std::vector<std::vector<const Stored*>> strands;
  std::map<const Run*, std::vector<const Result*>> rivals;
  for (const Stored& night : nights) rivals[night.run].push_back(&night.figures);
  for (const Stored& night : nights) {
    std::vector<const Result*> ends;
    for (const auto& strand : strands) {
      const Stored& end = *strand.back();
      if (end.figures.clock == night.figures.clock && end.run != night.run)
        ends.push_back(&end.figures);
    }
    const Result* end = counterpart(ends, night.figures, rivals[night.run]);
    const auto strand = std::find_if(strands.begin(), strands.end(), [&](const auto& each) {
      return &each.back()->figures == end;
    });
    (strand == strands.end() ? strands.emplace_back() : *strand).push_back(&night);
  }
  return strands;
}

void add_changes(Database& database, const std::vector<const Stored*>& strand,
                 SeriesHistory& history) {
  std::vector<std::vector<double>> launches;
  launches.reserve(strand.size());
  for (const Stored* night : strand) launches.push_back(launch_times(night->figures));
  const Changes changes = find_changes(launches);
  for (const Step& step : changes.steps) {
    const Stored& before = *strand.at(step.index - 1);
    const Stored& after = *strand.at(step.index);
    history.changes.push_back(
        {after.run->id, step.ratio, before.run->commit, after.run->commit,
         context_changes(*before.run, read_result(database, before.figures.id), *after.run,
                         read_result(database, after.figures.id))});
  }
  if (const auto& drift = changes.drift) {
    history.drift = {strand.at(drift->first)->run->id, strand.at(drift->last)->run->id,
                     drift->ratio};
  }
}

SeriesHistory describe(Database& database, const Archive& archive, const SeriesKey& key,
                       const std::vector<Stored>& nights) {
  SeriesHistory history{key.first, key.second, nights.front().run->testbed};
  for (const auto& [run, figures] : nights) {
    history.points.push_back(
        {run->id, run->started_at, run->commit, figures.clock, median(launch_times(figures))});
  }
  for (const auto& strand : strands_of(nights)) add_changes(database, strand, history);
  for (const Acceptance* acceptance : archive.acceptances(key, history.testbed)) {
    history.accepted.push_back({acceptance->run, acceptance->reason});
  }
  return history;
}

}  // namespace

std::vector<SeriesHistory> read_histories(Database& database, const Archive& archive,
                                          const Selection& which,
                                          const std::optional<std::string>& testbed,
                                          const CommitRanks& ranks) {
  const Selector selector(which);
  std::vector<SeriesHistory> histories;
  for (const auto& series : archive.series()) {
    if (!selector.wants(Case{series.first.first})) continue;
    std::map<std::string, std::vector<Stored>> testbeds;
    // A transaction for each series, so that a writer never waits long.
    database.read([&] {
      if (!selector.wants(read_result(database, series.second.back().result).device)) return;
      for (const Entry& entry : series.second) {
        const Run& run = archive.run(entry.run);
        if (!archive.is_history(run) || (testbed && run.testbed != *testbed)) continue;
        Result figures = read_figures(database, entry.result, false);
        if (!launch_times(figures).empty())
          testbeds[run.testbed].push_back({&run, std::move(figures)});
      }
    });
    for (auto& [name, nights] : testbeds) {
      order_by_commit(nights, ranks);
      histories.push_back(describe(database, archive, series.first, nights));
    }
  }
  return histories;
}

}  // namespace kerf
