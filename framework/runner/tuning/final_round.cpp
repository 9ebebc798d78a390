#include "runner/tuning/final_round.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/add_absent.hpp"
#include "base/order_statistics.hpp"
#include "runner/compare_sides.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf::tuning {
namespace {

constexpr std::size_t most_finalists = 5;  // beside the default
constexpr std::size_t choosing_pairs = 3;
constexpr std::size_t most_proving_pairs = 2 * fewest_pairs;
constexpr double least_lead = 0.01;

using Positions = std::vector<std::size_t>;  // among the evaluations

Positions fastest_of(const std::vector<Evaluation>& evaluations) {
  Positions order;
  for (std::size_t at = 0; at < evaluations.size(); ++at) {
    if (evaluations[at].time_ns) order.push_back(at);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return evaluations[at].time_ns; });
  order.resize(std::min(order.size(), most_finalists));
  return order;
}

// The first of some settings, in turns with each of the others. They meet two at a time, as a
// large problem leaves the device no memory for more.
class Finalists {
 public:
  Finalists(const FinalRound& round, Tuning& tuning, Positions entrants)
      : round_(round), tuning_(tuning), entrants_(std::move(entrants)) {
    const auto enter = [&](std::size_t at) {
      entered_.push_back(at);
      return &jobs_.emplace_back(round.job_for(tuning.evaluations[at]));
    };
    for (const std::size_t other : std::span(entrants_).subspan(1))
      groups_.push_back({{enter(entrants_.front()), enter(other)}});
    if (groups_.empty()) groups_.push_back({{enter(entrants_.front())}});
  }

  // It goes on to `most` pairs for a setting that it cannot place. False if one broke.
  bool measure(std::size_t pairs, std::size_t most, Deadline deadline) {
    const auto is_open = [&](const Sides& sides) {
      return sides.ratios.size() < pairs || finding_for(sides).verdict == Verdict::inconclusive;
    };
    compare_sides(round_.pools, round_.observer, groups_,
                  {.fewest = deadline && entrants_.size() > 1 ? pairs / 3 : pairs,
                   .most = most,
                   .is_open = is_open,
                   .deadline = deadline});
    bool is_sound = true;
    for (std::size_t at = 0; at < jobs_.size(); ++at) {
      const Result& result = jobs_[at].result;
      if (result.status == Status::ok) continue;
      Evaluation& evaluation = tuning_.evaluations[entered_[at]];
      evaluation = {evaluation.case_name, evaluation.setting, result.status,
                    "when it was measured again: " + result.message};
      is_sound = false;
    }
    return is_sound;
  }

  // The fastest first.
  std::vector<Finalist> others() const {
    std::vector<Finalist> found;
    for (std::size_t at = 1; at < entrants_.size(); ++at) {
      const Finding finding = finding_for(groups_[at - 1].sides());
      const double ratio = *finding.ratio;
      found.push_back({entrants_[at], ratio, finding.ratio_low.value_or(ratio),
                       finding.ratio_high.value_or(ratio), finding.evidence,
                       finding.verdict != Verdict::regression});
    }
    std::ranges::stable_sort(found, {}, &Finalist::ratio);
    return found;
  }

  // Launches of one round share a worker, so only those beside one other setting count.
  Winner first_as_winner() const {
    const auto count = [](const JobGroup& group) { return group.jobs[0]->result.launches.size(); };
    const Result& result = std::ranges::max(groups_, {}, count).jobs[0]->result;
    const std::vector<double> times = launch_times(result);
    const auto options = result.context.find("build_options");
    return {entrants_.front(),
            median(times),
            std::ranges::min(times),
            std::ranges::max(times),
            result.verified,
            options == result.context.end() ? "" : options->second,
            others()};
  }

 private:
  static Finding finding_for(const Sides& sides) {
    const Clock clock = sides.a->clock == sides.b->clock ? sides.a->clock : Clock::wall;
    PairedRatios pairs{.base = 1, .threshold = least_lead};
    for (const Times& ratio : sides.ratios) {
      if (const auto value = time_on(clock, ratio)) pairs.log_ratios.push_back(std::log(*value));
    }
    return judge_pairs({&pairs, 1}).front();
  }

  const FinalRound& round_;
  Tuning& tuning_;
  Positions entrants_;
  std::deque<Job> jobs_;
  Positions entered_;  // for each job
  std::vector<JobGroup> groups_;
};

void put_first(Positions& entrants, std::size_t chosen) {
  std::iter_swap(entrants.begin(), std::ranges::find(entrants, chosen));
}

std::optional<Winner> choose_and_prove(const FinalRound& round, Tuning& tuning,
                                       Positions entrants) {
  if (entrants.size() > 1) {
    const Instant now = std::chrono::steady_clock::now();
    Finalists choice(round, tuning, entrants);
    if (!choice.measure(choosing_pairs, choosing_pairs,
                        round.deadline ? Deadline(now + (*round.deadline - now) / 3) : Deadline()))
      return std::nullopt;
    if (const Finalist best = choice.others().front(); best.ratio < 1)
      put_first(entrants, best.evaluation);
  }
  if (tuning.evaluations.front().time_ns) add_absent(entrants, {std::size_t{0}});
  for (std::size_t tries = 1;; ++tries) {
    Finalists proof(round, tuning, entrants);
    if (!proof.measure(fewest_pairs, most_proving_pairs, round.deadline)) return std::nullopt;
    Winner winner = proof.first_as_winner();
    const auto faster =
        std::ranges::find_if(winner.others, [](auto& each) { return each.ratio_high < 1; });
    if (faster == winner.others.end() || tries == entrants.size()) return winner;
    put_first(entrants, faster->evaluation);
  }
}

}  // namespace

void FinalRound::hold(Tuning& tuning) const {
  tuning.winner.reset();
  while (!tuning.winner && !fastest_of(tuning.evaluations).empty())
    tuning.winner = choose_and_prove(*this, tuning, fastest_of(tuning.evaluations));
}

Nanoseconds time_for_final_round(Nanoseconds launch, Nanoseconds start) {
  constexpr int rounds = choosing_pairs + fewest_pairs;
  return 2 * rounds * (static_cast<int>(most_finalists) * launch + start);
}

}  // namespace kerf::tuning
