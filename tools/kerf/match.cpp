#include "match.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/paired.hpp"
#include "core/error.hpp"
#include "gate/paired_gate.hpp"
#include "runner/pairs.hpp"
#include "runner/rounds.hpp"
#include "suite_warnings.hpp"
#include "survey.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

// Keeps the targets that have an opponent: the same device, at best under the same driver. A lone
// device on each side faces the other, whatever the two are.
void pair_up_devices(std::vector<Target>& a, std::vector<Target>& b) {
  if (a.size() == 1 && b.size() == 1) return;
  std::vector<Target> paired_a;
  std::vector<Target> paired_b;
  for (const Target& target : b) {
    auto found = std::find_if(a.begin(), a.end(),
                              [&](const Target& each) { return each.device == target.device; });
    if (found == a.end()) {
      found = std::find_if(a.begin(), a.end(),
                           [&](const Target& each) { return each.device.id == target.device.id; });
    }
    if (found == a.end()) continue;
    paired_a.push_back(*found);
    paired_b.push_back(target);
    a.erase(found);
  }
  if (paired_a.empty()) {
    throw Error(
        "the two sides have no device in common; leave each side one, with --device, --backend-a "
        "and -b, or --icd-a and -b");
  }
  a = std::move(paired_a);
  b = std::move(paired_b);
}

// Beside devices, the host faces itself, even if only one side has executables: their cases are
// then new or missing.
void pair_up(std::vector<Target>& a, std::vector<Target>& b) {
  const bool on_a = a.back().is_host();
  const bool on_b = b.back().is_host();
  if (a.front().is_host() || b.front().is_host() || (!on_a && !on_b)) return pair_up_devices(a, b);
  const std::array hosts{(on_a ? a : b).back(), (on_b ? b : a).back()};
  if (on_a) a.pop_back();
  if (on_b) b.pop_back();
  pair_up_devices(a, b);
  a.push_back(hosts[0]);
  b.push_back(hosts[1]);
}

// One playing of a match. A duel with a null side is a case that only the other side has.
class Contest {
 public:
  Contest(std::array<std::vector<Job>, 2> jobs, const std::array<const Target*, 2>& first_targets,
          const Policy& policy)
      : jobs_(std::move(jobs)), policy_(policy) {
    std::map<std::pair<std::ptrdiff_t, std::string>, std::size_t> positions;
    for (const int side : {1, 0}) {
      for (Job& job : jobs_.at(side)) {
        job.result.side = side == 0 ? Side::a : Side::b;
        const auto [position, fresh] = positions.try_emplace(
            {job.target - first_targets.at(side), job.result.definition.name}, duels_.size());
        if (fresh) duels_.push_back({});
        (side == 0 ? duels_[position->second].a : duels_[position->second].b) = &job;
      }
    }
  }

  std::vector<Job*> only_on_side_b() const {
    std::vector<Job*> jobs;
    for (const Duel& duel : duels_) {
      if (duel.a == nullptr) jobs.push_back(duel.b);
    }
    return jobs;
  }

  std::vector<Duel*> live_duels(bool only_undecided) {
    std::vector<std::vector<Comparison>> judged;
    if (only_undecided) judged = judge();
    std::vector<Duel*> live;
    for (std::size_t index = 0; index < duels_.size(); ++index) {
      Duel& duel = duels_[index];
      if (duel.a == nullptr || duel.b == nullptr || !duel.is_live()) continue;
      if (!only_undecided || is_open(judged[index])) live.push_back(&duel);
    }
    return live;
  }

  MatchOutcome outcome() const {
    MatchOutcome outcome;
    for (const auto& each : judge())
      outcome.comparisons.insert(outcome.comparisons.end(), each.begin(), each.end());
    for (const Duel& duel : duels_) {
      if (duel.b == nullptr) continue;  // never measured
      if (duel.a != nullptr) outcome.results.push_back(duel.a->result);
      outcome.results.push_back(duel.b->result);
    }
    return outcome;
  }

