// ab and noise
#include <algorithm>
#include <map>
#include <tuple>

#include "base/order_statistics.hpp"
#include "report/text.hpp"
#include "session/ab_session.hpp"
#include "session/inputs.hpp"
#include "session/night.hpp"
#include "session/recorder.hpp"
#include "verdict/gate/warnings.hpp"

namespace kerf::session {
namespace {

NoiseReport tally(const std::vector<std::vector<Comparison>>& trials) {
  NoiseReport report{.trials = trials.size()};
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<const Comparison*>> cases;
  for (const auto& trial : trials) {
    if (std::ranges::any_of(trial, [](const Comparison& each) { return each.is_red(); })) {
      ++report.red_trials;
    }
    for (const Comparison& each : trial) {
      if (each.ratio) cases[{each.device_name, each.case_name, each.metric}].push_back(&each);
    }
  }
  for (const auto& [key, comparisons] : cases) {
    CaseNoise noise{std::get<1>(key), std::get<0>(key), std::get<2>(key)};
    std::vector<double> detectable;
    for (const Comparison* each : comparisons) {
      if (each->has_changed()) ++noise.false_alarms;
      if (each->detectable) detectable.push_back(*each->detectable);
    }
    if (!detectable.empty()) noise.detectable = median(detectable);
    report.cases.push_back(noise);
  }
  return report;
}

}  // namespace

Outcome ab(const Caller& caller, AbOptions options) {
  SideOptions& a = options.sides[0];
  SideOptions& b = options.sides[1];
  if (b.sources.empty() && !a.icd && !b.icd && a.variables == b.variables &&
      a.backends == b.backends) {
    throw Error(
        "the sides must differ: give two sources, or --icd-b, --backend-b or --env-b. `kerf noise` "
        "compares a build with itself");
  }
  a.sources = with_sources({a.sources}).sources;
  if (b.sources.empty()) b.sources = a.sources;
  Run run = labelled_run(options.store);
  run.kind = RunKind::ab;
  run.in_history = false;
  const AbSession session(caller, options.sides, options, run);

  Database database = open_database(caller, options.store.database, Access::create);
  Recorder recorder(caller, &database, run, options.concurrent);
  Outcome outcome = session.measure(recorder.observer(), read_decisions(database).renames);
  recorder.finish(outcome.run.spent);
  outcome.run = run;
  outcome.heading = run_title(run) + ": side b against side a\n";
  warn_of_verdicts(database, run, session.policy(), *outcome.comparisons, caller.observer);
  require_measurements(outcome, options.drivers);
  return outcome;
}

NoiseReport noise(const Caller& caller, const NoiseOptions& options) {
  const SideOptions side{with_sources(options.selection).sources};
  Run run;
  const AbSession session(caller, {side, side}, options, run);
  Recorder recorder(caller, nullptr, run, options.concurrent);
  std::vector<std::vector<Comparison>> trials;
  bool broken = any_fails_run(run.faults);
  while (trials.size() < options.trials) {
    caller.observer.note(fmt::format("trial {} of {}", trials.size() + 1, options.trials));
    Outcome outcome = session.measure(recorder.observer());
    refuse_if_all_skipped(*outcome.results, options.drivers.required);
    broken = broken || any_broken(*outcome.results);
    trials.push_back(std::move(*outcome.comparisons));
  }
  NoiseReport report = tally(trials);
  report.broken = broken;
  return report;
}

}  // namespace kerf::session
