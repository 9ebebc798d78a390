#include "gate/run_reference.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace kerf {

const Run& find_run(const std::vector<Run>& runs, const std::string& reference) {
  if (runs.empty()) throw Error("there is no stored run to use; `kerf run` makes one");
  if (reference == "latest") return runs.back();
  if (reference.starts_with("latest~")) {
    const auto back = parse_number<std::size_t>(reference.substr(7));
    if (back && *back < runs.size()) return runs[runs.size() - 1 - *back];
    if (back)
      throw Error("there is no run {}, with only {}", reference, counted(runs.size(), "run"));
  }
  const auto id = parse_number<RunId>(reference);
  const std::initializer_list<std::function<bool(const Run&)>> ways{
      [&](const Run& run) { return run.id == id; },
      [&](const Run& run) { return run.label == reference; },
      [&](const Run& run) { return run.commit == reference || run.branch == reference; },
      [&](const Run& run) {
        return reference.size() >= 4 && run.commit && run.commit->starts_with(reference);
      }};
  for (const auto& is_meant : ways) {
    const auto found = std::find_if(runs.rbegin(), runs.rend(), is_meant);
    if (found != runs.rend()) return *found;
  }
  throw Error(
      "no run that this command can use has the id, label, commit or branch '{}'; see `kerf runs`",
      reference);
}

std::vector<Run> with_other_shards(const std::vector<Run>& runs, const Run& run) {
  std::map<int, const Run*> newest;
  for (const Run& each : runs) {
    const Shard& shard = each.selection.shard;
    if (each.key == run.key && shard.count == run.selection.shard.count)
      newest[shard.number] = &each;
  }
  newest[run.selection.shard.number] = &run;
  std::vector<Run> shards;
  shards.reserve(newest.size());
  for (const auto& entry : newest) shards.push_back(*entry.second);
  return shards;
}

std::vector<Run> comparable_runs(std::vector<Run> runs, const std::optional<std::string>& testbed) {
  const auto left_out = std::erase_if(runs, [&](const Run& run) {
    return run.kind == RunKind::ab || (testbed && run.testbed != *testbed);
  });
  if (runs.empty() && testbed)
    throw Error("no run has the testbed '{}'; see `kerf runs`", *testbed);
  if (runs.empty() && left_out > 0) {
    throw Error(
        "there is no stored run to use but those of `kerf ab`, which prints its own verdicts; "
        "`kerf run` makes one");
  }
  return runs;
}

}  // namespace kerf
