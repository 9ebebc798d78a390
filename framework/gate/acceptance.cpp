#include "gate/acceptance.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "gate/nightly_gate.hpp"

namespace kerf {
namespace {

std::set<SeriesKey> series_in_trouble(Database& database, const Archive& archive, const Run& run,
                                      const Policy& policy) {
  std::set<SeriesKey> keys;
  for (const Comparison& each : judge_against_history(database, archive, run, policy).comparisons) {
    // A flag counts too: it may have been raised under a stricter threshold than today's.
    if (each.verdict == Verdict::regression || each.verdict == Verdict::missing ||
        archive.decisions().flags.contains({each.result, each.metric})) {
      keys.emplace(current_name(each.case_name, archive.decisions().renames), each.device_name);
    }
  }
  return keys;
}

}  // namespace

std::vector<SeriesKey> accept_changes(Database& database, const Archive& archive, const Run& run,
                                      const Selection& which, const Policy& policy,
                                      const Remark& remark) {
  const Selector selector(which);
  std::set<SeriesKey> troubled;
  if (which.filter.empty()) troubled = series_in_trouble(database, archive, run, policy);
  std::vector<SeriesKey> accepted;
  database.write([&] {
    for (const auto& [key, entries] : archive.series()) {
      if (which.filter.empty() ? !troubled.contains(key) : !selector.wants(Case{key.first}))
        continue;
      const auto in_testbed = [&](const Entry& entry) {
        const Run& owner = archive.run(entry.run);
        return owner.kind != RunKind::ab && owner.testbed == run.testbed;
      };
      const auto last = std::find_if(entries.rbegin(), entries.rend(), in_testbed);
      if (last == entries.rend() || !selector.wants(read_result(database, last->result).device))
        continue;
      std::vector<ResultId> settled;
      for (const Entry& entry : entries) {
        if (in_testbed(entry)) settled.push_back(entry.result);
      }
      store_acceptance(database, {key.first, key.second, run.id, remark.reason, remark.made_at},
                       settled);
      accepted.push_back(key);
    }
  });
  if (accepted.empty() && which.filter.empty()) {
    throw Error(
        "run {} has no regression or missing case to accept; to start a baseline afresh "
        "anyway, give a pattern of case names",
        run.id);
  }
  if (accepted.empty())
    throw Error("no stored case on the chosen devices matches '{}'", which.filter);
  return accepted;
}

std::vector<std::pair<std::string, std::string>> accept_rename(Database& database,
                                                               const Archive& archive,
                                                               const std::string& from,
                                                               const std::string& to,
                                                               const Remark& remark) {
  if (to.empty() || from == to) throw Error("--rename needs a new name that differs from the old");
  std::set<std::string> names;
  for (const auto& series : archive.series()) {
    const std::string& name = series.first.first;
    const bool is_new_already = to.starts_with(from + "/") && (name + "/").starts_with(to + "/");
    if ((name + "/").starts_with(from + "/") && !is_new_already) names.insert(name);
  }
  if (names.contains(from)) names = {from};
  if (names.empty()) throw Error("no stored case is named '{0}' or '{0}/...'", from);
  std::vector<std::pair<std::string, std::string>> renamed;
  database.write([&] {
    for (const std::string& name : names) {
      renamed.emplace_back(name, to + name.substr(from.size()));
      store_rename(database, name, renamed.back().second, remark.reason, remark.made_at);
    }
  });
  return renamed;
}

}  // namespace kerf
