#include "report/views/matrix_columns.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/context.hpp"
#include "base/device.hpp"
#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "results/store/reader.hpp"
#include "verdict/gate/expected_cases.hpp"

namespace kerf {
namespace {

Columns gather_columns(Database& database, const MatrixSource& source,
                       const MatrixRequest& request) {
  const Selector selector(request.which);
  const Renames& renames = source.renames;
  std::map<std::pair<std::string, std::string>, ColumnResults> found;
  for (const LatestResult& latest : source.latest_results) {
    // A driver that was only tried must not pass for the one that a device has now.
    if (!source.named && request.kind == MatrixKind::device &&
        value_in(source.runs[latest.run].context, sides_key) == of_drivers)
      continue;
    const auto [entry, added] = found.try_emplace({latest.device_name, latest.driver_version});
    ColumnResults& column = entry->second;
    if (added) column = {read_result(database, latest.result).device, latest.first_run};
    column.device.driver_version = latest.driver_version;
    const std::string name = current_name(latest.case_name, renames);
    column.first_run = std::min(column.first_run, latest.first_run);
    if (!selector.wants(Case{name})) continue;
    column.last_run = latest.run;
    Candidates& candidates = column.cases[name];
    candidates.newest = &latest;
    if (latest.ok) candidates.ok_by_hash[latest.source_hash] = &latest;
  }
  Columns columns;
  for (auto& [key, column] : found) {
    if (!column.cases.empty() && selector.wants(column.device))
      columns.push_back(std::move(column));
  }
  std::ranges::stable_sort(columns, [](const ColumnResults& left, const ColumnResults& right) {
    if (left.first_run != right.first_run) return left.first_run < right.first_run;
    if (left.device.id != right.device.id)
      return device_name(left.device.id) < device_name(right.device.id);
    return strverscmp(left.device.driver_version.c_str(), right.device.driver_version.c_str()) < 0;
  });
  return columns;
}

// A case that a column's newest run asked for and lacks has been removed.
void drop_removed_cases(Database& database, const MatrixSource& source, ColumnResults& column) {
  const Run& newest = source.runs[column.last_run];
  if (!newest.complete) return;
  const Selector selector(newest.selection);
  const auto& sources = newest.selection.sources;
  std::erase_if(column.cases, [&](const auto& entry) {
    const LatestResult& last = *entry.second.newest;
    if (last.run == column.last_run) return false;
    const Result result = read_result(database, last.result);
    return std::count(sources.begin(), sources.end(), result.source) > 0 &&
           should_have_run(selector, newest, source.runs[last.run], result);
  });
}

void drop_replaced_drivers(Columns& columns) {
  std::map<std::string, std::size_t> last_runs;
  for (const ColumnResults& column : columns) {
    std::size_t& last = last_runs[device_name(column.device.id)];
    last = std::max(last, column.last_run);
  }
  std::erase_if(columns, [&](const ColumnResults& column) {
    return column.last_run < last_runs.at(device_name(column.device.id));
  });
}

std::string title_of(const ColumnResults& column) {
  return device_title(device_name(column.device.id), column.device.driver_version);
}

// A whole name wins over a part of one, or "Card [x]" could never be told from "Big Card [x]".
std::optional<std::size_t> find_reference(const Columns& columns, MatrixKind kind,
                                          const std::string& text) {
  std::vector<std::size_t> whole;
  std::vector<std::size_t> partial;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Device& device = columns[index].device;
    const std::string& version = device.driver_version;
    const std::string name = device_name(device.id);
    if (text == name || text == version || text == title_of(columns[index]) ||
        (kind == MatrixKind::device && text == device.id.backend))
      whole.push_back(index);
    if (kind == MatrixKind::driver ? contains_ignoring_case(version, text) : matches(device, text))
      partial.push_back(index);
  }
  const auto& found = whole.empty() ? partial : whole;
  if (found.size() > 1) {
    std::string titles;
    for (const std::size_t index : found) titles += "\n" + title_of(columns[index]);
    throw Error("the reference '{}' fits several columns; give one of these in full:{}", text,
                titles);
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

// The one that gives the others the most ratios: a device whose timer is untrue would give none.
std::size_t fullest_column(const Columns& columns) {
  const auto timed = [](const ColumnResults& column) {
    return std::ranges::count_if(column.cases, [](const auto& entry) {
      return entry.second.newest->ok && entry.second.newest->clock != Clock::wall;
    });
  };
  return std::ranges::max_element(columns, {}, timed) - columns.begin();
}

}  // namespace

std::vector<Columns> choose_columns(Database& database, const MatrixSource& source,
                                    const MatrixRequest& request) {
  const auto& [kind, which, reference] = request;
  Columns all = gather_columns(database, source, request);
  if (kind == MatrixKind::device && !source.named) drop_replaced_drivers(all);
  std::string titles;
  std::map<std::string, Columns> groups;
  for (ColumnResults& column : all) {
    if (!source.named) drop_removed_cases(database, source, column);
    const std::string name = device_name(column.device.id);
    titles += "\n" + title_of(column);
    groups[kind == MatrixKind::driver ? name : ""].push_back(std::move(column));
  }

  std::vector<Columns> matrices;
  bool fits = false;
  for (auto& [name, columns] : groups) {
    const auto chosen = reference ? find_reference(columns, kind, *reference) : std::nullopt;
    fits = fits || chosen;
    const bool keeps_first = kind == MatrixKind::driver ||
                             (source.named && columns[0].first_run < columns.back().first_run);
    const auto first =
        columns.begin() +
        static_cast<std::ptrdiff_t>(chosen.value_or(keeps_first ? 0 : fullest_column(columns)));
    std::rotate(columns.begin(), first, first + 1);
    matrices.push_back(std::move(columns));
  }
  if (reference && !fits && !matrices.empty()) {
    throw Error("no {} fits the reference '{}'; there are:{}", to_string(kind), *reference, titles);
  }
  return matrices;
}

}  // namespace kerf
