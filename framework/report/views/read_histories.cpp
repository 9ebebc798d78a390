#include "report/views/read_histories.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/context.hpp"
#include "base/order_statistics.hpp"
#include "results/history/counterpart.hpp"
#include "results/store/figure_table.hpp"
#include "verdict/statistics/noise_bands.hpp"
#include "verdict/statistics/steps.hpp"

namespace kerf {
namespace {

struct Stored {
  const Run* run;
  const Figures* figures;
};

std::optional<std::size_t> rank_of(const Run& run, const CommitRanks& ranks) {
  if (!run.commit || run.commit->size() < 4) return std::nullopt;
  const auto found = ranks.lower_bound(*run.commit);  // it may be abbreviated
  if (found == ranks.end() || !found->first.starts_with(*run.commit)) return std::nullopt;
  return found->second;
}

using RunRanks = std::unordered_map<RunId, std::size_t>;

void order_by_commit(std::vector<Stored>& nights, const RunRanks& ranks) {
  if (!std::ranges::all_of(nights,
                           [&](const Stored& night) { return ranks.contains(night.run->id); }))
    return;
  std::ranges::stable_sort(nights, {},
                           [&](const Stored& night) { return ranks.at(night.run->id); });
}

// Where a run has a device under two versions, each continues the line that it is the counterpart
// of. The nights of one run are neighbours.
std::vector<PlotLine> lines_of(const std::vector<Stored>& nights) {
  std::vector<PlotLine> lines;
  std::vector<const Figures*> rivals;
  std::vector<const Figures*> ends;
  for (std::size_t at = 0; at < nights.size(); ++at) {
    const Stored& night = nights[at];
    if (at == 0 || nights[at - 1].run != night.run) {
      rivals.clear();
      for (std::size_t next = at; next < nights.size() && nights[next].run == night.run; ++next)
        rivals.push_back(nights[next].figures);
    }
    ends.clear();
    for (const PlotLine& line : lines) {
      const Stored& end = nights[line.points.back()];
      if (end.figures->clock == night.figures->clock && end.run != night.run)
        ends.push_back(end.figures);
    }
    const Figures* end = counterpart(ends, *night.figures, rivals);
    const auto found = std::ranges::find_if(
        lines, [&](const PlotLine& each) { return nights[each.points.back()].figures == end; });
    PlotLine& line = found == lines.end() ? lines.emplace_back() : *found;
    if (end == nullptr || end->driver_version != night.figures->driver_version)
      line.drivers.push_back({line.points.size(), std::string(night.figures->driver_version)});
    line.points.push_back(at);
  }
  return lines;
}

void add_changes(Database& database, const std::vector<Stored>& nights, PlotLine& line,
                 SeriesHistory& history) {
  std::vector<std::vector<double>> launches;
  std::vector<double> medians;
  for (const std::size_t point : line.points) {
    launches.push_back(nights[point].figures->times);
    medians.push_back(history.points[point].time_ns);
  }
  const auto night = [&](std::size_t index) { return nights[line.points.at(index)]; };
  const Changes changes = find_changes(launches);
  for (const Step& step : changes.steps) {
    const Stored before = night(step.index - 1);
    const Stored after = night(step.index);
    history.changes.push_back(
        {after.run->id, step.ratio, before.run->commit, after.run->commit,
         context_changes(*before.run, read_result(database, before.figures->id), *after.run,
                         read_result(database, after.figures->id))});
  }
  if (const auto& drift = changes.drift)
    history.drift = {night(drift->first).run->id, night(drift->last).run->id, drift->ratio};
  line.bands = noise_bands(medians, changes);
}

SeriesHistory describe(Database& database, const HistoryIndex& index, const SeriesKey& key,
                       const std::vector<Stored>& nights) {
  SeriesHistory history{key.first, key.second, nights.front().run->testbed};
  history.points.reserve(nights.size());
  for (const auto& [run, figures] : nights) {
    history.points.push_back({run->id, run->started_at, run->commit, figures->clock,
                              median(figures->times), figures->id});
  }
  history.lines = lines_of(nights);
  for (PlotLine& line : history.lines) add_changes(database, nights, line, history);
  for (const Acceptance* acceptance : index.acceptances(key, history.testbed)) {
    history.accepted.push_back({acceptance->run, acceptance->reason});
  }
  return history;
}

}  // namespace

std::vector<SeriesHistory> read_histories(Database& database, const HistoryIndex& index,
                                          const Selection& which,
                                          const std::optional<std::string>& testbed,
                                          const CommitRanks& ranks) {
  RunRanks run_ranks;
  for (const Run& run : index.runs()) {
    if (const auto rank = rank_of(run, ranks)) run_ranks.emplace(run.id, *rank);
  }
  const Selector selector(which);
  std::map<SeriesKey, std::vector<Entry>> wanted;
  std::vector<ResultId> results;
  for (const auto& series : index.series()) {
    const SeriesKey& key = series.first;
    if (!selector.wants(Case{key.first})) continue;
    const std::vector<Entry> entries = index.entries(database, key);
    if (entries.empty() || !selector.wants(read_result(database, entries.back().result).device))
      continue;
    std::vector<Entry>& kept = wanted[key];
    for (const Entry& entry : entries) {
      const Run& run = index.run(entry.run);
      if (!index.is_charted(run) || (testbed && run.testbed != *testbed)) continue;
      kept.push_back(entry);
      results.push_back(entry.result);
    }
  }
  FigureTable table(database, FigureTable::Detail::launches);
  table.load(std::move(results));

  std::vector<SeriesHistory> histories;
  for (const auto& [key, entries] : wanted) {
    std::map<std::string, std::vector<Stored>> testbeds;
    std::map<std::string, std::vector<Stored>> untimed;
    for (const Entry& entry : entries) {
      const Stored night{&index.run(entry.run), &table.at(entry.result)};
      (night.figures->times.empty() ? untimed : testbeds)[night.run->testbed].push_back(night);
    }
    for (auto& [name, nights] : testbeds) {
      order_by_commit(nights, run_ranks);
      SeriesHistory& made = histories.emplace_back(describe(database, index, key, nights));
      for (const auto& [run, figures] : untimed[name]) {
        const Status status = status_of_result(database, figures->id);
        if (is_broken(status)) made.broken.push_back({run->id, status});
      }
    }
  }
  return histories;
}

}  // namespace kerf
