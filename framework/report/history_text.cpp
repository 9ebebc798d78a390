// Series over time: a sparkline for each, and its changes beneath.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/order_statistics.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

std::string sparkline(const std::vector<SeriesPoint>& points) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t width = std::min<std::size_t>(points.size(), 40);
  std::vector<double> levels;
  for (std::size_t bar = 0; bar < width; ++bar) {
    std::vector<double> times;
    for (std::size_t at = bar * points.size() / width; at < (bar + 1) * points.size() / width;
         ++at) {
      times.push_back(points[at].time_ns);
    }
    levels.push_back(median(times));
  }
  // At least 10% from floor to ceiling, or a flat series would look as wild as any other.
  const double low = quantile(levels, 0);
  const double range = std::max(quantile(levels, 1) - low, 0.1 * low);
  std::string line;
  for (const double level : levels) {
    line += bars.at(range > 0 ? std::lround((level - low) / range * 7) : 0);
  }
  return line;
}

std::vector<std::string> events_of(const SeriesHistory& series) {
  std::vector<std::string> events;
  for (const SeriesChange& change : series.changes) {
    std::string event =
        fmt::format("step of {} at run {}", format_change(change.ratio), change.run);
    if (change.commit_before && change.commit_after) {
      event += change.commit_before == change.commit_after
                   ? ", on the same commit"
                   : fmt::format(", commits {}..{}", short_commit(change.commit_before),
                                 short_commit(change.commit_after));
    }
    if (!change.context.empty()) event += "; also changed: " + changes_text(change.context);
    events.push_back(event);
  }
  if (const auto& drift = series.drift) {
    events.push_back(fmt::format("drift of {} from run {} to run {}", format_change(drift->ratio),
                                 drift->first_run, drift->last_run));
  }
  for (const AcceptedChange& accepted : series.accepted) {
    events.push_back(fmt::format("accepted at run {}: {}", accepted.run, accepted.reason));
  }
  return events;
}

}  // namespace

std::string history_text(std::span<const SeriesHistory> histories) {
  if (histories.empty()) return "no history yet\n";
  std::map<std::string, std::vector<const SeriesHistory*>> devices;
  for (const SeriesHistory& series : histories) {
    devices[series.device_name + (series.testbed.empty() ? "" : ", testbed " + series.testbed)]
        .push_back(&series);
  }
  std::vector<std::string> sections;
  for (const auto& [title, members] : devices) {
    Table table({"case", ">runs", ">first", ">latest", "history"});
    std::string events;
    for (const SeriesHistory* series : members) {
      const auto& points = series->points;
      table.add({series->case_name, std::to_string(points.size()),
                 time_cell(points.front().time_ns), time_cell(points.back().time_ns),
                 sparkline(points)});
      for (const std::string& event : events_of(*series)) {
        events += printable(fmt::format("{}: {}", series->case_name, event)) + "\n";
      }
    }
    sections.push_back(fmt::format("{}\n{}{}{}", printable(title), table.text(),
                                   events.empty() ? "" : "\n", events));
  }
  return join(sections, "\n");
}

}  // namespace kerf
