// kerf noise
#include <algorithm>
#include <map>
#include <tuple>

#include "console.hpp"
#include "core/order_statistics.hpp"
#include "match.hpp"
#include "recorder.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "subcommands.hpp"
#include "survey.hpp"

namespace kerf {
namespace {

NoiseReport tally(const std::vector<std::vector<Comparison>>& trials) {
  NoiseReport report{.trials = trials.size()};
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<const Comparison*>> cases;
  for (const auto& trial : trials) {
    if (std::any_of(trial.begin(), trial.end(),
                    [](const Comparison& each) { return each.is_red(); })) {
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

class Noise final : public Subcommand {
  void declare(CommandLine& line) override {
    declare_sources(line, side_selection_);
    format_.declare(line);
    line.option("--trials", "N",
                "How many comparisons to make, each as `kerf ab` would (default: 5)",
                [this](const std::string& text) { trials_ = parse_count(text, 10'000); });
    options_.declare(line, run_.selection);
  }

  ExitStatus execute() override {
    SideOptions side{side_selection_.sources};
    if (side.sources.empty()) side.sources.emplace_back(built_in_source);
    const Match match({side, side}, options_, run_);
    Recorder recorder(nullptr, run_, options_.measuring.concurrent);
    std::vector<std::vector<Comparison>> trials;
    bool broken = any_fails_run(run_.faults);
    while (trials.size() < trials_) {
      recorder.pause();
      note(fmt::format("trial {} of {}", trials.size() + 1, trials_));
      MatchOutcome outcome = match.play(recorder.observer());
      refuse_if_all_skipped(outcome.results, options_.drivers.required);
      broken = broken || any_broken(outcome.results);
      trials.push_back(std::move(outcome.comparisons));
    }
    recorder.finish({});
    const NoiseReport report = tally(trials);
    print(format_.json ? noise_json(report) : noise_text(report));
    return broken ? ExitStatus::broken : ExitStatus::fine;
  }

  Selection side_selection_;
  std::size_t trials_ = 5;
  MatchOptions options_;
  FormatOption format_;
  Run run_;
};

}  // namespace

std::unique_ptr<Subcommand> make_noise() { return std::make_unique<Noise>(); }

}  // namespace kerf
