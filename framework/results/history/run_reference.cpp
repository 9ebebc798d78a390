#include "results/history/run_reference.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "results/history/attempts.hpp"

namespace kerf {
namespace {

const Run& run_before_latest(const std::vector<Run>& runs, std::size_t back) {
  std::set<RunId> nights;
  for (std::size_t left = runs.size(); left > 0; --left) {
    const Run& run = standing_for(runs, runs[left - 1]);
    if (!run.withdrawn && nights.insert(run.id).second && nights.size() - 1 == back) return run;
  }
  if (nights.empty()) throw Error("every stored run is withdrawn; `kerf run` makes another");
  throw Error("there is no run latest~{}, with only {}", back, counted(nights.size(), "run"));
}

}  // namespace

const Run& find_run(const std::vector<Run>& runs, const std::string& reference) {
  if (runs.empty()) throw Error("there is no stored run to use; `kerf run` makes one");
  if (reference == "latest") return run_before_latest(runs, 0);
  if (reference.starts_with("latest~")) {
    const auto back = parse_number<std::size_t>(reference.substr(7));
    if (back) return run_before_latest(runs, *back);
  }
  const auto id = parse_number<RunId>(reference);
  const std::initializer_list<std::function<bool(const Run&)>> ways{
      [&](const Run& run) { return run.id == id; },
      [&](const Run& run) { return id && std::ranges::count(run.shard_ids, *id) > 0; },
      [&](const Run& run) {
        return run.label == reference || std::ranges::count(run.shard_labels, reference) > 0;
      },
      [&](const Run& run) { return run.commit == reference || run.branch == reference; },
      [&](const Run& run) {
        return reference.size() >= 4 && run.commit && run.commit->starts_with(reference);
      }};
  for (const auto& is_meant : ways) {
    auto found = std::find_if(runs.rbegin(), runs.rend(),
                              [&](const Run& run) { return !run.withdrawn && is_meant(run); });
    if (found == runs.rend()) found = std::find_if(runs.rbegin(), runs.rend(), is_meant);
    if (found != runs.rend()) return found->id == id ? *found : standing_for(runs, *found);
  }
  throw Error(
      "no run that this command can use has the id, label, commit or branch '{}'; see `kerf runs`",
      reference);
}

const Run* find_ab_run(const std::vector<Run>& runs, const std::optional<std::string>& reference) {
  const auto is_ab = [](const Run& run) { return run.kind == RunKind::ab; };
  if (!runs.empty() && std::ranges::all_of(runs, is_ab))
    return &find_run(runs, reference.value_or("latest"));
  const auto found = std::find_if(runs.rbegin(), runs.rend(), [&](const Run& run) {
    return reference && (std::to_string(run.id) == reference || run.label == reference);
  });
  return found != runs.rend() && is_ab(*found) ? &*found : nullptr;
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