 private:
  std::vector<std::vector<Comparison>> judge() const {
    std::vector<Sides> cases;
    cases.reserve(duels_.size());
    for (const Duel& duel : duels_) {
      cases.push_back({duel.a != nullptr ? &duel.a->result : nullptr,
                       duel.b != nullptr ? &duel.b->result : nullptr, duel.ratios});
    }
    return judge_sides(cases, policy_);
  }

  std::array<std::vector<Job>, 2> jobs_;
  const Policy& policy_;
  std::vector<Duel> duels_;
};

}  // namespace

void MatchOptions::declare(CommandLine& line, Selection& selection) {
  declare_case_options(line, selection);
  declare_large(line, selection);
  drivers.declare(line, selection);
  measuring.declare(line,
                    "Exactly this many pairs of launches (default: until the verdicts are clear)");
  line.option("--budget", "TIME", "Add no pairs after this long (default: 4s a case, 16s at least)",
              [this](const std::string& text) { budget = parse_duration(text); });
  policy.declare(line);
}

Match::Match(const std::array<SideOptions, 2>& sides, const MatchOptions& options, Run& run)
    : options_(options), policy_(options.policy.load()) {
  options.measuring.check();
  const Nanoseconds timeout = options.measuring.measure.timeout;
  Selection selection = run.selection;
  for (const int index : {0, 1}) {
    const SideOptions& side = sides.at(index);
    Team& team = teams_.at(index);
    Environment environment = side.variables;
    environment.merge(current_environment());
    selection.sources = side.sources;
    selection.backends = side.backends.empty() ? run.selection.backends : side.backends;
    run.selection.sources.insert(run.selection.sources.end(), side.sources.begin(),
                                 side.sources.end());
    team.listings = survey_cases(selection, environment, timeout, run.faults);
    team.targets = survey_devices(side.icd ? std::vector{driver_from(*side.icd)}
                                           : all_drivers(options.drivers.icds, environment),
                                  options.drivers.required, selection, environment, timeout,
                                  run.faults, team.listings);
  }
  refuse_shadowed_files(teams_[0].listings, teams_[1].listings);
  refuse_shadowed_files(teams_[1].listings, teams_[0].listings);
  selection.backends.clear();  // each side's targets are chosen
  pair_up(teams_[0].targets, teams_[1].targets);
  for (const int index : {0, 1}) {
    Team& team = teams_.at(index);
    team.plan = make_plan(team.targets, team.listings, selection);
    for (Job& job : team.plan.jobs) {
      for (const auto& [name, value] : sides.at(index).variables)
        job.result.context["env." + name] = value;
    }
  }
  note_too_large(teams_[1].plan);
}

MatchOutcome Match::play(const Observer& observer) const {
  const auto start = Steady::now();
  const MeasuringOptions& measuring = options_.measuring;
  Contest contest({teams_[0].plan.jobs, teams_[1].plan.jobs},
                  {teams_[0].targets.data(), teams_[1].targets.data()}, policy_);
  // A new case has nothing to be held against, but it must still work.
  Stations stations(measuring.measure);
  Rounds(stations, observer, {.launches = 1}).measure(contest.only_on_side_b());

  Pairs pairs(stations, measuring.measure, observer);
  const std::size_t fewest = measuring.launches.value_or(fewest_pairs);
  const std::size_t most = measuring.launches.value_or(most_pairs);
  std::vector<Duel*> duels = contest.live_duels(false);
  const Nanoseconds budget =
      options_.budget.value_or(4s * std::max<std::int64_t>(std::ssize(duels), 4));
  for (std::size_t done = 0; done < most && !duels.empty();) {
    const auto round_start = Steady::now();
    pairs.measure(duels, done < fewest ? fewest - done : 1);
    const auto each_duel = (Steady::now() - round_start) / std::ssize(duels);
    duels = contest.live_duels(++done >= fewest);
    if (done >= fewest && Steady::now() - start + each_duel * std::ssize(duels) > budget) break;
  }
  MatchOutcome outcome = contest.outcome();
  outcome.spent = stations.spent();
  return outcome;
}

}  // namespace kerf
