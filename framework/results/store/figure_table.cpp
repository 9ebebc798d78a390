#include "results/store/figure_table.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "results/store/reader.hpp"

namespace kerf {

void FigureTable::load(std::vector<ResultId> ids) {
  // Reading over a short gap costs less than a new search. Each scan is a transaction, and so must
  // be short enough not to hold up a writer.
  constexpr ResultId widest_gap = 3;
  constexpr ResultId longest_scan = 20'000;
  std::sort(ids.begin(), ids.end());
  by_id_.reserve(by_id_.size() + ids.size());
  for (std::size_t first = 0, end = 1; end <= ids.size(); ++end) {
    if (end < ids.size() && ids[end] - ids[end - 1] <= widest_gap &&
        ids[end] - ids[first] < longest_scan) {
      continue;
    }
    database_.read([&] { load_range(ids[first], ids[end - 1]); });
    first = end;
  }
}

const Figures& FigureTable::at(ResultId id) {
  auto found = by_id_.find(id);
  if (found == by_id_.end()) {
    database_.read([&] { load_range(id, id); });
    found = by_id_.find(id);
  }
  if (found == by_id_.end()) throw result_is_gone(database_, id);
  return *found->second;
}

void FigureTable::load_range(ResultId first, ResultId last) {
  Query rows = database_.query(
      "SELECT id, status = 'ok', clock, driver_id, time_ns, enqueue_ns FROM results "
      "WHERE id BETWEEN ? AND ? ORDER BY id",
      first, last);
  std::vector<Figures*> alike;
  Figures read;
  for (std::int64_t driver = 0;
       rows.next(read.id, read.ok, read.clock, driver, read.time_ns, read.enqueue_ns);) {
    read.driver_version = versions_[driver];
    if (!alike.empty() && alike.back()->clock != read.clock)
      load_launches(std::exchange(alike, {}));
    alike.push_back(&figures_.emplace_back(read));
    by_id_.emplace(read.id, alike.back());
  }
  if (!alike.empty()) load_launches(alike);
}

// With no join, which would cost a search for each result.
void FigureTable::load_launches(const std::vector<Figures*>& alike) {
  if (detail_ == Detail::medians) return;
  constexpr std::array by_clock{
      "SELECT result_id, device_ns, enqueue_ns FROM launches "
      "WHERE result_id BETWEEN ? AND ? ORDER BY 1, number",
      "SELECT result_id, span_ns, enqueue_ns FROM launches "
      "WHERE result_id BETWEEN ? AND ? ORDER BY 1, number",
      "SELECT result_id, wall_ns, enqueue_ns FROM launches "
      "WHERE result_id BETWEEN ? AND ? ORDER BY 1, number"};
  const Clock clock = is_device_time(alike.front()->clock) ? Clock::device : alike.front()->clock;
  Query rows = database_.query(by_clock.at(static_cast<std::size_t>(clock)), alike.front()->id,
                               alike.back()->id);
  ResultId owner = 0;
  std::optional<double> time;
  std::optional<double> enqueue;
  const auto next = [&] { return rows.next(owner, time, enqueue); };
  bool has_row = next();
  std::vector<double> times;  // these keep their room, and each copy takes only what it needs
  std::vector<double> enqueue_times;
  for (Figures* figures : alike) {
    times.clear();
    enqueue_times.clear();
    for (; has_row && owner <= figures->id; has_row = next()) {
      if (owner != figures->id || !figures->ok) continue;
      if (time) times.push_back(*time);
      if (enqueue) enqueue_times.push_back(*enqueue);
    }
    figures->times = times;
    figures->enqueue_times = enqueue_times;
  }
}

}  // namespace kerf
