#include "runner/tuning/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "runner/compare_sides.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf::tuning {
namespace {

constexpr std::size_t most_finalists = 5;  // beside the default
constexpr std::size_t choosing_pairs = 3;
constexpr std::size_t most_proving_pairs = 2 * fewest_pairs;
constexpr double least_lead = 0.01;
// Each holds a context, and a plugin's setup makes its buffers too.
constexpr std::uint64_t memory_for_compiler = std::uint64_t{2} << 30;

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

void put_first(Positions& entrants, std::size_t chosen) {
  std::iter_swap(entrants.begin(), std::ranges::find(entrants, chosen));
}

}  // namespace

Evaluator::Evaluator(const Caller& caller, WorkerPools& pools, const Problem& problem,
                     const Job& model, std::size_t compile_jobs, Deadline deadline)
    : observer_(caller.observer),
      pools_(pools),
      pool_(pool_of(model, pools)),
      problem_(problem),
      model_(model),
      deadline_(deadline),
      compilers_(pool_,
                 std::clamp<std::size_t>(model.target->device.memory.bytes / memory_for_compiler, 1,
                                         compile_jobs)) {}

Job Evaluator::job_for(const Setting& setting) const {
  Job job = model_;
  Case& definition = job.result.definition = problem_.case_of(setting);
  if (is_cold(model_.result.definition)) definition = in_cold_mode(definition);
  if (is_sustained(model_.result.definition)) definition = in_sustained_mode(definition);
  return job;
}

// A setting that is slow to compile may still win, so only the budget's end cuts it off early.
Schedule Evaluator::one_launch() const {
  Nanoseconds timeout = pools_.options().timeout;
  if (longest_ && deadline_) {
    timeout = std::min(timeout, std::max<Nanoseconds>(*deadline_ - std::chrono::steady_clock::now(),
                                                      std::chrono::seconds(5) + 4 * *longest_));
  }
  return {.launches = 1, .timeout = timeout, .is_search = true};
}

void Evaluator::compile(std::span<const Setting> settings) {
  std::vector<Setting> fresh;
  std::vector<Job> jobs;
  for (const Setting& setting : settings) {
    if (compiled_.insert(setting).second) jobs.push_back(job_for(fresh.emplace_back(setting)));
  }
  if (jobs.size() < 2 || compile_jobs() < 2) return;
  try {
    pool_.timer();  // its check takes a worker, for which the card may then have no room
  } catch (const WorkerFault&) {  // the evaluation will tell of it
    return;
  }
  pool_.retire_spares();
  compilers_.borrow({owner_of(*model_.listing), 0});
  const std::vector<Attempt> made = compilers_.compile(jobs, *one_launch().timeout);
  has_worked_beside_compilers_ = false;
  // A plugin's setup does more than compile, and may fail only for want of memory.
  for (std::size_t at = 0; at < made.size() && !model_.listing->has_user_code; ++at) {
    // The default's own launch has to tell its files.
    if (made[at].outcome.status != Status::failed || fresh[at] == problem_.default_setting())
      continue;
    absorb(jobs[at].result, made[at]);
    uncompilable_.emplace(fresh[at], std::move(jobs[at].result));
  }
}

// An idle compiler may hold memory that a library has taken, and a case can end in any way for want
// of it.
bool Evaluator::may_want_memory(const Job& job) const {
  const Status status = job.result.status;
  if (!compilers_.has_workers() || (status != Status::failed && status != Status::skipped))
    return false;
  return job.failure == Failure::no_device_memory ||
         (model_.listing->has_user_code && !has_worked_beside_compilers_);
}

Evaluation Evaluator::evaluate(const Setting& setting, const std::string& group) {
  constexpr double too_slow = 1.5;
  latest_ = job_for(setting);
  latest_.tuning.problem += group;
  Result& result = latest_.result;
  Evaluation evaluation{result.definition.name, problem_.params_of(setting)};
  const auto start = std::chrono::steady_clock::now();
  if (auto known = uncompilable_.extract(setting)) {
    result = std::move(known.mapped());
  } else {
    Schedule schedule = one_launch();
    schedule.ends_early = [&](const Times& times) {
      return evaluation.dropped = best_ns_ && time_on(best_clock_, times) > too_slow * *best_ns_;
    };
    JobGroup alone{{&latest_}};
    const Job unlaunched = latest_;
    compilers_.hand_over(owner_of(*model_.listing), 1);
    measure_in_rounds(pools_, {}, {&alone}, schedule);
    if (may_want_memory(latest_)) {
      compilers_.end();
      pool_.retire_kept();
      latest_ = unlaunched;
      measure_in_rounds(pools_, {}, {&alone}, schedule);
    }
    has_worked_beside_compilers_ |= result.status == Status::ok;
    if (result.status == Status::timeout && schedule.timeout < pools_.options().timeout)
      result.message = "it was cut off at the end of the --budget";
  }
  require_same_build(*model_.listing);
  if (pool_.is_given_up()) throw Error("{}: {}", subject(result), result.message);

  evaluation.status = result.status;
  if (result.status != Status::ok) {
    evaluation.message = result.message;
    return evaluation;
  }
  evaluation.time_ns = time_on(result.clock, medians_of(result));
  longest_ = std::max<Nanoseconds>(longest_.value_or(Nanoseconds()),
                                   std::chrono::steady_clock::now() - start);
  if (!best_ns_ || evaluation.time_ns < best_ns_) {
    best_ns_ = evaluation.time_ns;
    best_clock_ = result.clock;
    best_cost_ = latest_.cost;
  }
  return evaluation;
}

