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
std::size_t reach(const SeriesRuns& visits, bool SeriesRun::*flag) {
  const auto oldest = std::find_if(visits.rbegin(), visits.rend(),
                                   [&](const SeriesRun& each) { return each.*flag; });
  auto end = static_cast<std::size_t>(visits.rend() - oldest);
  for (std::size_t nights = 0; end < visits.size() && nights <= history_nights; ++end)
    nights += visits[end].is_baseline() ? 1 : 0;
  return end;
}

class Pruner {
 public:
  Pruner(Database& database, const HistoryIndex& index, const Retention& retention)
      : index_(index), retention_(retention), not_ok_(results_not_ok(database)) {
    for (const Acceptance& each : index.decisions().acceptances) needed_.insert(each.run);
    const Pins pins(database, index);
    for (const KeptResult* pin : pins.needed()) {
      needed_.insert(pin->run);
      with_builds_.push_back(*pin);
    }
    if (!index.runs().empty()) needed_.insert(index.runs().back().id);
  }

  void add(const SeriesKey& key, const std::vector<Entry>& entries) {
    std::map<std::pair<std::string, bool>, SeriesRuns> lines;
    for (const Entry& entry : entries) {
      const Run& run = index_.run(entry.run);
      SeriesRuns& visits = lines[{run.testbed, index_.is_history(run)}];
      if (visits.empty() || visits.back().run != run.id) visits.push_back({run.id});
      note_result(visits.back(), entry.result);
    }
    for (auto& [line, visits] : lines) {
      std::reverse(visits.begin(), visits.end());
      thin_out(visits);
      if (line.second) hold_baseline(key, line.first, visits);
    }
  }

  PrunePlan plan() const {
    PrunePlan plan{.kept_with_builds = with_builds_};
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
  void note_result(SeriesRun& visit, ResultId result) const {
    visit.results.push_back(result);
    visit.ok = visit.ok && !not_ok_.contains(result);
    const Flags& flags = index_.decisions().flags;
    for (auto flag = flags.lower_bound({result, ""});
         flag != flags.end() && flag->first.first == result; ++flag) {
      const std::string& metric = flag->first.second;
      visit.flagged = true;
      visit.counter_flagged |= metric != time_metric && metric != enqueue_metric;
    }
  }

  // The last sound night keeps its samples however old, as a standing regression is shown beside
  // it.
  void thin_out(const SeriesRuns& visits) {
    const auto base = std::ranges::find_if(visits, std::mem_fn(&SeriesRun::is_baseline));
    const std::size_t with_metrics = reach(visits, &SeriesRun::counter_flagged);
    for (std::size_t age = retention_.runs_with_samples; age < visits.size(); ++age) {
      if (base != visits.end() && base->run == visits[age].run) continue;
      Removal& spare = spare_[visits[age].run];
      for (const ResultId result : visits[age].results) {
        spare.samples_of.push_back(result);
        if (age >= with_metrics) spare.metrics_of.push_back(result);
      }
    }
  }

  void hold_baseline(const SeriesKey& key, const std::string& testbed, const SeriesRuns& visits) {
    std::size_t restart = 0;
    for (const Acceptance* each : index_.acceptances(key, testbed)) {
      if (each->restarts) restart = index_.position(each->run);
    }
    const std::size_t end = reach(visits, &SeriesRun::flagged);
    for (std::size_t age = 0; age < end && index_.position(visits[age].run) >= restart; ++age)
      needed_.insert(visits[age].run);
  }

  const HistoryIndex& index_;
  const Retention& retention_;
  std::set<ResultId> not_ok_;
  std::set<RunId> needed_;
  std::vector<KeptResult> with_builds_;
  std::map<RunId, Removal> spare_;
};

}  // namespace

PrunePlan plan_pruning(Database& database, const HistoryIndex& index, const Retention& retention) {
  Pruner pruner(database, index, retention);
  for (const auto& series : index.series()) {
    pruner.add(series.first, index.entries(database, series.first));
  }
  PrunePlan plan = pruner.plan();
  plan.samples = narrow_down(database, plan.removal);
  return plan;
}

}  // namespace kerf
