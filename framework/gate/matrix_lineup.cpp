#include "gate/matrix_lineup.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/device_title.hpp"
#include "core/error.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "gate/judging.hpp"

namespace kerf {
namespace {

using Lineups = std::vector<Lineup>;

Lineups gather_lineups(Database& database, const MatrixSource& source, const Selection& which) {
  const Selector selector(which);
  const Renames renames = read_decisions(database).renames;
  std::map<std::pair<std::string, std::string>, Lineup> found;
  for (const Sighting& sighting : source.sightings) {
    const auto [entry, added] = found.try_emplace({sighting.device_name, sighting.driver_version});
    Lineup& lineup = entry->second;
    if (added) lineup = {read_result(database, sighting.result).device, sighting.first_run};
    const std::string name = current_name(sighting.case_name, renames);
    lineup.first_run = std::min(lineup.first_run, sighting.first_run);
    if (!selector.wants(Case{name})) continue;
    lineup.last_run = sighting.run;
    Candidates& candidates = lineup.cases[name];
    candidates.newest = &sighting;
    if (sighting.ok) candidates.ok_by_hash[sighting.source_hash] = &sighting;
  }
  Lineups lineups;
  for (auto& [key, lineup] : found) {
    if (!lineup.cases.empty() && selector.wants(lineup.device))
      lineups.push_back(std::move(lineup));
  }
  std::stable_sort(lineups.begin(), lineups.end(), [](const Lineup& left, const Lineup& right) {
    if (left.first_run != right.first_run) return left.first_run < right.first_run;
    if (left.device.id != right.device.id)
      return device_name(left.device.id) < device_name(right.device.id);
    return strverscmp(left.device.driver_version.c_str(), right.device.driver_version.c_str()) < 0;
  });
  return lineups;
}

// A case that a column's newest run asked for and lacks has been removed.
void drop_removed_cases(Database& database, const MatrixSource& source, Lineup& lineup) {
  const Run& newest = source.runs[lineup.last_run];
  if (!newest.complete) return;
  const Selector selector(newest.selection);
  const auto& sources = newest.selection.sources;
  std::erase_if(lineup.cases, [&](const auto& entry) {
    const Sighting& last = *entry.second.newest;
    if (last.run == lineup.last_run) return false;
    const Result result = read_result(database, last.result);
    return std::count(sources.begin(), sources.end(), result.source) > 0 &&
           should_have_run(selector, newest, source.runs[last.run], result);
  });
}

void drop_replaced_drivers(Lineups& lineups) {
  std::map<std::string, std::size_t> last_runs;
  for (const Lineup& lineup : lineups) {
    std::size_t& last = last_runs[device_name(lineup.device.id)];
    last = std::max(last, lineup.last_run);
  }
  std::erase_if(lineups, [&](const Lineup& lineup) {
    return lineup.last_run < last_runs.at(device_name(lineup.device.id));
  });
}

std::string lineup_titles(const Lineups& lineups, const std::vector<std::size_t>& which) {
  std::string titles;
  for (const std::size_t index : which) {
    const Device& device = lineups[index].device;
    titles += "\n" + device_title(device_name(device.id), device.driver_version);
  }
  return titles;
}

// A whole name wins over a part of one, or "Card [x]" could never be told from "Big Card [x]".
std::optional<std::size_t> find_reference(const Lineups& lineups, MatrixKind kind,
                                          const std::string& text) {
  std::vector<std::size_t> whole;
  std::vector<std::size_t> partial;
  for (std::size_t index = 0; index < lineups.size(); ++index) {
    const Device& device = lineups[index].device;
    const std::string& version = device.driver_version;
    const std::string name = device_name(device.id);
    if (text == name || text == version || text == device_title(name, version) ||
        (kind == MatrixKind::device && text == device.id.backend))
      whole.push_back(index);
    if (kind == MatrixKind::driver ? contains_ignoring_case(version, text) : matches(device, text))
      partial.push_back(index);
  }
  const auto& found = whole.empty() ? partial : whole;
  if (found.size() > 1) {
    throw Error("the reference '{}' fits several columns; give one of these in full:{}", text,
                lineup_titles(lineups, found));
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

// The one that gives the others the most ratios: a device whose timer is untrue would give none.
std::size_t fullest_lineup(const Lineups& lineups) {
  const auto timed = [](const Lineup& lineup) {
    return std::count_if(lineup.cases.begin(), lineup.cases.end(), [](const auto& entry) {
      return entry.second.newest->ok && entry.second.newest->clock != Clock::wall;
    });
  };
  return std::max_element(
             lineups.begin(), lineups.end(),
             [&](const Lineup& left, const Lineup& right) { return timed(left) < timed(right); }) -
         lineups.begin();
}

}  // namespace

std::vector<Run> current_runs(std::vector<Run> runs, const std::optional<std::string>& branch) {
  if (runs.empty()) return runs;
  const Run newest = runs.back();
  const auto main = main_branch(runs, branch);
  std::erase_if(runs, [&](const Run& run) {
    const bool alike = run.branch == newest.branch && run.in_history == newest.in_history;
    return run.id != newest.id && !is_history(run, main) && !(run.complete && alike);
  });
  return runs;
}

MatrixSource read_matrix_source(Database& database, std::vector<Run> runs, bool named) {
  std::vector<Sighting> sightings = read_sightings(database, runs);
  return {std::move(runs), named, std::move(sightings)};
}

std::vector<Lineups> choose_lineups(Database& database, const MatrixSource& source, MatrixKind kind,
                                    const Selection& which,
                                    const std::optional<std::string>& reference) {
  Lineups all = gather_lineups(database, source, which);
  if (kind == MatrixKind::device && !source.named) drop_replaced_drivers(all);
  std::string titles;
  std::map<std::string, Lineups> groups;
  for (Lineup& lineup : all) {
    if (!source.named) drop_removed_cases(database, source, lineup);
    const std::string name = device_name(lineup.device.id);
    titles += "\n" + device_title(name, lineup.device.driver_version);
    groups[kind == MatrixKind::driver ? name : ""].push_back(std::move(lineup));
  }

  std::vector<Lineups> matrices;
  bool fits = false;
  for (auto& [name, lineups] : groups) {
    const auto chosen = reference ? find_reference(lineups, kind, *reference) : std::nullopt;
    fits = fits || chosen;
    const bool keeps_first = kind == MatrixKind::driver ||
                             (source.named && lineups[0].first_run < lineups.back().first_run);
    const auto first =
        lineups.begin() +
        static_cast<std::ptrdiff_t>(chosen.value_or(keeps_first ? 0 : fullest_lineup(lineups)));
    std::rotate(lineups.begin(), first, first + 1);
    matrices.push_back(std::move(lineups));
  }
  if (reference && !fits && !matrices.empty()) {
    throw Error("no {} fits the reference '{}'; there are:{}", to_string(kind), *reference, titles);
  }
  return matrices;
}

}  // namespace kerf
