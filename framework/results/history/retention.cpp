#include "results/history/retention.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "base/comparison.hpp"
#include "results/history/pins.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

// What one run measured of one series.
struct SeriesRun {
  RunId run;
  std::vector<ResultId> results;
  bool ok = true;
  bool flagged = false;
  bool counter_flagged = false;

  bool is_baseline() const { return ok && !flagged; }
};

// Newest first, of one testbed, and either all history or none of it.
using SeriesRuns = std::vector<SeriesRun>;

// How many of them the gate may read: the newest, and a full baseline before the oldest such flag.
std::size_t runs_read_by_gate(const SeriesRuns& runs, bool SeriesRun::*flag) {
  const auto oldest =
      std::find_if(runs.rbegin(), runs.rend(), [&](const SeriesRun& each) { return each.*flag; });
  auto end = static_cast<std::size_t>(runs.rend() - oldest);
  for (std::size_t nights = 0; end < runs.size() && nights <= history_nights; ++end)
    nights += runs[end].is_baseline() ? 1 : 0;
  return end;
}

class Pruner {
 public:
  Pruner(Database& database, const HistoryIndex& index, const Retention& retention)
      : index_(index), retention_(retention), not_ok_(results_not_ok(database)) {
    // The index lacks those that are void, but they refer to their runs too.
    const Decisions decisions = read_decisions(database);
    for (const Acceptance& each : decisions.acceptances) needed_.insert(each.run);
    for (const Acceptance& each : decisions.undone) needed_.insert(each.run);
    for (const KeptResult& pin : needed_builds(database, index)) needed_.insert(pin.run);
    // The nights after a withdrawn run have taken over its pins, and only that run says so.
    std::set<RunId> pinning;
    for (const KeptResult& each : read_pin_candidates(database)) pinning.insert(each.run);
    for (const Run& run : index.runs()) {
      if (run.withdrawn && pinning.contains(run.id)) needed_.insert(run.id);
    }
    if (!index.runs().empty()) needed_.insert(index.runs().back().id);
  }

  void add(const SeriesKey& key, const std::vector<Entry>& entries) {
    std::map<std::pair<std::string, bool>, SeriesRuns> groups;
    for (const Entry& entry : entries) {
      const Run& run = index_.run(entry.run);
      SeriesRuns& runs = groups[{run.testbed, index_.is_history(run)}];
      if (runs.empty() || runs.back().run != run.id) runs.push_back({run.id});
      note_result(runs.back(), entry.result);
    }
    for (auto& [group, runs] : groups) {
      std::reverse(runs.begin(), runs.end());
      choose_spare_detail(runs);
      if (group.second) keep_baseline(key, group.first, runs);
    }
  }

  PrunePlan plan() const {
    PrunePlan plan;
    for (const Run& run : index_.runs()) {
      const bool old = run.started_at < retention_.runs_from;
      if (old && !needed_.contains(run.id)) {
        plan.removal.runs.push_back(run.id);
        continue;
      }
      plan.needed_runs += old ? 1 : 0;
      const auto found = spare_.find(run.id);
      if (found == spare_.end()) continue;
      for (const auto list : {&Removal::samples_of, &Removal::metrics_of}) {
        const auto& more = found->second.*list;
        (plan.removal.*list).insert((plan.removal.*list).end(), more.begin(), more.end());
      }
    }
    return plan;
  }

 private:
  void note_result(SeriesRun& each, ResultId result) const {
    each.results.push_back(result);
    each.ok = each.ok && !not_ok_.contains(result);
    const Flags& flags = index_.decisions().flags;
    for (auto flag = flags.lower_bound({result, ""});
         flag != flags.end() && flag->first.first == result; ++flag) {
      const std::string& metric = flag->first.second;
      each.flagged = true;
      each.counter_flagged |= metric != time_metric && metric != enqueue_metric;
    }
  }

  // The last good night keeps its samples however old, as a standing regression is shown beside
  // it.
  void choose_spare_detail(const SeriesRuns& runs) {
    const auto base = std::ranges::find_if(runs, std::mem_fn(&SeriesRun::is_baseline));
    const std::size_t with_metrics = runs_read_by_gate(runs, &SeriesRun::counter_flagged);
    for (std::size_t age = retention_.runs_with_samples; age < runs.size(); ++age) {
      if (base != runs.end() && base->run == runs[age].run) continue;
      Removal& spare = spare_[runs[age].run];
      for (const ResultId result : runs[age].results) {
        spare.samples_of.push_back(result);
        if (age >= with_metrics) spare.metrics_of.push_back(result);
      }
    }
  }

  void keep_baseline(const SeriesKey& key, const std::string& testbed, const SeriesRuns& runs) {
    const Acceptance* accepted = index_.last_restart(key, testbed);
    const std::size_t restart = accepted != nullptr ? index_.position(accepted->run) : 0;
    const std::size_t end = runs_read_by_gate(runs, &SeriesRun::flagged);
    for (std::size_t age = 0; age < end && index_.position(runs[age].run) >= restart; ++age)
      needed_.insert(runs[age].run);
  }

  const HistoryIndex& index_;
  const Retention& retention_;
  std::set<ResultId> not_ok_;
  std::set<RunId> needed_;
  std::map<RunId, Removal> spare_;
};

}  // namespace

std::vector<KeptResult> needed_builds(Database& database, const HistoryIndex& index) {
  std::set<std::optional<std::string>> branches{index.branch()};
  std::set<RunId> pinning;
  for (const KeptResult& each : read_pin_candidates(database)) {
    if (each.pin != PinMove::none) pinning.insert(each.run);
  }
  for (const Run& run : index.runs()) {
    if (pinning.contains(run.id)) branches.insert(branch_of(run));
  }
  std::vector<KeptResult> needed;
  for (const auto& branch : branches) {
    const HistoryIndex its_index(database, {.main_branch = branch, .renames = index.renames()});
    const Pins pins(database, its_index);
    for (const KeptResult* pin : pins.needed()) needed.push_back(*pin);
  }
  return needed;
}

PrunePlan plan_pruning(Database& database, const HistoryIndex& index, const Retention& retention) {
  Pruner pruner(database, index, retention);
  for (const auto& series : index.series())
    pruner.add(series.first, index.entries(database, series.first));
  PrunePlan plan = pruner.plan();
  plan.samples = narrow_down(database, plan.removal);
  return plan;
}

}  // namespace kerf
