#include "store/figure_table.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "core/error.hpp"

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
  if (found == by_id_.end()) throw Error("database {}: result {} is gone", database_.path(), id);
  return *found->second;
}

void FigureTable::load_range(ResultId first, ResultId last) {
  Query results = database_.query(
      "SELECT id, status = 'ok', clock, driver_id FROM results WHERE id BETWEEN ? AND ? ORDER BY "
      "id",
      first, last);
  Query launches = database_.query(
      "SELECT result_id, CASE clock WHEN 'device' THEN device_ns WHEN 'span' THEN span_ns "
      "ELSE launches.wall_ns END, launches.enqueue_ns FROM results JOIN launches ON result_id = id "
      "WHERE id BETWEEN ? AND ? AND status = 'ok' ORDER BY id, number",
      first, last);
  ResultId owner = 0;
  std::optional<double> time;
  std::optional<double> enqueue;
  const auto next_launch = [&] {
    return enqueue_ == Enqueue::wanted ? launches.next(owner, time, enqueue)
                                       : launches.next(owner, time);
  };
  bool has_launch = next_launch();
  Figures read;  // its vectors keep their room, and each copy takes only what it needs
  for (std::int64_t driver = 0; results.next(read.id, read.ok, read.clock, driver);) {
    read.driver_version = version_of(driver);
    read.times.clear();
    read.enqueue_times.clear();
    for (; has_launch && owner == read.id; has_launch = next_launch()) {
      if (time) read.times.push_back(*time);
      if (enqueue) read.enqueue_times.push_back(*enqueue);
    }
    by_id_.emplace(read.id, &figures_.emplace_back(read));
  }
}

std::string_view FigureTable::version_of(std::int64_t driver) {
  const auto [entry, added] = versions_.try_emplace(driver);
  if (added)
    database_.query("SELECT version FROM drivers WHERE id = ?", driver).next(entry->second);
  return entry->second;
}

}  // namespace kerf
