// ab and noise
#include <algorithm>
#include <map>
#include <tuple>

#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "report/text.hpp"
#include "session/ab_session.hpp"
#include "session/inputs.hpp"
#include "session/night.hpp"
#include "session/recorder.hpp"
#include "verdict/gate/warnings.hpp"

namespace kerf::session {
namespace {

// Those of `kerf ab`, each with its sources.
std::vector<SideOptions> sides_in(const AbOptions& options) {
  auto [a, b] = options.sides;
  const std::vector<std::string>& icds = options.drivers.icds;
  const bool are_alike = b.sources.empty() && !a.icd && !b.icd && a.variables == b.variables &&
                         a.python == b.python && a.backends == b.backends;
  a.sources = with_sources({a.sources}).sources;
  if (b.sources.empty()) b.sources = a.sources;
  if (!are_alike) return {a, b};
  if (icds.size() < 2) {
    throw Error(
        "the sides must differ: give two sources, two or more --icd, or --backend-b, --env-b or "
        "--python-b. `kerf noise` compares a build with itself");
  }
  if (icds.size() > limits::sides)
    throw Error("{} drivers are above the limit of {}", icds.size(), limits::sides);
  std::vector<SideOptions> sides(icds.size(), a);
  for (std::size_t at = 0; at < icds.size(); ++at) sides[at].icd = icds[at];
  return sides;
}

NoiseReport tally_trials(const std::vector<std::vector<Comparison>>& trials) {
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

Outcome ab(const Caller& caller, const AbOptions& options) {
  const std::vector<SideOptions> sides = sides_in(options);
  const SideOptions& a = sides[0];
  const SideOptions& b = sides[1];
  const bool is_one_build =
      a.sources == b.sources && a.variables == b.variables && a.python == b.python;
  const bool is_of_drivers = is_one_build && (a.icd || b.icd) && a.backends == b.backends;
  Run run = labelled_run(options.store);
  run.kind = RunKind::ab;
  run.in_history = false;
  MeasuringOptions measuring = options;
  if (a.sources != b.sources && !options.selection.filter.empty()) {
    measuring.selection.filter = with_other_names(
        options.selection.filter, renames_for(caller, options.policy, options.store.database));
  }
  const AbSession session(caller, sides, measuring, run);
  if (is_of_drivers || (is_one_build && a.backends != b.backends))
    run.context[sides_key] = session.has_same_devices() ? of_drivers : of_devices;

  Database database = open_database(caller, options.store.database, Access::create);
  Recorder recorder(caller, &database, run, options.concurrent);
  Outcome outcome =
      is_of_drivers
          ? session.measure_drivers(recorder.observer(),
                                    Path(options.reproducers) / fmt::format("run-{}", run.id))
          : session.measure(recorder.observer(), read_renames(database, session.policy()));
  recorder.finish(outcome.run.spent);
  outcome.run = run;
  outcome.heading = ab_heading(run, outcome.qualification);
  warn_of_verdicts(database, run, session.policy(), *outcome.comparisons, caller.observer);
  require_measurements(outcome, options.drivers);
  return outcome;
}

NoiseReport noise(const Caller& caller, const NoiseOptions& options) {
  const SideOptions side{with_sources(options.selection).sources};
  Run run;
  const AbSession session(caller, std::array{side, side}, options, run);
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
  NoiseReport report = tally_trials(trials);
  report.broken = broken;
  return report;
}

}  // namespace kerf::session