std::vector<std::size_t> Evaluator::find_rivals(const std::vector<Evaluation>& evaluations) {
  constexpr int most_groups = 3;
  const auto agreeing = std::ranges::count(evaluations, Status::ok, &Evaluation::status);
  Positions wrong;
  for (std::size_t at = 0; at < evaluations.size(); ++at) {
    if (evaluations[at].status == Status::wrong) wrong.push_back(at);
  }
  if (agreeing == 0 || !model_.tuning.checks_against_default) return {};
  for (int group = 0; group < most_groups && std::ssize(wrong) > agreeing; ++group) {
    Positions rivals;
    for (const std::size_t at : wrong) {
      const Setting setting = problem_.setting_of(evaluations[at].setting).value();
      if (evaluate(setting, fmt::format(", group {}", group)).time_ns) rivals.push_back(at);
      if (std::ssize(rivals) > agreeing) return rivals;
      if (rivals.empty()) break;  // it fails a check of its own, and so leads no group
    }
    if (rivals.empty()) rivals.push_back(wrong.front());
    std::erase_if(wrong, [&](std::size_t at) { return std::ranges::binary_search(rivals, at); });
  }
  return {};
}

// The first of some settings, in turns with each of the others. They meet two at a time, as a
// large problem leaves the device no memory for more.
class Evaluator::Finalists {
 public:
  Finalists(const Evaluator& evaluator, Tuning& tuning, Positions entrants)
      : evaluator_(evaluator), tuning_(tuning), entrants_(std::move(entrants)) {
    const auto enter = [&](std::size_t at) {
      entered_.push_back(at);
      const Setting setting = evaluator.problem_.setting_of(tuning.evaluations[at].setting).value();
      return &jobs_.emplace_back(evaluator.job_for(setting));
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
    const std::size_t fewest = deadline && entrants_.size() > 1 ? pairs / 3 : pairs;
    compare_sides(evaluator_.pools_, evaluator_.observer_, groups_,
                  {.fewest = fewest,
                   .most = most,
                   .is_open = is_open,
                   .deadline = deadline,
                   .fewest_in_one_process = fewest});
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

  const Evaluator& evaluator_;
  Tuning& tuning_;
  Positions entrants_;
  std::deque<Job> jobs_;
  Positions entered_;  // for each job
  std::vector<JobGroup> groups_;
};

std::optional<Winner> Evaluator::choose_and_prove(Tuning& tuning, Deadline deadline) {
  Positions entrants = fastest_of(tuning.evaluations);
  if (entrants.size() > 1) {
    const Instant now = std::chrono::steady_clock::now();
    Finalists choice(*this, tuning, entrants);
    if (!choice.measure(choosing_pairs, choosing_pairs,
                        deadline ? Deadline(now + (*deadline - now) / 3) : Deadline()))
      return std::nullopt;
    if (const Finalist best = choice.others().front(); best.ratio < 1)
      put_first(entrants, best.evaluation);
  }
  if (tuning.evaluations.front().time_ns) add_absent(entrants, {std::size_t{0}});
  for (std::size_t tries = 1;; ++tries) {
    Finalists proof(*this, tuning, entrants);
    if (!proof.measure(fewest_pairs, most_proving_pairs, deadline)) return std::nullopt;
    Winner winner = proof.first_as_winner();
    const auto faster =
        std::ranges::find_if(winner.others, [](auto& each) { return each.ratio_high < 1; });
    if (faster == winner.others.end() || tries == entrants.size()) return winner;
    put_first(entrants, faster->evaluation);
  }
}

void Evaluator::hold_final_round(Tuning& tuning) {
  pool_.retire_kept();
  if (pool_.has_records()) compilers_.hand_over(owner_of(*model_.listing), 2);
  compilers_.end();
  tuning.winner.reset();
  while (!tuning.winner && !fastest_of(tuning.evaluations).empty())
    tuning.winner = choose_and_prove(tuning, deadline_);
}

Nanoseconds Evaluator::time_for_final_round() const {
  constexpr int rounds = choosing_pairs + fewest_pairs;
  return 2 * rounds * (static_cast<int>(most_finalists) * best_cost_ + pool_.start_cost());
}

}  // namespace kerf::tuning
